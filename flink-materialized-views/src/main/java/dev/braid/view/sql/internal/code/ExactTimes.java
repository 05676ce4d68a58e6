package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Values;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.avatica.util.TimeUnitRange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIntervalQualifier;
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

    private static final Set<TimeUnit> FINE_UNITS = Set.of(TimeUnit.MICROSECOND, TimeUnit.NANOSECOND);
    private static final Set<TimeUnitRange> WITHIN_DAY = Set.of(
            TimeUnitRange.HOUR,
            TimeUnitRange.MINUTE,
            TimeUnitRange.SECOND,
            TimeUnitRange.MILLISECOND,
            TimeUnitRange.MICROSECOND,
            TimeUnitRange.NANOSECOND);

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
    static RexNode exact(RexNode node, ExpressionRewriter rewriter) {
        ColumnType type = SqlTypes.held(node.getType());
        if (node instanceof RexInputRef column) {
            return rewriter.calls.column(column.getIndex(), ANY);
        }
        if (node instanceof RexLiteral literal && PlanLiterals.value(literal) instanceof Serializable value) {
            return rewriter.call(ExactTimes.class, "", value, ANY, List.of());
        }
        if (node instanceof RexCall call && (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE))) {
            return rewriter.choice(call, ANY, branch -> exact(branch, rewriter));
        }
        if (node instanceof RexCall call && call.isA(SqlKind.CAST)) {
            RexNode cast = Casts.toTime(call, rewriter);
            if (cast != null) {
                return cast;
            }
        }
        if (node instanceof RexCall call && call.getOperator() instanceof OwnOperator own) {
            return own.rewrite(call, ANY, rewriter);
        }
        RexNode fine = node instanceof RexCall call ? belowMillis(call, rewriter) : null;
        if (fine != null) {
            return fine;
        }
        RexNode millis = node.accept(rewriter);
        if (node instanceof RexCall call && (call.isA(SqlKind.PLUS) || call.isA(SqlKind.MINUS))) {
            // An interval is whole milliseconds, so the digits beyond them stay as they were.
            RexNode start = call.getOperands().stream()
                    .filter(ExactTimes::isTime)
                    .findAny()
                    .orElse(null);
            if (start != null) {
                return rewriter.call(
                        ExactTimes.class, "withDigitsOf", type, ANY, List.of(millis, rewriter.exactApart(start)));
            }
        }
        return rewriter.call(ExactTimes.class, "ofMillis", type, ANY, List.of(millis));
    }

    /** A call whose result depends on those digits, or null if it is another. Its operands are not rewritten yet. */
    static @Nullable RexNode rewrite(RexCall call, ExpressionRewriter rewriter) {
        List<RexNode> operands = call.getOperands();
        if (operands.size() != 2) {
            return null;
        }
        RexNode first = operands.get(0);
        RexNode second = operands.get(1);
        RelDataType type = call.getType();
        if (isDifference(call)) {
            return difference(
                    call, type.getSqlTypeName().isYearMonth() ? ChronoUnit.MONTHS : ChronoUnit.MILLIS, type, rewriter);
        }
        if (SqlTypeUtil.isDate(first.getType()) && roundsTo(call, WITHIN_DAY) != null) {
            return first.accept(rewriter);
        }
        if (isTime(first) && call.isA(SqlKind.CEIL)) {
            RexNode millis =
                    rewriter.call(ExactTimes.class, "roundedUp", "", first.getType(), List.of(exact(first, rewriter)));
            return call.clone(type, List.of(millis, second));
        }
        if (isTime(second) && call.isA(SqlKind.EXTRACT) && first instanceof RexLiteral literal) {
            Object unit = literal.getValue();
            if (unit == TimeUnitRange.MICROSECOND || unit == TimeUnitRange.NANOSECOND) {
                int nanos = unit == TimeUnitRange.MICROSECOND ? NANOS_IN_MICRO : 1;
                return rewriter.call(ExactTimes.class, "ofMinute", nanos, type, List.of(exact(second, rewriter)));
            }
        }
        return null;
    }

    /** Whether it is one date or time minus another. */
    static boolean isDifference(RexCall call) {
        return call.isA(SqlKind.MINUS)
                && SqlTypeUtil.isInterval(call.getType())
                && call.getOperands().stream().allMatch(operand -> SqlTypeUtil.isDatetime(operand.getType()));
    }

    /** Such a call in whole units. Calcite would take a date's days for milliseconds beside a timestamp. */
    static RexNode difference(RexCall call, ChronoUnit unit, RelDataType type, ExpressionRewriter rewriter) {
        return rewriter.call(
                ExactTimes.class,
                "between",
                new Count(unit, SqlTypes.held(type)),
                type,
                call.getOperands().stream().map(rewriter::whole).toList());
    }

    private record Count(ChronoUnit unit, ColumnType type) implements Serializable {}

    /** The unit of a FLOOR or a CEIL, if it is one of these. */
    private static @Nullable TimeUnitRange roundsTo(RexCall call, Set<TimeUnitRange> units) {
        return (call.isA(SqlKind.FLOOR) || call.isA(SqlKind.CEIL))
                        && call.getOperands().get(call.operandCount() - 1) instanceof RexLiteral literal
                        && literal.getValue() instanceof TimeUnitRange unit
                        && units.contains(unit)
                ? unit
                : null;
    }

    /** A FLOOR, a CEIL or a TIMESTAMPADD in a unit below the millisecond, or null. */
    private static @Nullable RexNode belowMillis(RexCall call, ExpressionRewriter rewriter) {
        List<RexNode> operands = call.getOperands();
        TimeUnitRange unit = roundsTo(call, Set.of(TimeUnitRange.MICROSECOND, TimeUnitRange.NANOSECOND));
        if (unit != null) {
            RexNode time = exact(operands.get(0), rewriter);
            return unit == TimeUnitRange.NANOSECOND
                    ? time
                    : rewriter.call(ExactTimes.class, "toMicros", call.isA(SqlKind.CEIL), ANY, List.of(time));
        }
        // Calcite plans the count of such units as an interval of that many milliseconds, which it then divides.
        if (call.isA(SqlKind.PLUS)
                && isTime(operands.get(0))
                && operands.get(1) instanceof RexCall part
                && part.isA(SqlKind.DIVIDE)) {
            RexNode count = part.getOperands().get(0);
            SqlIntervalQualifier of = count instanceof RexCall product && product.isA(SqlKind.TIMES)
                    ? product.getOperands().get(0).getType().getIntervalQualifier()
                    : null;
            if (of != null
                    && part.getOperands().get(1) instanceof RexLiteral divisor
                    && FINE_UNITS.contains(of.getStartUnit())) {
                return rewriter.call(
                        ExactTimes.class,
                        "plus",
                        NANOS_IN_MILLI / RexLiteral.intValue(divisor),
                        ANY,
                        List.of(exact(operands.get(0), rewriter), count.accept(rewriter)));
            }
        }
        return null;
    }

    public static @Nullable Object plus(Object nanos, @Nullable Object time, @Nullable Object count) {
        return time instanceof Temporal start && count instanceof Long times
                ? start.plus(Duration.ofNanos((Integer) nanos).multipliedBy(times))
                : null;
    }

    public static @Nullable Object toMicros(Object up, @Nullable Object time) {
        if (!(time instanceof Temporal exact)) {
            return null;
        }
        int beyond = beyondMillis(exact) % NANOS_IN_MICRO;
        return exact.plus((Boolean) up && beyond > 0 ? NANOS_IN_MICRO - beyond : -beyond, ChronoUnit.NANOS);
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

    /** In whole units, towards zero. A date is its count of days. */
    public static @Nullable Object between(Object how, @Nullable Object end, @Nullable Object start) {
        if (end == null || start == null) {
            return null;
        }
        Count count = (Count) how;
        LocalDateTime from = local(start);
        LocalDateTime to = local(end);
        long units = count.unit.between(from, to);
        // As in adding months, the last day of a shorter one stands for those that it lacks.
        if (count.unit == ChronoUnit.MONTHS
                && from.isBefore(to)
                && !from.plusMonths(units + 1).isAfter(to)) {
            units++;
        } else if (count.unit == ChronoUnit.MONTHS
                && to.isBefore(from)
                && !to.plusMonths(1 - units).isAfter(from)) {
            units--;
        }
        return Values.narrow(units, count.type);
    }

    private static LocalDateTime local(Object time) {
        if (time instanceof Instant point) {
            return LocalDateTime.ofInstant(point, ZoneOffset.UTC);
        }
        return time instanceof LocalTime clock
                ? clock.atDate(LocalDate.EPOCH)
                : LocalDate.ofEpochDay((Integer) time).atStartOfDay();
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
