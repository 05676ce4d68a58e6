package dev.braid.view.sql.internal.code;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.internal.code.Patterns.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the functions in which a short argument can ask for any amount of time or heap. The public methods are for
 * generated code: each checks one operand on its way to Calcite's function.
 */
public final class BoundedCalls {
    /** No double or decimal has a digit this far from its point, so rounding further out gives the same. */
    private static final int FURTHEST_PLACE = 400;

    private BoundedCalls() {}

    /** Null if the call needs no bound. */
    static @Nullable RexNode rewrite(RexCall call, Rewrites code) {
        if (call.getOperator() instanceof SqlLikeOperator like && !like.isNegated()) {
            Syntax syntax = switch (like.getName()) {
                case "LIKE" -> Syntax.LIKE;
                case "ILIKE" -> Syntax.ILIKE;
                case "SIMILAR TO" -> Syntax.SIMILAR;
                default -> throw new Unsupported(call.getParserPosition(), like.getName() + " is not supported");
            };
            return matching("matches", syntax, call, code);
        }
        if (call.getOperator() instanceof SqlPosixRegexOperator posix) {
            Syntax syntax = posix.getName().endsWith("INSENSITIVE") ? Syntax.POSIX_ANY_CASE : Syntax.POSIX;
            return matching(posix.getName().startsWith("NEGATED") ? "lacks" : "contains", syntax, call, code);
        }
        List<RexNode> operands = call.getOperands();
        return switch (call.getOperator().getName()) {
            case "REGEXP_LIKE" -> matching("contains", Syntax.JAVA, call, code);
            case "REGEXP_EXTRACT" -> matching("extract", Syntax.JAVA, call, code);
            case "REGEXP_REPLACE" -> matching("replace", Syntax.JAVA, call, code);
            case "LPAD", "RPAD" -> checking(call, 1, "padded", List.of(operands.get(1)), code);
            case "REPEAT" -> checking(call, 1, "repeated", operands, code);
            case "REPLACE" -> checking(call, 2, "replaced", operands, code);
            case "ROUND", "TRUNCATE" ->
                operands.size() == 2 && SqlTypeUtil.isIntType(operands.get(1).getType())
                        ? checking(call, 1, "place", List.of(operands.get(1)), code)
                        : null;
            case "JSON_VALUE", "JSON_QUERY", "JSON_EXISTS" ->
                SqlTypeUtil.isCharacter(operands.get(0).getType())
                        ? checking(call, 0, "json", List.of(operands.get(0)), code)
                        : null;
            default -> null;
        };
    }

    private static RexNode matching(String method, Syntax syntax, RexCall call, Rewrites code) {
        return code.call(Patterns.class, method, syntax, call.getType(), call.getOperands());
    }

    private static RexNode checking(RexCall call, int operand, String method, List<RexNode> inputs, Rewrites code) {
        List<RexNode> operands = new ArrayList<>(call.getOperands());
        operands.set(
                operand,
                code.call(BoundedCalls.class, method, "", operands.get(operand).getType(), inputs));
        return call.clone(call.getType(), operands);
    }

    public static @Nullable Object padded(Object unused, @Nullable Object length) {
        if (length instanceof Number number) {
            requireShort(number.doubleValue());
        }
        return length;
    }

    public static @Nullable Object repeated(Object unused, @Nullable Object text, @Nullable Object count) {
        if (text instanceof String repeated && count instanceof Number number) {
            requireShort(repeated.length() * number.doubleValue());
        }
        return count;
    }

    public static @Nullable Object replaced(
            Object unused, @Nullable Object text, @Nullable Object search, @Nullable Object replacement) {
        if (text instanceof String whole
                && search instanceof String old
                && replacement instanceof String next
                && !old.isEmpty()
                && (double) whole.length() * next.length() > Json.LONGEST_ROW) {
            double length = whole.length();
            for (int at = whole.indexOf(old); at >= 0; at = whole.indexOf(old, at + old.length())) {
                length += next.length() - old.length();
            }
            requireShort(length);
        }
        return replacement;
    }

    public static @Nullable Object place(Object unused, @Nullable Object digits) {
        if (digits instanceof Long wide) {
            return Math.max(-FURTHEST_PLACE, Math.min(wide, FURTHEST_PLACE));
        }
        if (digits instanceof Integer usual) {
            return Math.max(-FURTHEST_PLACE, Math.min(usual, FURTHEST_PLACE));
        }
        return digits;
    }

    public static @Nullable Object json(Object unused, @Nullable Object text) {
        if (text instanceof String json) {
            Json.requireFewValues(json);
        }
        return text;
    }

    static void requireShort(double length) {
        if (length > Json.LONGEST_ROW) {
            throw new InputException("a computed text may have " + Json.LONGEST_ROW + " characters");
        }
    }
}
