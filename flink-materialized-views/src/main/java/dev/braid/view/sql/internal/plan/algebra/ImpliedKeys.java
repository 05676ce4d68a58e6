package dev.braid.view.sql.internal.plan.algebra;

import static dev.braid.view.sql.internal.plan.algebra.Conditions.columns;
import static dev.braid.view.sql.internal.plan.algebra.Conditions.mayFail;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys by which two inputs can be joined on a condition.
 *
 * @param left the columns of one input; all others are the other's
 */
public record ImpliedKeys(RexBuilder rex, ImmutableBitSet left) {
    /** Each key costs a copy of both inputs in state. */
    private static final int MOST_KEYS = 16;

    /** How a join finds its pairs, from the cheapest. */
    public enum Access {
        KEY,
        KEYS_OF_AN_OR,
        EVERY_PAIR
    }

    public record KeyPart(RexNode left, RexNode right, boolean nullsMatch) {
        boolean follows(List<KeyPart> key) {
            return key.stream()
                    .anyMatch(part ->
                            part.left.equals(left) && part.right.equals(right) && (nullsMatch || !part.nullsMatch));
        }
    }

    public static ImpliedKeys of(Join join) {
        return new ImpliedKeys(
                join.getCluster().getRexBuilder(),
                ImmutableBitSet.range(join.getLeft().getRowType().getFieldCount()));
    }

    public static Access access(Join join) {
        return of(join).access(join.getCondition());
    }

    public Access access(RexNode condition) {
        if (RelOptUtil.conjunctions(condition).stream().anyMatch(each -> equality(each) != null)) {
            return Access.KEY;
        }
        return keys(condition).isEmpty() ? Access.EVERY_PAIR : Access.KEYS_OF_AN_OR;
    }

    /** Keys of which every pair that meets the condition agrees in at least one, or none if there are no such keys. */
    public List<List<KeyPart>> keys(RexNode condition) {
        List<List<KeyPart>> keys = ofAnd(condition, List.of());
        List<KeyPart> common = keys.stream()
                .limit(MOST_KEYS)
                .flatMap(List::stream)
                .distinct()
                .filter(part -> keys.stream().allMatch(part::follows))
                .toList();
        if (!common.isEmpty()) {
            return List.of(common);
        }
        List<List<KeyPart>> needed = new ArrayList<>();
        for (List<KeyPart> key : keys) {
            if (needed.stream().noneMatch(other -> covers(other, key))) {
                needed.removeIf(other -> covers(key, other));
                needed.add(key);
            }
            if (needed.size() > MOST_KEYS) {
                return List.of();
            }
        }
        return needed;
    }

    /** Whether a pair that agrees in the narrow key agrees in the wide one too. */
    private static boolean covers(List<KeyPart> wide, List<KeyPart> narrow) {
        return wide.stream().allMatch(part -> part.follows(narrow));
    }

    /** @param before the conditions that hold wherever this one is evaluated */
    private List<List<KeyPart>> ofAnd(RexNode condition, List<RexNode> before) {
        List<RexNode> conjuncts = Conditions.conjuncts(condition);
        List<RexNode> guards = new ArrayList<>(before);
        List<KeyPart> key = new ArrayList<>();
        List<List<KeyPart>> nested = List.of();
        for (RexNode conjunct : conjuncts) {
            KeyPart part = equality(conjunct);
            if (part == null && nested.isEmpty() && conjunct.isA(SqlKind.OR)) {
                nested = ofOr(conjunct, guards);
            } else if (part != null && isComparable(part)) {
                if (!mayFail(conjunct)) {
                    key.add(part);
                } else if (guards.stream().noneMatch(this::readsBoth)) {
                    key.add(new KeyPart(guarded(part.left, guards), guarded(part.right, guards), part.nullsMatch));
                }
            }
            guards.add(conjunct);
        }
        return !key.isEmpty() ? List.of(key) : nested.isEmpty() ? bothNull(conjuncts) : nested;
    }

