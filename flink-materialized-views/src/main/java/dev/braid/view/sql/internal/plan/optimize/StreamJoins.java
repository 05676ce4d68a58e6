package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import dev.braid.view.sql.internal.plan.algebra.Markers;
import dev.braid.view.sql.internal.plan.algebra.SplitJoin;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.rules.JoinCommuteRule;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A join of a stream means something else than a join of all the rows so far, and its place and sides say which it is.
 * So a rewrite must leave such a join alone, and must not make one. Where in doubt, this takes rows for a stream.
 */
record StreamJoins(RelBuilder builder, Predicate<TableScan> streams) {
    /** Whether the join may be a lookup, or a join of two streams, or carries one of the {@link Markers}. */
    boolean isPinned(Join join) {
        return RelOptUtil.conjunctions(join.getCondition()).stream().anyMatch(Markers::marksJoin)
                || (isStream(join.getLeft())
                        && ImpliedKeys.access(join) == ImpliedKeys.Access.KEY
                        && (isStream(join.getRight()) || looksUp(join.getJoinType(), join.getRight())));
    }

    /** A join of all the rows so far. Where it would pass for a lookup, the table goes first. */
    RelNode join(RelNode left, RelNode right, JoinRelType type, RexNode condition) {
        Join join = LogicalJoin.create(left, right, List.of(), condition, Set.of(), type);
        RelNode swapped = isStream(left) && looksUp(type, right) ? JoinCommuteRule.swap(join, true, builder) : null;
        return swapped == null ? join : swapped;
    }

    private boolean looksUp(JoinRelType type, RelNode right) {
        TableScan scan = scanUnder(right);
        return (type == JoinRelType.INNER || type == JoinRelType.LEFT) && scan != null && !streams.test(scan);
    }

    private static @Nullable TableScan scanUnder(RelNode rel) {
        if (rel instanceof Filter || (rel instanceof Project project && !project.containsOver())) {
            return scanUnder(rel.getInput(0));
        }
        return rel instanceof TableScan scan ? scan : null;
    }

    private boolean isStream(RelNode rel) {
        if (rel instanceof TableScan scan) {
            return streams.test(scan);
        } else if (rel instanceof Join join) {
            return isPinned(join);
        } else if (rel instanceof Aggregate
                || rel instanceof SplitJoin
                || (rel instanceof Project project && project.containsOver())
                || (rel instanceof SetOp set && !(set.all && set.kind == SqlKind.UNION))) {
            return false;
        }
        return !rel.getInputs().isEmpty() && rel.getInputs().stream().allMatch(this::isStream);
    }
}
