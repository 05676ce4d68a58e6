package dev.braid.join.internal.search;

import dev.braid.common.JobStoppedException;
import dev.braid.table.spi.SortKeys;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fact's value or a range's bound as bytes that sort as the values do: a byte for its kind, and then its {@linkplain
 * SortKeys sort key}. Only values of one kind compare. The bytes are stored, so the kinds keep their places.
 */
final class RangeValues {
    private static final List<Kind> KINDS = List.of(
            new Kind("a whole number", List.of(Long.class, Integer.class, Short.class, Byte.class)),
            new Kind("a BigDecimal or BigInteger", List.of(BigDecimal.class, BigInteger.class)),
            new Kind("text", List.of(String.class, Character.class)),
            new Kind("an instant", List.of(Instant.class, OffsetDateTime.class, ZonedDateTime.class, Timestamp.class)),
            new Kind("a floating-point number", List.of(Double.class, Float.class)),
            new Kind("a date", List.of(LocalDate.class)),
            new Kind("a time of day", List.of(LocalTime.class)),
            new Kind("a local date and time", List.of(LocalDateTime.class)),
            new Kind("a duration", List.of(Duration.class)));

    private record Kind(String name, List<Class<?>> classes) {}

    private RangeValues() {}

    /** Returns null for what lies in no range: null, and NaN. */
    static byte @Nullable [] encode(@Nullable Object value) {
        if (value == null || (isFloating(value) && Double.isNaN(((Number) value).doubleValue()))) {
            return null;
        }
        int kind = kindOf(value.getClass());
        if (kind == 0) {
            throw new JobStoppedException(refusal(value.getClass()));
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(kind);
        SortKeys.append(sortable(value), out);
        return out.toByteArray();
    }

    /** The first byte of the class's values, or zero if they have no order here. */
    static int kindOf(Class<?> type) {
        for (int i = 0; i < KINDS.size(); i++) {
            if (KINDS.get(i).classes().contains(type)) {
                return i + 1;
            }
        }
        return 0;
    }

    static String nameOf(int kind) {
        return KINDS.get(kind - 1).name();
    }

    static String refusal(Class<?> type) {
        return "inRange cannot order values of " + type.getName() + ". Have its three selectors give a number, a"
                + " String, an Instant, a Duration, or a date or time of java.time";
    }

    private static Object sortable(Object value) {
        if (isFloating(value)) {
            // Adding zero turns a negative zero into the positive one.
            return ((Number) value).doubleValue() + 0.0;
        } else if (value instanceof OffsetDateTime time) {
            return time.toInstant();
        } else if (value instanceof ZonedDateTime time) {
            return time.toInstant();
        }
        return value instanceof Timestamp time ? time.toInstant() : value;
    }

    private static boolean isFloating(Object value) {
        return value instanceof Double || value instanceof Float;
    }
}
