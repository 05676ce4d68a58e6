package dev.braid.view.sql.internal.plan.algebra;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;

/** The disjoint parts of one join. Unlike another union it has a key, which is that of the whole join. */
public final class SplitJoin extends Union {
    /** The join as it was, or the one input of {@link #inSteps}. */
    public final RelNode whole;

    public SplitJoin(RelNode whole, List<RelNode> parts) {
        super(whole.getCluster(), whole.getTraitSet(), parts, true);
        this.whole = whole;
    }

    /** An input of the parts. It is never a stream, so that no part becomes a lookup or an interval join. */
    public static RelNode inSteps(RelNode input) {
        return new SplitJoin(input, List.of(input));
    }

    @Override
    protected RelDataType deriveRowType() {
        return whole.getRowType();
    }

    @Override
    public SetOp copy(RelTraitSet traits, List<RelNode> parts, boolean keepsCopies) {
        return new SplitJoin(whole, parts);
    }
}
