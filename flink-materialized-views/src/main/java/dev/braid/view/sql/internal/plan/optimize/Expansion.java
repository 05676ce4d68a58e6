package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.algebra.Explode;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import dev.braid.view.sql.internal.plan.algebra.OwnAggregate;
import dev.braid.view.sql.internal.plan.algebra.WindowedAggregate;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;

/** Rewrites the clauses of streaming SQL into relational operators that the optimizer knows or leaves alone. */
public final class Expansion {
    private Expansion() {}

    public static RelNode expand(RelNode root, PlanVersion version) {
        return Explode.replaceCalls(root).accept(new RelHomogeneousShuttle() {
            @Override
            public RelNode visit(RelNode original) {
                RelNode rel = super.visit(original).accept(new Markings());
                if (rel instanceof TableFunctionScan scan) {
                    return WindowTables.expand(scan);
                } else if (rel instanceof Aggregate aggregate
                        && aggregate.getAggCallList().stream()
                                .anyMatch(call -> call.getAggregation() instanceof OwnAggregate own
                                        && own.function.isWindowBound())) {
                    return new WindowedAggregate(aggregate, aggregate.getInput());
                } else if (version != PlanVersion.FIRST && rel instanceof Filter filter) {
                    return exposeRank(filter);
                }
                return rel instanceof Join join ? anchorMarkers(join) : rel;
            }
        });
    }

    /** Takes out AS_VALUE, whose work is done once the key is known, and refuses an EXPLODE that is left. */
    private static final class Markings extends RexShuttle {
        @Override
        public RexNode visitCall(RexCall call) {
            if (Markers.isCall(call, Markers.EXPLODE)) {
                throw new Unsupported(
                        call.getParserPosition(),
                        "EXPLODE goes in the list of a SELECT; filter its rows in an outer query");
            }
            return Markers.isCall(call, Markers.AS_VALUE)
                    ? call.getOperands().get(0).accept(this)
                    : super.visitCall(call);
        }
    }

    /** QUALIFY comes as a filter on a computed truth value. As a bound on the rank, it lets the operator keep less. */
    private static RelNode exposeRank(Filter filter) {
        if (!(filter.getInput() instanceof Project project
                && filter.getCondition() instanceof RexInputRef truth
                && RexOver.containsOver(project.getProjects().get(truth.getIndex()))
                && !RexUtil.SubQueryFinder.containsSubQuery(project))) {
            return filter;
        }
        RelNode input = project.getInput();
        List<RexNode> columns =
                new ArrayList<>(input.getCluster().getRexBuilder().identityProjects(input.getRowType()));
        List<RexNode> outputs = new RexShuttle() {
            @Override
            public RexNode visitOver(RexOver rank) {
                if (!columns.contains(rank)) {
                    columns.add(rank);
                }
                return new RexInputRef(columns.indexOf(rank), rank.getType());
            }
        }.apply(project.getProjects());
        return RelFactories.LOGICAL_BUILDER
                .create(filter.getCluster(), null)
                .push(input)
                .project(columns)
                .filter(outputs.get(truth.getIndex()))
                .project(outputs, project.getRowType().getFieldNames())
                .convert(filter.getRowType(), true)
                .build();
    }

    /** A condition that names no column of a side would be pushed out of its join, so a marker is given one of each. */
    private static RelNode anchorMarkers(Join join) {
        int left = join.getLeft().getRowType().getFieldCount();
        RexBuilder rex = join.getCluster().getRexBuilder();
        return join.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                if (!Markers.marksJoin(call)) {
                    return super.visitCall(call);
                }
                int right = join.getRight().getRowType().getFieldCount();
                RexNode ofLeft = rex.makeInputRef(join.getLeft(), left - 1);
                RexNode ofRight = RexUtil.shift(rex.makeInputRef(join.getRight(), right - 1), left);
                return call.clone(call.getType(), List.of(call.getOperands().get(0), ofLeft, ofRight));
            }
        });
    }
}
