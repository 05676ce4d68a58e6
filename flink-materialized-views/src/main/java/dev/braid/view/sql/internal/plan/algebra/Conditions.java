package dev.braid.view.sql.internal.plan.algebra;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Tells which expressions can fail on a row, since no rewrite may give those a row that the written query would not.
 * The answers shape plans, and so uids: they must not follow what the generated code learns to prove.
 */
public final class Conditions {
    private static final Set<SqlKind> SAFE = EnumSet.of(
            SqlKind.AND,
            SqlKind.OR,
            SqlKind.NOT,
            SqlKind.SEARCH,
            SqlKind.CASE,
            SqlKind.COALESCE,
            SqlKind.IS_NULL,
            SqlKind.IS_NOT_NULL,
            SqlKind.IS_TRUE,
            SqlKind.IS_NOT_TRUE,
            SqlKind.IS_FALSE,
            SqlKind.IS_NOT_FALSE,
            SqlKind.ROW_NUMBER,
            SqlKind.EXISTS,
            SqlKind.IN,
            SqlKind.SOME);

    private static final Set<SqlKind> OVERFLOWING = EnumSet.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES);

    private Conditions() {}

    public static boolean mayFail(RexNode node) {
        return has(node, Conditions::isRisky);
    }

    /** Whether any expression of a plan may fail. */
    public static boolean mayFail(RelNode rel) {
        return has(rel, Conditions::isRisky);
    }

    /** Whether it may fail on values of an everyday size. That a scalar subquery may have two rows does not count. */
    public static boolean mayFailWithoutOverflow(RexNode node) {
        return has(node, part -> isRisky(part) && !part.isA(OVERFLOWING) && !part.isA(SqlKind.SCALAR_QUERY));
    }

    private static boolean has(RexNode node, Predicate<RexNode> wanted) {
        return wanted.test(node)
                || (node instanceof RexSubQuery subquery && has(subquery.rel, wanted))
                || operands(node).stream().anyMatch(operand -> has(operand, wanted));
    }

    private static boolean has(RelNode rel, Predicate<RexNode> wanted) {
        boolean[] found = {false};
        rel.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                found[0] |= has(call, wanted);
                return call;
            }

            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                return visitCall(subquery);
            }
        });
        return found[0] || rel.getInputs().stream().anyMatch(input -> has(input, wanted));
    }

    /** The columns that are read by the parts of an expression that may fail. */
    public static ImmutableBitSet riskyColumns(RexNode node) {
        return isRisky(node)
                ? columns(node)
                : ImmutableBitSet.union(
                        operands(node).stream().map(Conditions::riskyColumns).toList());
    }

    public static ImmutableBitSet columns(RexNode node) {
        return RelOptUtil.InputFinder.bits(node);
    }

    /** The parts of an AND in the order of their evaluation: those that cannot fail, and then the rest as written. */
    public static List<RexNode> conjuncts(RexNode condition) {
        List<RexNode> parts = new ArrayList<>(RelOptUtil.conjunctions(condition));
        parts.sort(Comparator.comparing(Conditions::mayFail));
        return parts;
    }

    private static List<RexNode> operands(RexNode node) {
        return node instanceof RexCall call
                ? call.getOperands()
                : node instanceof RexFieldAccess field ? List.of(field.getReferenceExpr()) : List.of();
    }

    /** Whether the outermost call may fail, whatever its operands do. */
    private static boolean isRisky(RexNode node) {
        if (!(node instanceof RexCall call) || SAFE.contains(call.getKind()) || call.isA(SqlKind.BINARY_COMPARISON)) {
            return false;
        }
        return !call.getOperator().equals(Markers.OUTER) && !(call.isA(SqlKind.CAST) && widens(call));
    }

    private static boolean widens(RexCall cast) {
        RelDataType from = cast.getOperands().get(0).getType();
        return RexUtil.isLosslessCast(cast)
                || SqlTypeUtil.equalSansNullability(from, cast.getType())
                || (SqlTypeUtil.isIntType(from) && SqlTypeUtil.isApproximateNumeric(cast.getType()));
    }
}
