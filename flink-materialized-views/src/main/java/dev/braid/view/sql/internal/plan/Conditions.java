package dev.braid.view.sql.internal.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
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
final class Conditions {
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

    private Conditions() {}

    static boolean mayFail(RexNode node) {
        if (node instanceof RexSubQuery subquery && mayFail(subquery.rel)) {
            return true;
        }
        return isRisky(node) || operands(node).stream().anyMatch(Conditions::mayFail);
    }

    /** Whether any expression of a plan may fail. */
    static boolean mayFail(RelNode rel) {
        boolean[] found = {false};
        rel.accept(new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
                found[0] |= mayFail(call);
                return call;
            }

            @Override
            public RexNode visitSubQuery(RexSubQuery subquery) {
                return visitCall(subquery);
            }
        });
        return found[0] || rel.getInputs().stream().anyMatch(Conditions::mayFail);
    }

    /** The columns that are read by the parts of an expression that may fail. */
    static ImmutableBitSet riskyColumns(RexNode node) {
        return isRisky(node)
                ? columns(node)
                : ImmutableBitSet.union(
                        operands(node).stream().map(Conditions::riskyColumns).toList());
    }

    static ImmutableBitSet columns(RexNode node) {
        return RelOptUtil.InputFinder.bits(node);
    }

    /** The parts of an AND in the order of their evaluation: those that cannot fail, and then the rest as written. */
    static List<RexNode> conjuncts(RexNode condition) {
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
        return !call.getOperator().equals(OuterColumns.CONSTANT) && !(call.isA(SqlKind.CAST) && widens(call));
    }

    private static boolean widens(RexCall cast) {
        RelDataType from = cast.getOperands().get(0).getType();
        return RexUtil.isLosslessCast(cast)
                || SqlTypeUtil.equalSansNullability(from, cast.getType())
                || (SqlTypeUtil.isIntType(from) && SqlTypeUtil.isApproximateNumeric(cast.getType()));
    }
}
