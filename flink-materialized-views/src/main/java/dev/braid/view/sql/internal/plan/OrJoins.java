package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.plan.ImpliedKeys.KeyPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Runs a join on an OR as one join for each of its keys. A pair belongs to the first key in which it agrees, so the parts
 * are disjoint. Each part still tests the whole written condition. This comes last, so that nothing simplifies that.
 */
final class OrJoins {
    private final Join join;
    private final StreamJoins streams;
    private final RexBuilder rex;
    private final ImpliedKeys sides;
    private final List<List<KeyPart>> keys;

    private OrJoins(Join join, StreamJoins streams) {
        this.join = join;
        this.streams = streams;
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
            RelNode split = new OrJoins(join, streams).split();
            // Each part reads both inputs, so ORs upon ORs multiply.
            return QuerySize.fits(split) ? split : rel;
        }
        return rel;
    }

    private RelNode split() {
        JoinRelType type = join.getJoinType();
        if (keys.size() == 1) {
            return streams.join(join.getLeft(), join.getRight(), type, on(0, List.of()));
        } else if (type == JoinRelType.ANTI) {
            return unmatchedLeft(keys.size());
        }
        List<RelNode> parts = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            parts.add(
                    type == JoinRelType.SEMI
                            ? streams.join(unmatchedLeft(i), join.getRight(), type, on(i, List.of()))
                            : streams.join(join.getLeft(), join.getRight(), JoinRelType.INNER, on(i, isFirst(i))));
        }
        if (type.generatesNullsOnRight()) {
            parts.add(padded(unmatchedLeft(keys.size()), 0));
        }
        if (type.generatesNullsOnLeft()) {
            parts.add(padded(unmatchedRight(), Translator.width(join.getLeft())));
        }
        return new SplitJoin(join, parts);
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
        RelNode rows = join.getLeft();
        for (int i = 0; i < few; i++) {
            rows = streams.join(rows, join.getRight(), JoinRelType.ANTI, on(i, List.of()));
        }
        return rows;
    }

    private RelNode unmatchedRight() {
        int left = Translator.width(join.getLeft());
        int right = Translator.width(join.getRight());
        RexShuttle mirror = new RexShuttle() {
            @Override
            public RexNode visitInputRef(RexInputRef column) {
                int place = column.getIndex();
                return new RexInputRef(place < left ? place + right : place - left, column.getType());
            }
        };
        RelNode rows = join.getRight();
        for (int i = 0; i < keys.size(); i++) {
            rows = streams.join(
                    rows, join.getLeft(), JoinRelType.ANTI, on(i, List.of()).accept(mirror));
        }
        return rows;
    }

    /** The join's columns: those of the rows from this place on, and nulls around them. */
    private RelNode padded(RelNode rows, int first) {
        List<RexNode> columns = join.getRowType().getFieldList().stream()
                .map(field -> field.getIndex() >= first && field.getIndex() < first + Translator.width(rows)
                        ? (RexNode) rex.makeInputRef(rows, field.getIndex() - first)
                        : rex.makeNullLiteral(field.getType()))
                .toList();
        return LogicalProject.create(rows, List.of(), columns, join.getRowType().getFieldNames(), Set.of());
    }
}
