package dev.braid.view.sql.internal.code;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.internal.scalar.JsonTrees;
import dev.braid.view.sql.internal.scalar.Patterns;
import dev.braid.view.sql.internal.scalar.Patterns.Syntax;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the arguments that Calcite's code would take without limit: patterns, JSON, and intervals added to a time.
 * The public methods are for generated code: each takes one operand on its way to Calcite's function.
 */
public final class BoundedCalls {
    private static final int MOST_YEARS = 1_000_000;

    private BoundedCalls() {}

    /** Null if the call needs no bound. Its operands have been rewritten. */
    static @Nullable RexNode rewrite(RexCall call, ExpressionRewriter rewriter) {
        if (call.getOperator() instanceof SqlLikeOperator like && !like.isNegated()) {
            Syntax syntax = switch (like.getName()) {
                case "LIKE" -> Syntax.LIKE;
                case "ILIKE" -> Syntax.ILIKE;
                case "SIMILAR TO" -> Syntax.SIMILAR;
                default -> throw new Unsupported(call.getParserPosition(), like.getName() + " is not supported");
            };
            return matching("matches", syntax, call, rewriter);
        }
        if (call.getOperator() instanceof SqlPosixRegexOperator posix) {
            Syntax syntax = posix.getName().endsWith("INSENSITIVE") ? Syntax.POSIX_ANY_CASE : Syntax.POSIX;
            return matching(posix.getName().startsWith("NEGATED") ? "lacks" : "contains", syntax, call, rewriter);
        }
        if (SqlTypeUtil.isDatetime(call.getType()) && call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS))) {
            return call.clone(
                    call.getType(),
                    call.getOperands().stream()
                            .map(operand -> SqlTypeUtil.isInterval(operand.getType())
                                            && !(operand instanceof RexLiteral)
                                    ? rewriter.call(
                                            BoundedCalls.class, "interval", "", operand.getType(), List.of(operand))
                                    : operand)
                            .toList());
        }
        String name = call.getOperator().getName();
        return switch (name) {
            case "REGEXP_LIKE" -> matching("contains", Syntax.JAVA, call, rewriter);
            case "REGEXP_REPLACE" -> matching("replace", Syntax.JAVA, call, rewriter);
            default -> name.contains("JSON") ? readingJson(call, rewriter) : null;
        };
    }

    private static RexNode matching(String method, Syntax syntax, RexCall call, ExpressionRewriter rewriter) {
        return rewriter.call(Patterns.class, method, syntax, call.getType(), call.getOperands());
    }

    private static @Nullable RexNode readingJson(RexCall call, ExpressionRewriter rewriter) {
        List<RexNode> operands = new ArrayList<>(call.getOperands());
        RelDataType type = operands.get(0).getType();
        if (SqlTypes.isNested(type)) {
            throw new Unsupported(
                    call.getParserPosition(),
                    call.getOperator().getName() + " reads text, and this is " + type + "; use TO_JSON_STRING of it");
        } else if (!SqlTypeUtil.isCharacter(type)) {
            return null;
        }
        operands.set(0, rewriter.call(BoundedCalls.class, "json", "", type, List.of(operands.get(0))));
        return call.clone(call.getType(), operands);
    }

    /**
     * JSON_OBJECT or JSON_ARRAY, to which Calcite would give a time as its count. The operands are not rewritten yet.
     */
    static RexNode writingJson(RexCall call, ExpressionRewriter rewriter) {
        return call.clone(
                call.getType(),
                call.getOperands().stream()
                        .map(operand ->
                                SqlTypeUtil.isDatetime(operand.getType()) || SqlTypes.isNested(operand.getType())
                                        ? rewriter.call(
                                                BoundedCalls.class,
                                                "tree",
                                                SqlTypes.held(operand.getType()),
                                                ExactTimes.ANY,
                                                List.of(rewriter.whole(operand)))
                                        : operand.accept(rewriter))
                        .toList());
    }

    /** An Integer counts months, and a Long milliseconds. Calcite counts days in an int, which would wrap. */
    public static @Nullable Object interval(Object unused, @Nullable Object count) {
        long inYear =
                count instanceof Integer ? 12 : ChronoUnit.YEARS.getDuration().toMillis();
        if (count instanceof Number number && Math.abs(number.doubleValue()) > (double) MOST_YEARS * inYear) {
            throw new InputException("overflow: a time may be moved by " + MOST_YEARS + " years");
        }
        return count;
    }

    public static @Nullable Object json(Object unused, @Nullable Object text) {
        if (text instanceof String json) {
            Json.requireFewValues(json);
        }
        return text;
    }

    public static @Nullable Object tree(Object type, @Nullable Object value) {
        return value == null ? null : JsonTrees.of(Functions.external(value, (ColumnType) type), (ColumnType) type);
    }
}