    private List<List<KeyPart>> ofOr(RexNode or, List<RexNode> guards) {
        List<List<KeyPart>> keys = new ArrayList<>();
        for (RexNode branch : RelOptUtil.disjunctions(or)) {
            List<List<KeyPart>> own = ofAnd(branch, guards);
            if (own.isEmpty()) {
                return List.of();
            }
            keys.addAll(own);
        }
        return keys;
    }

    /** The second half of {@code a = b OR (a IS NULL AND b IS NULL)}. */
    private List<List<KeyPart>> bothNull(List<RexNode> conjuncts) {
        List<RexNode> nulls = conjuncts.stream()
                .filter(each -> each.isA(SqlKind.IS_NULL) && !mayFail(each))
                .map(each -> ((RexCall) each).getOperands().get(0))
                .toList();
        return nulls.stream()
                .filter(this::isLeft)
                .flatMap(one -> nulls.stream().filter(this::isRight).map(other -> new KeyPart(one, other, true)))
                .filter(this::isComparable)
                .limit(1)
                .map(List::of)
                .toList();
    }

    /** A key is computed for every row, so one that may fail is null where the row's own conditions rule it out. */
    private RexNode guarded(RexNode value, List<RexNode> guards) {
        List<RexNode> own = guards.stream()
                .filter(guard -> isLeft(value) ? !isRight(guard) : !isLeft(guard))
                .toList();
        return own.isEmpty() || !mayFail(value) ? value : Guards.only(rex, own, value);
    }

    /** Null unless the condition equates a value of one input to a value of the other. */
    public @Nullable KeyPart equality(RexNode condition) {
        if (!(condition instanceof RexCall written)) {
            return null;
        }
        RexCall call = RelOptUtil.collapseExpandedIsNotDistinctFromExpr(written, rex);
        for (int side = 0; side < 2 && (call.isA(SqlKind.EQUALS) || call.isA(SqlKind.IS_NOT_DISTINCT_FROM)); side++) {
            RexNode one = call.getOperands().get(side);
            RexNode other = call.getOperands().get(1 - side);
            if (isLeft(one) && isRight(other)) {
                return new KeyPart(one, other, !call.isA(SqlKind.EQUALS));
            }
        }
        return null;
    }

    private boolean isComparable(KeyPart part) {
        return part.left.getType().getFamily().equals(part.right.getType().getFamily())
                && rex.getTypeFactory().leastRestrictive(List.of(part.left.getType(), part.right.getType())) != null;
    }

    private boolean isLeft(RexNode node) {
        return !columns(node).isEmpty() && left.contains(columns(node));
    }

    private boolean isRight(RexNode node) {
        return !columns(node).isEmpty() && !left.intersects(columns(node));
    }

    private boolean readsBoth(RexNode node) {
        return !columns(node).isEmpty() && !isLeft(node) && !isRight(node);
    }

    /** The equalities that make a join use this key. */
    public List<RexNode> equalities(List<KeyPart> key) {
        return key.stream()
                .map(part -> rex.makeCall(
                        part.nullsMatch ? SqlStdOperatorTable.IS_NOT_DISTINCT_FROM : SqlStdOperatorTable.EQUALS,
                        part.left,
                        part.right))
                .toList();
    }

    /** Whether a pair agrees in this key, as an expression. */
    public RexNode agrees(List<KeyPart> key) {
        List<RexNode> parts = new ArrayList<>();
        for (KeyPart part : key) {
            RexNode equal = rex.makeCall(SqlStdOperatorTable.EQUALS, part.left, part.right);
            RexNode nulls = rex.makeCall(
                    SqlStdOperatorTable.AND,
                    rex.makeCall(SqlStdOperatorTable.IS_NULL, part.left),
                    rex.makeCall(SqlStdOperatorTable.IS_NULL, part.right));
            parts.add(part.nullsMatch ? rex.makeCall(SqlStdOperatorTable.OR, equal, nulls) : equal);
        }
        return RexUtil.composeConjunction(rex, parts);
    }
}
