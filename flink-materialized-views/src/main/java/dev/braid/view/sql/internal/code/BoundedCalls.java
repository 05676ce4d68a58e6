package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.internal.scalar.JsonTrees;
import dev.braid.view.sql.internal.scalar.Patterns;
import dev.braid.view.sql.internal.scalar.Patterns.Syntax;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.fun.SqlPosixRegexOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Bounds Calcite's patterns and its functions of JSON, in which a short argument can ask for any amount of time or heap.
 * The public methods are for generated code: each takes one operand on its way to Calcite's function.
 */
public final class BoundedCalls {
    private BoundedCalls() {}

    /** Null if the call needs no bound. Its operands have been rewritten. */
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
        String name = call.getOperator().getName();
        return switch (name) {
            case "REGEXP_LIKE" -> matching("contains", Syntax.JAVA, call, code);
            case "REGEXP_REPLACE" -> matching("replace", Syntax.JAVA, call, code);
            default -> name.contains("JSON") ? readingJson(call, code) : null;
        };
    }

    private static RexNode matching(String method, Syntax syntax, RexCall call, Rewrites code) {
        return code.call(Patterns.class, method, syntax, call.getType(), call.getOperands());
    }

    private static @Nullable RexNode readingJson(RexCall call, Rewrites code) {
        List<RexNode> operands = new ArrayList<>(call.getOperands());
        RelDataType type = operands.get(0).getType();
        if (SqlTypes.isNested(type)) {
            throw new Unsupported(
                    call.getParserPosition(),
                    call.getOperator().getName() + " reads text, and this is " + type + "; use TO_JSON_STRING of it");
        } else if (!SqlTypeUtil.isCharacter(type)) {
            return null;
        }
        operands.set(0, code.call(BoundedCalls.class, "json", "", type, List.of(operands.get(0))));
        return call.clone(call.getType(), operands);
    }

    /** JSON_OBJECT or JSON_ARRAY, to which Calcite would give a time as its count. The operands are not rewritten yet. */
    static RexNode writingJson(RexCall call, Rewrites code) {
        return call.clone(
                call.getType(),
                call.getOperands().stream()
                        .map(operand ->
                                SqlTypeUtil.isDatetime(operand.getType()) || SqlTypes.isNested(operand.getType())
                                        ? code.call(
                                                BoundedCalls.class,
                                                "tree",
                                                SqlTypes.held(operand.getType()),
                                                ExactTimes.ANY,
                                                List.of(code.whole(operand)))
                                        : operand.accept(code))
                        .toList());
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
