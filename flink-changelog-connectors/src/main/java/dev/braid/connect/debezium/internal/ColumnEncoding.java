package dev.braid.connect.debezium.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.table.spi.Decimals;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How Debezium writes one column. Decoding gives numbers for decimals and ISO-8601 text for dates and times. */
public record ColumnEncoding(Kind kind, int digits) implements Serializable {
    public static final ColumnEncoding PLAIN = new ColumnEncoding(Kind.PLAIN, 0);

    private static final int UNSTATED = Integer.MIN_VALUE;
    private static final int GREATEST_SCALE = 16_383;
    private static final Pattern SQL_TYPE =
            Pattern.compile("([a-z][a-z0-9]*)[a-z_ ]*(?:\\( *(\\d{1,5}) *(?:, *(-?\\d{1,5}) *)?\\))?[a-z_ ]*");
    private static final Pattern NOT_A_NUMBER = Pattern.compile("(?i)nan|(?:-|negative_|positive_)?infinity");
    private static final long POSTGRES_INFINITY = 9_223_372_036_825_200_000L;
    private static final long POSTGRES_MINUS_INFINITY = -9_223_372_036_832_400_000L;

    /** As milliseconds this is the year 2200, and as microseconds March 1970. */
    private static final long LEAST_SURE_MICROS = 7_258_118_400_000L;

    /** {@code digits} is a decimal's scale, or the digits that a time's count has for each second. */
    public enum Kind {
        PLAIN,
        /** Known to be the bytes of an unscaled number, if it is text. */
        BASE64,
        /** Bytes or decimal text, whichever {@code decimal.handling.mode} chose. */
        DECIMAL,
        DATE,
        TIME,
        TIMESTAMP
    }

    /** The encoding of a column of this SQL type. Types that JSON holds as they are give {@link Kind#PLAIN}. */
    public static ColumnEncoding ofSqlType(String type) {
        Matcher parts = SQL_TYPE.matcher(type.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            if (type.matches("(?i)\\s*(?:decimal|numeric|base64|time|date)[^\\[]*")) {
                throw new IllegalArgumentException(type + " is not a type like decimal(10,2), timestamp(6) or date");
            }
            return PLAIN;
        }
        int first = parts.group(2) == null ? UNSTATED : Integer.parseInt(parts.group(2));
        int second = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        int unit = first == UNSTATED ? UNSTATED : first <= 3 ? 3 : first <= 6 ? 6 : 9;
        return switch (parts.group(1)) {
            case "decimal", "numeric" -> new ColumnEncoding(Kind.DECIMAL, first == UNSTATED ? UNSTATED : second);
            case "base64" -> new ColumnEncoding(Kind.BASE64, Math.max(first, 0));
            case "date" -> new ColumnEncoding(Kind.DATE, 0);
            case "time" -> new ColumnEncoding(Kind.TIME, unit == UNSTATED ? 6 : unit);
            case "timestamp", "datetime", "datetime2" -> new ColumnEncoding(Kind.TIMESTAMP, unit);
            default -> PLAIN;
        };
    }

    /** What a record's component of this class says of its column. */
    public static ColumnEncoding ofJavaType(Class<?> type) {
        if (type == BigDecimal.class) {
            return new ColumnEncoding(Kind.DECIMAL, UNSTATED);
        }
        if (type == Instant.class || type == LocalDateTime.class) {
            return new ColumnEncoding(Kind.TIMESTAMP, UNSTATED);
        }
        return type == LocalDate.class ? ofSqlType("date") : type == LocalTime.class ? ofSqlType("time") : PLAIN;
    }

    /** The encoding that a field of a Kafka Connect schema names. */
    static ColumnEncoding ofSchema(JsonRecord field) {
        return switch (Objects.requireNonNullElse(EnvelopeFields.text(field, "name"), "")) {
            case "org.apache.kafka.connect.data.Decimal" ->
                new ColumnEncoding(
                        Kind.BASE64,
                        scale(EnvelopeFields.required(EnvelopeFields.object(field, "parameters"), "parameters")));
            case "io.debezium.data.VariableScaleDecimal" -> new ColumnEncoding(Kind.DECIMAL, UNSTATED);
            case "io.debezium.time.Date", "org.apache.kafka.connect.data.Date" -> new ColumnEncoding(Kind.DATE, 0);
            case "io.debezium.time.Time", "org.apache.kafka.connect.data.Time" -> new ColumnEncoding(Kind.TIME, 3);
            case "io.debezium.time.MicroTime" -> new ColumnEncoding(Kind.TIME, 6);
            case "io.debezium.time.NanoTime" -> new ColumnEncoding(Kind.TIME, 9);
            case "io.debezium.time.Timestamp", "org.apache.kafka.connect.data.Timestamp" ->
                new ColumnEncoding(Kind.TIMESTAMP, 3);
            case "io.debezium.time.MicroTimestamp" -> new ColumnEncoding(Kind.TIMESTAMP, 6);
            case "io.debezium.time.NanoTimestamp" -> new ColumnEncoding(Kind.TIMESTAMP, 9);
            default -> PLAIN;
        };
    }

