package dev.braid.view.sql.internal.code;

import com.google.common.math.IntMath;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.scalar.Conversions;
import dev.braid.view.sql.internal.scalar.TextScalars;
import java.io.Serializable;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Rewrites CAST to Braid's own, which refuses what does not fit and keeps a time's digits. */
public final class Casts {
    private static final int NANOSECOND_DIGITS = 9;

    private Casts() {}

    /** Text has all of a time's digits. Null for any other cast. */
    static @Nullable RexNode ofTimeToText(RexCall call, ExpressionRewriter rewriter) {
        RexNode operand = call.getOperands().get(0);
        return ExactTimes.isTime(operand) && !(operand instanceof RexLiteral) && SqlTypeUtil.isCharacter(call.getType())
                ? rewrite(call, operand.getType(), ExactTimes.exact(operand, rewriter), rewriter)
                : null;
    }

    /** A cast to a time in its {@link ExactTimes exact} form, or null if the operand has no digits to lose. */
    static @Nullable RexNode toTime(RexCall call, ExpressionRewriter rewriter) {
        RexNode operand = call.getOperands().get(0);
        boolean time = ExactTimes.isTime(operand);
        if (call.getOperands().size() > 1 || !(time || SqlTypeUtil.isCharacter(operand.getType()))) {
            return null;
        }
        var how = new Functions.Cast(SqlTypes.held(operand.getType()), SqlTypes.held(call.getType()));
        if (operand instanceof RexLiteral literal) {
            Object value = constant(call, () -> Functions.exactCast(how, PlanLiterals.value(literal)));
            return value == null ? null : rewriter.call("", (Serializable) value, ExactTimes.ANY, List.of());
        }
        RexNode cast = rewriter.call("exactCast", how, ExactTimes.ANY, List.of(rewriter.whole(operand)));
        // Calcite knows no precision beyond the millisecond, so that one stands for all digits.
        int digits = call.getType().getPrecision();
        return digits < (time ? operand.getType() : SqlTypes.toCalcite(how.to())).getPrecision()
                ? rewriter.call(Casts.class, "shortened", digits, ExactTimes.ANY, List.of(cast))
                : cast;
    }

    private static @Nullable Object constant(RexCall call, Supplier<@Nullable Object> value) {
        try {
            return value.get();
        } catch (InputException e) {
            throw new Unsupported(call.getParserPosition(), String.valueOf(e.getMessage()));
        }
    }

    /** The operand has been rewritten, and was of {@code operandType}. */
    static RexNode rewrite(RexCall call, RelDataType operandType, RexNode operand, ExpressionRewriter rewriter) {
        ColumnType from = SqlTypes.find(operandType);
        ColumnType to = SqlTypes.find(call.getType());
        if (from == null || to == null) {
            return call;
        }
        if (call.getOperands().size() > 1) {
            throw new Unsupported(call.getParserPosition(), "CAST with a FORMAT is not supported");
        }
        boolean bounded = SqlTypeUtil.isString(call.getType())
                && call.getType().getPrecision() != RelDataType.PRECISION_NOT_SPECIFIED;
        RelDataType type = bounded ? SqlTypes.toCalcite(to) : call.getType();
        RexNode converted;
        if (operand instanceof RexLiteral literal) {
            Object value = constant(
                    call,
                    () -> Functions.cast(
                            new Functions.Cast(from, to), Functions.internal(PlanLiterals.value(literal))));
            converted = value == null
                    ? rewriter.rex.makeNullLiteral(type)
                    : rewriter.call("", (Serializable) value, type, List.of());
        } else {
            converted = rewriter.call("cast", new Functions.Cast(from, to), type, List.of(operand));
        }
        if (!bounded || !SqlTypeUtil.isCharacter(type)) {
            return bounded ? call.clone(call.getType(), List.of(converted)) : converted;
        }
        int length = call.getType().getPrecision();
        boolean padded = call.getType().getSqlTypeName() == SqlTypeName.CHAR;
        int before =
                SqlTypeUtil.isCharacter(operandType) ? operandType.getPrecision() : RelDataType.PRECISION_NOT_SPECIFIED;
        // Calcite adds such casts itself, with lengths that it has guessed or counted in halves of characters.
        boolean fits = padded
                ? before == length && operandType.getSqlTypeName() == SqlTypeName.CHAR
                : before >= 0 && before <= length;
        return fits
                ? converted
                : rewriter.call(Casts.class, padded ? "padded" : "cut", length, call.getType(), List.of(converted));
    }

    /** Whether Calcite, which has its own rules for a constant, has folded this cast to what Braid's would give. */
    public static boolean agrees(RexLiteral operand, RexLiteral folded) {
        ColumnType from = SqlTypes.find(operand.getType());
        ColumnType to = SqlTypes.find(folded.getType());
        if (from == null || to == null) {
            return true;
        }
        try {
            Object own = Conversions.cast(PlanLiterals.value(operand), from, to);
            int length = folded.getType().getPrecision();
            if (own instanceof String text && length >= 0) {
                own = TextScalars.fitted(text, length, folded.getType().getSqlTypeName() == SqlTypeName.CHAR);
            }
            return to.kind() == Kind.BYTES || NestedValues.compare(own, PlanLiterals.value(folded)) == 0;
        } catch (InputException onlyCalcites) {
            return true;
        }
    }

    /** For generated code. */
    public static @Nullable Object cut(Object length, @Nullable Object text) {
        return text == null ? null : TextScalars.fitted((String) text, (Integer) length, false);
    }

    /** For generated code. */
    public static @Nullable Object padded(Object length, @Nullable Object text) {
        return text == null ? null : TextScalars.fitted((String) text, (Integer) length, true);
    }

    /** For generated code: a time with no more than this many digits after its seconds. */
    public static @Nullable Object shortened(Object digits, @Nullable Object time) {
        if (!(time instanceof Temporal exact)) {
            return null;
        }
        int unit = IntMath.pow(10, NANOSECOND_DIGITS - (Integer) digits);
        return exact.minus(exact.get(ChronoField.NANO_OF_SECOND) % unit, ChronoUnit.NANOS);
    }
}
