package dev.braid.table.spi;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;

/**
 * Bytes that sort, unsigned, as the values of one class compare. No key is a prefix of another, so keys can be joined
 * into a composite one, and inverted for a descending order. They are stored, so the encodings can never change.
 */
public final class SortKeys {
    private static final List<Class<?>> SORTABLE = List.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigInteger.class,
            BigDecimal.class,
            Character.class,
            String.class,
            Instant.class,
            Duration.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class);

    private SortKeys() {}

    public static void requireSortable(Class<?> type) {
        if (!SORTABLE.contains(type)) {
            throw new IllegalArgumentException("Values of " + type.getName() + " cannot be kept in order in state."
                    + " Select a number, a string, or an Instant, Duration or local date or time");
        }
    }

    public static byte[] of(Object value) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        append(value, out);
        return out.toByteArray();
    }

    public static void append(Object value, ByteArrayOutputStream out) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            appendLong(((Number) value).longValue(), out);
        } else if (value instanceof String || value instanceof Character) {
            appendText(value.toString(), out);
        } else if (value instanceof Double || value instanceof Float) {
            long bits = Double.doubleToLongBits(((Number) value).doubleValue());
            appendLong(bits < 0 ? bits ^ Long.MAX_VALUE : bits, out);
        } else if (value instanceof BigDecimal decimal) {
            appendDecimal(decimal, out);
        } else if (value instanceof BigInteger integer) {
            appendDecimal(new BigDecimal(integer), out);
        } else if (value instanceof Boolean truth) {
            out.write(truth ? 1 : 0);
        } else {
            appendTime(value, out);
        }
    }

    private static void appendTime(Object value, ByteArrayOutputStream out) {
        if (value instanceof Instant instant) {
            appendLong(instant.getEpochSecond(), out);
            appendLong(instant.getNano(), out);
        } else if (value instanceof Duration duration) {
            appendLong(duration.toSeconds(), out);
            appendLong(duration.toNanosPart(), out);
        } else if (value instanceof LocalDate date) {
            appendLong(date.toEpochDay(), out);
        } else if (value instanceof LocalTime time) {
            appendLong(time.toNanoOfDay(), out);
        } else if (value instanceof LocalDateTime dateTime) {
            appendTime(dateTime.toLocalDate(), out);
            appendTime(dateTime.toLocalTime(), out);
        } else {
            requireSortable(value.getClass());
        }
    }

    private static void appendLong(long value, ByteArrayOutputStream out) {
        for (int shift = 56; shift >= 0; shift -= 8) {
            out.write((int) ((value ^ Long.MIN_VALUE) >>> shift));
        }
    }

    /** In the order of {@link String#compareTo}: one byte for most of ASCII, three for the rest, and a zero to end. */
    private static void appendText(String text, ByteArrayOutputStream out) {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next < 0xFE) {
                out.write(next + 1);
            } else {
                out.write(0xFF);
                out.write(next >>> 8);
                out.write(next);
            }
        }
        out.write(0);
    }

    /** The sign, the place of the first digit, then the digits; all inverted below zero. The scale plays no part. */
    private static void appendDecimal(BigDecimal value, ByteArrayOutputStream out) {
        out.write(value.signum() + 1);
        if (value.signum() != 0) {
            BigDecimal plain = value.abs().stripTrailingZeros();
            ByteArrayOutputStream magnitude = new ByteArrayOutputStream();
            appendLong((long) plain.precision() - plain.scale(), magnitude);
            appendText(plain.unscaledValue().toString(), magnitude);
            for (byte next : magnitude.toByteArray()) {
                out.write(value.signum() < 0 ? ~next : next);
            }
        }
    }
}
