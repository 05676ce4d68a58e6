package dev.braid.view.sql.internal.code;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Rewrites CAST to Braid's own, which refuses what does not fit and keeps a time's digits. */
final class Casts {
    private Casts() {}

    /** Text has all of a time's digits. Null for any other cast. */
    static @Nullable RexNode ofTimeToText(RexCall call, Rewrites code) {
        RexNode operand = call.getOperands().get(0);
        return ExactTimes.isTime(operand) && !(operand instanceof RexLiteral) && SqlTypeUtil.isCharacter(call.getType())
                ? rewrite(call, operand.getType(), ExactTimes.exact(operand, code), code)
                : null;
    }

    /** A cast to a time in its {@link ExactTimes exact} form, or null if the operand has no digits to lose. */
    static @Nullable RexNode toTime(RexCall call, Rewrites code) {
        RexNode operand = call.getOperands().get(0);
        boolean time = ExactTimes.isTime(operand);
        if (call.getOperands().size() > 1 || !(time || SqlTypeUtil.isCharacter(operand.getType()))) {
            return null;
        }
        var how = new Functions.Cast(SqlTypes.held(operand.getType()), SqlTypes.held(call.getType()));
        if (operand instanceof RexLiteral literal) {
            Object value = constant(call, () -> Functions.exactCast(how, Literals.value(literal)));
            return value == null ? null : code.call("", (Serializable) value, ExactTimes.ANY, List.of());
        }
        return code.call(
                "exactCast",
                how,
                ExactTimes.ANY,
                List.of(time ? ExactTimes.exact(operand, code) : operand.accept(code)));
    }

    private static @Nullable Object constant(RexCall call, Supplier<@Nullable Object> value) {
        try {
            return value.get();
        } catch (InputException e) {
            throw new Unsupported(call.getParserPosition(), String.valueOf(e.getMessage()));
        }
    }

    /** The operand has been rewritten, and was of {@code operandType}. */
    static RexNode rewrite(RexCall call, RelDataType operandType, RexNode operand, Rewrites code) {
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
                    () -> Functions.cast(new Functions.Cast(from, to), Functions.internal(Literals.value(literal))));
            converted = value == null
                    ? code.rex.makeNullLiteral(type)
                    : code.call("", (Serializable) value, type, List.of());
        } else {
            converted = code.call("cast", new Functions.Cast(from, to), type, List.of(operand));
        }
        // Calcite cuts or pads a string to its length.
        return bounded ? call.clone(call.getType(), List.of(converted)) : converted;
    }
}
