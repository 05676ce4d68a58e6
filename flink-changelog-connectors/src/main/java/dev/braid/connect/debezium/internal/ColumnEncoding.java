package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.table.spi.Decimals;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a declared type says of how Debezium wrote a column, for records that have no schema to say it.
 *
 * @param type null if JSON holds the column as it is
 * @param base64 whether a decimal's text is known to be the bytes of its unscaled value
 */
public record ColumnEncoding(@Nullable ColumnType type, boolean base64) implements Serializable {
    public static final ColumnEncoding PLAIN = new ColumnEncoding(null, false);

    private static final Pattern SQL_TYPE =
            Pattern.compile("([a-z][a-z0-9]*)[a-z_ ]*(?:\\( *(\\d{1,5}) *(?:, *(-?\\d{1,5}) *)?\\))?[a-z_ ]*");
    private static final Pattern ARRAY = Pattern.compile("(?is)array<(.*)>");
    private static final Pattern NOT_A_NUMBER = Pattern.compile("(?i)nan|(?:-|negative_|positive_)?infinity");
    private static final Pattern DECIMAL_TEXT = Pattern.compile("-?\\d++(?:\\.\\d++)?(?:E-\\d{1,4})?");

    /** The encoding of a column of this SQL type, or of {@code base64(scale)}. */
    public static ColumnEncoding ofSqlType(String type) {
        Matcher array = ARRAY.matcher(type.strip());
        if (array.matches()) {
            return ofSqlType(array.group(1));
        }
        Matcher parts = SQL_TYPE.matcher(type.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            if (type.matches("(?i)\\s*(?:decimal|numeric|base64|time|date)[^\\[]*")) {
                throw new IllegalArgumentException(type + " is not a type like decimal(10,2), timestamp(6) or date");
            }
            return PLAIN;
        }
        int first = parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2));
        if (parts.group(1).equals("base64")) {
            return new ColumnEncoding(new ColumnType(Kind.DECIMAL, ColumnType.MAX_PRECISION, first), true);
        }
        Kind kind = Kind.named(parts.group(1));
        if (kind == null) {
            return PLAIN;
        } else if (kind == Kind.DECIMAL) {
            return new ColumnEncoding(
                    new ColumnType(kind, first, parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3))), false);
        }
        return new ColumnEncoding(
                parts.group(2) == null ? ColumnType.of(kind) : ColumnType.withDigits(kind, first), false);
    }

    /** What a record's component of this class says of its column. */
    public static ColumnEncoding ofJavaType(Class<?> type) {
        return new ColumnEncoding(ColumnType.of(type), false);
    }

    /**
     * The {@link ColumnBinder plain value}.
     *
     * @param connector the record's {@code source.connector}, which limits the units that a time may count
     */
    Object decode(String column, Object value, @Nullable String connector) {
        // A JSON column holds its array as text.
        if (type == null || (value instanceof String json && json.startsWith("["))) {
            return value;
        }
        try {
            if (type.kind() == Kind.DECIMAL) {
                return decimal(column, value, type);
            }
            if (!(value instanceof JsonNumber number)) {
                return value;
            }
            return switch (type.kind()) {
                case DATE -> ConnectValues.date(Long.parseLong(number.text()));
                case TIME, TIMESTAMP -> TimeCounts.decode(column, Long.parseLong(number.text()), type, connector);
                default -> value;
            };
        } catch (Decimals.TooLong e) {
            throw ColumnBinder.misfit(column, value, "is too big: " + e.getMessage(), e);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw ColumnBinder.misfit(column, value, "is not a valid " + type.kind(), e);
        }
    }

    /** Text is base64 or digits, as the connector's {@code decimal.handling.mode} chose. Base64 needs a scale. */
    private Object decimal(String column, Object value, ColumnType declared) {
        if (value instanceof JsonRecord pair) {
            return ConnectValues.variableScale(pair);
        }
        if (!(value instanceof String text)) {
            return value;
        }
        if (base64) {
            return ConnectValues.unscaled(text, declared.scale());
        }
        if (NOT_A_NUMBER.matcher(text).matches()) {
            return text;
        }
        boolean digits = DECIMAL_TEXT.matcher(text).matches();
        if (declared.precision() > 0 && ConnectValues.couldBeBase64(text)) {
            if (digits) {
                throw ColumnBinder.misfit(
                        column,
                        value,
                        "could be decimal text or base64. For text declare the column as decimal, without a scale, and"
                                + " otherwise as base64(" + declared.scale() + "); in SQL, set DECIMAL_HANDLING to the"
                                + " connector's decimal.handling.mode, 'string' or 'precise'",
                        null);
            }
            return ConnectValues.unscaled(text, declared.scale());
        }
        if (!digits && declared.precision() == 0) {
            throw ColumnBinder.misfit(
                    column,
                    value,
                    "is not decimal text. If it is base64, the record has no schema to give its scale; declare the"
                            + " column's type, such as decimal(10,2)",
                    null);
        }
        BigDecimal number = Decimals.parse(text);
        return new JsonNumber(digits ? number.toPlainString() : number.toString());
    }
}
