package dev.braid.view.sql.internal.code;

import com.google.common.collect.Range;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.NestedValues;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the comparisons that Calcite's code would get wrong or make slow. The public method is for generated code.
 */
public final class Comparisons {
    /** Fewer values than this are quicker to compare one by one. */
    private static final int SMALLEST_SET = 8;

    private Comparisons() {}

    /** Null for a comparison that Calcite may compute. The operands are not rewritten yet. */
    static @Nullable RexNode rewrite(RexCall call, ExpressionRewriter rewriter) {
        RexNode left = call.getOperands().get(0);
        RexNode right = call.getOperands().get(1);
        // Java has NaN differ from itself. As a key and in an order it is one value, above all others.
        if (Stream.of(left.getType(), right.getType())
                .anyMatch(type -> SqlTypes.isNested(type) || SqlTypeUtil.isApproximateNumeric(type))) {
            RelDataType both = SqlTypes.FACTORY.leastRestrictive(List.of(left.getType(), right.getType()));
            if (both == null) {
                throw new Unsupported(
                        call.getParserPosition(),
                        left.getType() + " cannot be compared with " + right.getType() + "; CAST one of them");
            }
            return exact(
                    call,
                    rewriter.rex.ensureType(both, left, true),
                    rewriter.rex.ensureType(both, right, true),
                    rewriter);
        }
        if (left instanceof RexCall some
                && right instanceof RexCall others
                && some.isA(SqlKind.ROW)
                && others.isA(SqlKind.ROW)
                && call.isA(SqlKind.ORDER_COMPARISON)) {
            return ofRows(call, some.getOperands(), others.getOperands(), rewriter.rex)
                    .accept(rewriter);
        }
        if (ExactTimes.isTime(left) && ExactTimes.isTime(right)) {
            return exact(call, left, right, rewriter);
        }
        // Calcite would give an exact literal a static field, and one initializer has no room for thousands.
        if (SqlTypeUtil.isDecimal(left.getType())
                && right instanceof RexLiteral literal
                && SqlTypeUtil.isExactNumeric(literal.getType())
                && literal.getValue() instanceof BigDecimal number) {
            return call.clone(
                    call.getType(),
                    List.of(left.accept(rewriter), rewriter.call("", number, left.getType(), List.of())));
        }
        return null;
    }

    /** The first pair that differs decides, and a null before it makes the result null. Calcite would sort the null. */
    private static RexNode ofRows(RexCall call, List<RexNode> left, List<RexNode> right, RexBuilder rex) {
        RexNode result = rex.makeLiteral(call.isA(Set.of(SqlKind.LESS_THAN_OR_EQUAL, SqlKind.GREATER_THAN_OR_EQUAL)));
        for (int i = left.size() - 1; i >= 0; i--) {
            RelDataType both = SqlTypes.FACTORY.leastRestrictive(
                    List.of(left.get(i).getType(), right.get(i).getType()));
            List<RexNode> pair = Stream.of(left.get(i), right.get(i))
                    .map(value -> both == null ? value : rex.ensureType(both, value, true))
                    .toList();
            result = rex.makeCall(
                    SqlStdOperatorTable.CASE,
                    rex.makeCall(SqlStdOperatorTable.EQUALS, pair),
                    result,
                    rex.makeCall(call.getOperator(), pair));
        }
        return result;
    }

    private static RexNode exact(RexCall call, RexNode left, RexNode right, ExpressionRewriter rewriter) {
        return rewriter.call(
                Comparisons.class,
                "compare",
                call.getKind(),
                call.getType(),
                List.of(rewriter.whole(left), rewriter.whole(right)));
    }

    /** Of two values as rows hold them. Within a nested value null equals null, as it does in a key. */
    public static @Nullable Object compare(Object how, @Nullable Object left, @Nullable Object right) {
        SqlKind kind = (SqlKind) how;
        int order = NestedValues.compare(left, right);
        if (kind == SqlKind.IS_DISTINCT_FROM || kind == SqlKind.IS_NOT_DISTINCT_FROM) {
            return (order == 0) == (kind == SqlKind.IS_NOT_DISTINCT_FROM);
        }
        if (left == null || right == null) {
            return null;
        }
        return switch (kind) {
            case EQUALS -> order == 0;
            case NOT_EQUALS -> order != 0;
            case LESS_THAN -> order < 0;
            case LESS_THAN_OR_EQUAL -> order <= 0;
            case GREATER_THAN -> order > 0;
            case GREATER_THAN_OR_EQUAL -> order >= 0;
            default -> throw new IllegalArgumentException(kind + " is no comparison");
        };
    }

    /** A long IN list becomes a set. As comparisons it would be slow, and could outgrow a Java method. */
    static RexNode search(RexCall call, ExpressionRewriter rewriter) {
        RexBuilder rex = rewriter.rex;
        RexNode subject = call.getOperands().get(0);
        RexLiteral ranges = (RexLiteral) call.getOperands().get(1);
        Sarg<?> sarg = Objects.requireNonNull(ranges.getValueAs(Sarg.class));
        boolean negated = sarg.isComplementedPoints();
        boolean text = SqlTypeUtil.isCharacter(subject.getType());
        if (sarg.pointCount < SMALLEST_SET
                || !(sarg.isPoints() || negated)
                || !(text || (SqlTypeUtil.isIntType(subject.getType()) && SqlTypeUtil.isIntType(ranges.getType())))) {
            return RexUtil.expandSearch(rex, null, call).accept(rewriter);
        }
        HashSet<Object> points = new HashSet<>();
        for (Range<?> range : (negated ? sarg.rangeSet.complement() : sarg.rangeSet).asRanges()) {
            Object point = range.lowerEndpoint();
            points.add(text ? ((NlsString) point).getValue() : (Object) ((BigDecimal) point).longValueExact());
        }
        RelDataType asLong = SqlTypes.toCalcite(ColumnType.of(ColumnType.Kind.BIGINT));
        RelDataType truth = SqlTypes.toCalcite(ColumnType.of(ColumnType.Kind.BOOLEAN));
        RexNode value = (text ? subject : rex.makeAbstractCast(asLong, subject, false)).accept(rewriter);
        RexNode found = rewriter.call("in", points, truth, List.of(value));
        RexNode result = negated ? rex.makeCall(SqlStdOperatorTable.NOT, found) : found;
        return switch (sarg.nullAs) {
            case UNKNOWN -> result;
            case TRUE -> rex.makeCall(SqlStdOperatorTable.IS_NOT_FALSE, result);
            case FALSE -> rex.makeCall(SqlStdOperatorTable.IS_TRUE, result);
        };
    }
}
