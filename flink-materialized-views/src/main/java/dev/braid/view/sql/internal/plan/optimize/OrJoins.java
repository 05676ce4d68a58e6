package dev.braid.view.sql.internal.plan.optimize;

import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys;
import dev.braid.view.sql.internal.plan.algebra.ImpliedKeys.KeyPart;
import dev.braid.view.sql.internal.plan.algebra.Rels;
import dev.braid.view.sql.internal.plan.algebra.SplitJoin;
import dev.braid.view.sql.internal.plan.algebra.TableReads;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Runs a join on an OR as one join for each of its keys. A pair belongs to the first key in which it agrees, so the
 * parts are disjoint. Each still tests the whole written condition. This comes last, so that nothing simplifies that.
 */
final class OrJoins {
    private final Join join;
    private final RelNode left;
    private final RelNode right;
    private final RexBuilder rex;
    private final ImpliedKeys sides;
    private final List<List<KeyPart>> keys;

    private OrJoins(Join join) {
        this.join = join;
        this.left = SplitJoin.inSteps(join.getLeft());
        this.right = SplitJoin.inSteps(join.getRight());
        this.rex = join.getCluster().getRexBuilder();
        this.sides = ImpliedKeys.of(join);
        this.keys = sides.keys(join.getCondition());
    }

    static RelNode apply(RelNode original, StreamJoins streams) {
        RelNode rel = JoinOrder.withInputs(
                original,
                original.getInputs().stream()
                        .map(input -> apply(input, streams))
                        .toList());
        if (rel instanceof Join join
                && ImpliedKeys.access(join) == ImpliedKeys.Access.KEYS_OF_AN_OR
                && !streams.isPinned(join)) {
            RelNode split = new OrJoins(join).split();
            // Each part reads both inputs, so ORs upon ORs multiply.
            return TableReads.fits(split) ? split : rel;
        }
        return rel;
    }

    private RelNode split() {
        JoinRelType type = join.getJoinType();
        if (keys.size() == 1) {
            return join(left, right, type, on(0, List.of()));
        } else if (type == JoinRelType.ANTI) {
            return unmatchedLeft(keys.size());
        }
        List<RelNode> parts = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            parts.add(
                    type == JoinRelType.SEMI
                            ? join(unmatchedLeft(i), right, type, on(i, List.of()))
                            : join(left, right, JoinRelType.INNER, on(i, isFirst(i))));
        }
        if (type.generatesNullsOnRight()) {
            parts.add(padded(unmatchedLeft(keys.size()), 0));
        }
        if (type.generatesNullsOnLeft()) {
            parts.add(padded(unmatchedRight(), Rels.width(left)));
        }
        return new SplitJoin(join, parts);
    }

    private static RelNode join(RelNode rows, RelNode others, JoinRelType type, RexNode condition) {
        return LogicalJoin.create(rows, others, List.of(), condition, Set.of(), type);
    }

    private RexNode on(int key, List<RexNode> more) {
        List<RexNode> conditions = new ArrayList<>(sides.equalities(keys.get(key)));
        conditions.addAll(more);
        conditions.add(join.getCondition());
        return RexUtil.composeConjunction(rex, conditions);
    }

    /** That this is the first key in which the pair agrees. */
    private List<RexNode> isFirst(int key) {
        List<RexNode> tests = new ArrayList<>();
        for (List<KeyPart> earlier : keys.subList(0, key)) {
            tests.add(rex.makeCall(SqlStdOperatorTable.IS_NOT_TRUE, sides.agrees(earlier)));
        }
        // The later parts go by =, which need not treat NaN as a key does.
        if (keys.get(key).stream()
                .anyMatch(part -> SqlTypeUtil.isApproximateNumeric(part.left().getType())
                        || SqlTypeUtil.isApproximateNumeric(part.right().getType()))) {
            tests.add(rex.makeCall(SqlStdOperatorTable.IS_TRUE, sides.agrees(keys.get(key))));
        }
        return tests;
    }

    /** The left rows that find no partner by any of the first few keys. */
    private RelNode unmatchedLeft(int few) {
        RelNode rows = left;
        for (int i = 0; i < few; i++) {
            rows = join(rows, right, JoinRelType.ANTI, on(i, List.of()));
        }
        return rows;
    }

    private RelNode unmatchedRight() {
        int before = Rels.width(left);
        int after = Rels.width(right);
        RexShuttle mirror = new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                int place = column.getIndex();
                return new RexInputRef(place < before ? place + after : place - before, column.getType());
            }
        };
        RelNode rows = right;
        for (int i = 0; i < keys.size(); i++) {
            rows = join(rows, left, JoinRelType.ANTI, on(i, List.of()).accept(mirror));
        }
        return rows;
    }

    /** The join's columns: those of the rows from this place on, and nulls around them. */
    private RelNode padded(RelNode rows, int first) {
        List<RexNode> columns = join.getRowType().getFieldList().stream()
                .map(field -> field.getIndex() >= first && field.getIndex() < first + Rels.width(rows)
                        ? (RexNode) rex.makeInputRef(rows, field.getIndex() - first)
                        : rex.makeNullLiteral(field.getType()))
                .toList();
        return LogicalProject.create(rows, List.of(), columns, join.getRowType().getFieldNames(), Set.of());
    }
}