    Object decode(String column, Object value) {
        try {
            return switch (kind) {
                case PLAIN -> value;
                case BASE64, DECIMAL -> decimal(column, value);
                case DATE, TIME, TIMESTAMP ->
                    value instanceof JsonNumber count ? time(column, Long.parseLong(count.text())) : value;
            };
        } catch (Decimals.TooLong e) {
            throw problem(column, value, "is too big: " + e.getMessage(), e);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw problem(column, value, "is not a valid " + kind.name().toLowerCase(Locale.ROOT) + " value", e);
        }
    }

    private Object decimal(String column, Object value) {
        if (value instanceof JsonRecord variable) {
            return unscaled(EnvelopeFields.required(EnvelopeFields.text(variable, "value"), "value"), scale(variable));
        }
        if (!(value instanceof String text)) {
            return value;
        }
        if (kind == Kind.BASE64) {
            return unscaled(text, digits);
        }
        if (NOT_A_NUMBER.matcher(text).matches()) {
            return text;
        }
        boolean couldBeText = text.matches("-?\\d++(?:\\.\\d++)?(?:E-\\d{1,4})?");
        boolean couldBeBytes = digits != UNSTATED && text.length() % 4 == 0 && text.matches("[\\w+/=]++");
        // Decimal text with a scale always has a point, which base64 never has.
        if (couldBeText && couldBeBytes && digits <= 0) {
            throw problem(
                    column,
                    value,
                    "could be decimal text or base64; declare the column as decimal, without a scale, if it is text,"
                            + " or else as base64(0)",
                    null);
        }
        if (couldBeBytes) {
            return unscaled(text, digits);
        }
        if (!couldBeText && digits == UNSTATED) {
            throw problem(
                    column,
                    value,
                    "is not decimal text. If it is base64, the record has no schema to give its scale; declare the"
                            + " column's type, such as decimal(10,2)",
                    null);
        }
        BigDecimal number = Decimals.parse(text);
        return new JsonNumber(couldBeText ? number.toPlainString() : number.toString());
    }

    private String time(String column, long count) {
        if (kind == Kind.DATE) {
            return LocalDate.ofEpochDay(count).toString();
        }
        if (kind == Kind.TIMESTAMP && (count == POSTGRES_INFINITY || count == POSTGRES_MINUS_INFINITY)) {
            return count > 0 ? "infinity" : "-infinity";
        }
        if (digits == UNSTATED && count != 0 && count > -LEAST_SURE_MICROS && count < LEAST_SURE_MICROS) {
            throw problem(
                    column,
                    count,
                    "could count milliseconds or microseconds; declare the column as timestamp(3) or timestamp(6)",
                    null);
        }
        long perSecond = digits == 3 ? 1_000L : digits == 9 ? 1_000_000_000L : 1_000_000L;
        Duration span = Duration.ofSeconds(count / perSecond, count % perSecond * (1_000_000_000L / perSecond));
        if (kind == Kind.TIMESTAMP) {
            return LocalDateTime.ofInstant(Instant.EPOCH.plus(span), ZoneOffset.UTC)
                    .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME);
        }
        // PostgreSQL has 24:00:00, and MySQL's times run from -838 to 838 hours.
        Duration size = span.abs();
        String clock = LocalTime.MIDNIGHT.plus(size).format(DateTimeFormatter.ISO_LOCAL_TIME);
        return (count < 0 ? "-" : "") + (size.toHours() < 24 ? clock : size.toHours() + clock.substring(2));
    }

    private static JsonNumber unscaled(String base64, int scale) {
        return new JsonNumber(Decimals.checked(
                        new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale))
                .toPlainString());
    }

    private static int scale(JsonRecord holder) {
        long scale =
                EnvelopeFields.whole(EnvelopeFields.required(holder.fields().get("scale"), "scale"), "scale");
        if (scale > GREATEST_SCALE || scale < -GREATEST_SCALE) {
            throw new InputException("a decimal cannot have the scale " + scale);
        }
        return (int) scale;
    }

    private static InputException problem(String column, Object value, String rest, @Nullable Exception cause) {
        String message = Names.quoted(value.toString()) + " in column " + Names.quoted(column) + " " + rest;
        return cause == null ? new InputException(message) : new InputException(message, cause);
    }
}
