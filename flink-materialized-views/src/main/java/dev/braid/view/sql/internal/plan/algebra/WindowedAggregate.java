package dev.braid.view.sql.internal.plan.algebra;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.type.RelDataType;

/** An aggregate for each window. It is no {@link Aggregate}, whose groups the optimizer would take for unique. */
public final class WindowedAggregate extends SingleRel {
    private final Aggregate aggregate;

    public WindowedAggregate(Aggregate aggregate, RelNode input) {
        super(aggregate.getCluster(), aggregate.getTraitSet(), input);
        this.aggregate = aggregate;
    }

    /** Its groups and calls, over its present input. */
    public Aggregate aggregate() {
        return (Aggregate) aggregate.copy(traitSet, List.of(input));
    }

    @Override
    protected RelDataType deriveRowType() {
        return aggregate.getRowType();
    }

    @Override
    public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
        return new WindowedAggregate(aggregate, sole(inputs));
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        return super.explainTerms(writer)
                .item("groups", aggregate.getGroupSet())
                .item("calls", aggregate.getAggCallList());
    }
}
