package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the digits of times that Calcite, which counts milliseconds, would cut off. An <i>exact</i> expression gives a
 * {@code LocalTime} or an {@code Instant}, as rows hold them. Comparisons, casts and results take the exact form, and
 * Calcite's own functions get milliseconds. The public methods are for generated code.
 */
public final class ExactTimes {
    static final RelDataType ANY =
            SqlTypes.FACTORY.createTypeWithNullability(SqlTypes.FACTORY.createSqlType(SqlTypeName.ANY), true);

    private static final int NANOS_IN_MILLI = 1_000_000;
    private static final int NANOS_IN_MICRO = 1_000;
    private static final Pattern FINE = Pattern.compile(":\\d\\d[.,]\\d{3}0*+[1-9]");

    private ExactTimes() {}

    /** Whether this text of a time has digits beyond the millisecond. */
    public static boolean isFine(String text) {
        return FINE.matcher(text).find();
    }

    static boolean isTime(RexNode node) {
        SqlTypeName type = node.getType().getSqlTypeName();
        return type == SqlTypeName.TIME || type == SqlTypeName.TIMESTAMP;
    }

    /** The exact form of an expression of a time, which has not been rewritten yet. */
    static RexNode exact(RexNode node, Rewrites code) {
        ColumnType type = SqlTypes.held(node.getType());
        if (node instanceof RexInputRef column) {
            return code.calls.column(column.getIndex(), ANY);
        }
        if (node instanceof RexLiteral literal && Literals.value(literal) instanceof Serializable value) {
            return code.call(ExactTimes.class, "", value, ANY, List.of());
        }
        if (node instanceof RexCall call && (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE))) {
            return code.choice(call, ANY, branch -> exact(branch, code));
        }
        if (node instanceof RexCall call && call.isA(SqlKind.CAST)) {
            RexNode cast = Casts.toTime(call, code);
            if (cast != null) {
                return cast;
            }
        }
        if (node instanceof RexCall call && call.getOperator() instanceof OwnOperator own) {
            return own.rewrite(call, ANY, code);
        }
        RexNode millis = node.accept(code);
        if (node instanceof RexCall call && (call.isA(SqlKind.PLUS) || call.isA(SqlKind.MINUS))) {
            // An interval is whole milliseconds, so the digits beyond them stay as they were.
            RexNode start = call.getOperands().stream()
                    .filter(ExactTimes::isTime)
                    .findAny()
                    .orElse(null);
            if (start != null) {
                return code.call(ExactTimes.class, "withDigitsOf", type, ANY, List.of(millis, code.exactApart(start)));
            }
        }
        return code.call(ExactTimes.class, "ofMillis", type, ANY, List.of(millis));
    }

    /** A call whose result depends on those digits, or null if it is another. Its operands are not rewritten yet. */
    static @Nullable RexNode rewrite(RexCall call, Rewrites code) {
        List<RexNode> operands = call.getOperands();
        if (operands.size() != 2) {
            return null;
        }
        RexNode first = operands.get(0);
        RexNode second = operands.get(1);
        RelDataType type = call.getType();
        boolean both = isTime(first) && isTime(second);
        if (both
                && call.isA(SqlKind.MINUS)
                && SqlTypeUtil.isInterval(type)
                && !type.getSqlTypeName().isYearMonth()) {
            return code.call(ExactTimes.class, "between", "", type, List.of(exact(first, code), exact(second, code)));
        }
        if (isTime(first) && call.isA(SqlKind.CEIL)) {
            RexNode millis = code.call(ExactTimes.class, "roundedUp", "", first.getType(), List.of(exact(first, code)));
            return call.clone(type, List.of(millis, second));
        }
        if (isTime(second) && call.isA(SqlKind.EXTRACT) && first instanceof RexLiteral literal) {
            Object unit = literal.getValue();
            if (unit == TimeUnitRange.MICROSECOND || unit == TimeUnitRange.NANOSECOND) {
                int nanos = unit == TimeUnitRange.MICROSECOND ? NANOS_IN_MICRO : 1;
                return code.call(ExactTimes.class, "ofMinute", nanos, type, List.of(exact(second, code)));
            }
        }
        return null;
    }

    public static @Nullable Object ofMillis(Object type, @Nullable Object millis) {
        return Functions.external(millis, (ColumnType) type);
    }

    public static @Nullable Object toMillis(Object unused, @Nullable Object time) {
        return Functions.internal(time);
    }

    public static @Nullable Object withDigitsOf(Object type, @Nullable Object millis, @Nullable Object other) {
        return ofMillis(type, millis) instanceof Temporal time && other != null
                ? time.plus(beyondMillis(other), ChronoUnit.NANOS)
                : null;
    }

    public static @Nullable Object roundedUp(Object unused, @Nullable Object time) {
        return time instanceof Temporal exact
                ? Functions.internal(exact.plus(NANOS_IN_MILLI - 1, ChronoUnit.NANOS))
                : null;
    }

    /** In whole milliseconds, towards zero. */
    public static @Nullable Object between(Object unused, @Nullable Object end, @Nullable Object start) {
        return end instanceof Temporal to && start instanceof Temporal from
                ? Duration.between(from, to).dividedBy(Duration.ofMillis(1))
                : null;
    }

    /** The seconds and their fraction, in a unit of this many nanoseconds. */
    public static @Nullable Object ofMinute(Object unit, @Nullable Object time) {
        if (time == null) {
            return null;
        }
        LocalTime clock = time instanceof Instant point ? LocalTime.ofInstant(point, ZoneOffset.UTC) : (LocalTime) time;
        return Duration.ofSeconds(clock.getSecond(), clock.getNano()).toNanos() / (Integer) unit;
    }

    private static int beyondMillis(Object time) {
        return ((Temporal) time).get(ChronoField.NANO_OF_SECOND) % NANOS_IN_MILLI;
    }
}
