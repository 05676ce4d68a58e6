package dev.braid.connect.spi;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.table.spi.Decimals;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The one way from a value in an input to a value of a {@link ColumnType}, and back. Every source first makes <i>plain
 * values</i>, which are those of a {@link JsonRecord}: numbers with every digit, dates and times as ISO-8601 text, and
 * bytes as base64. So a value reads the same from a file, a topic and a change event.
 */
public final class ColumnBinder {
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|(?:(-|negative_)|\\+|positive_)?inf(?:inity)?");

    /** PostgreSQL has 24:00:00, and MySQL's times may be negative or days long. */
    private static final Pattern OUTSIDE_A_DAY = Pattern.compile("(?:-\\d+|2[4-9]|[3-9]\\d|\\d{3}):[\\d:.]++");

    private ColumnBinder() {}

    /**
     * The value, of its {@link Kind}'s class. Blank text is null in every type but text. A fraction is never rounded
     * into a whole number.
     *
     * @param times reads the spellings of dates and timestamps
     * @throws InputException naming the column and the value, and the declaration that settles two readings
     */
    public static @Nullable Object read(String column, @Nullable Object plain, ColumnType type, TimeReader times) {
        if (plain == null) {
            return null;
        }
        String spelled = text(plain);
        if (type.kind() == Kind.VARCHAR) {
            return type.precision() == 0 ? spelled : unpadded(spelled);
        }
        String text = spelled.strip();
        if (text.isEmpty()) {
            return type.kind() == Kind.BYTES && spelled.isEmpty() ? new byte[0] : null;
        }
        try {
            // This form of a decimal carries its own scale, so it needs no schema.
            return parse(
                    column,
                    plain instanceof JsonRecord pair
                            ? ConnectValues.variableScale(pair).text()
                            : text,
                    type,
                    times);
        } catch (Decimals.TooLong e) {
            throw misfit(column, spelled, "is too big: " + e.getMessage(), e);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw misfit(column, spelled, "is not a valid " + type + hint(text, type, e), e);
        }
    }

    /**
     * The plain form of a value that {@link #read} gives, or of a {@code LocalDateTime}. Any other value is returned as
     * it is.
     */
    public static @Nullable Object plain(@Nullable Object value) {
        if (value instanceof BigDecimal number) {
            return new JsonNumber(number.toPlainString());
        } else if (value instanceof Number number) {
            boolean floating = number instanceof Double || number instanceof Float;
            return floating && !Double.isFinite(number.doubleValue())
                    ? number.toString()
                    : new JsonNumber(number.toString());
        } else if (value instanceof byte[] bytes) {
            return Base64.getEncoder().encodeToString(bytes);
        }
        return value instanceof Temporal time ? ColumnTimes.text(time) : value;
    }

    /** A plain value as text: a string as it is, and anything else as its JSON. */
    public static String text(Object plain) {
        return plain instanceof List<?> ? new String(Json.write(plain), StandardCharsets.UTF_8) : plain.toString();
    }

    /** The fault of one value, which {@code problem} describes as the rest of a sentence. */
    public static InputException misfit(String column, Object plain, String problem, @Nullable Exception cause) {
        String message = Names.quoted(text(plain)) + " in column " + Names.quoted(column) + " " + problem;
        return cause == null ? new InputException(message) : new InputException(message, cause);
    }

    private static Object parse(String column, String text, ColumnType type, TimeReader times) {
        return switch (type.kind()) {
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException("a nested type is no scalar");
            case BOOLEAN -> truth(text);
            case TINYINT -> (Object) BigDecimal.valueOf(whole(text)).byteValueExact();
            case SMALLINT -> (Object) BigDecimal.valueOf(whole(text)).shortValueExact();
            case INTEGER -> (Object) Math.toIntExact(whole(text));
            case BIGINT -> (Object) whole(text);
            case REAL -> floating(text, Float::valueOf);
            case DOUBLE -> floating(text, Double::valueOf);
            case DECIMAL -> decimal(text, type);
            case VARCHAR -> text;
            case BYTES -> Base64.getDecoder().decode(text);
            case DATE -> ColumnTimes.date(column, text, times);
            case TIME -> ColumnTimes.time(text, type.precision());
            case TIMESTAMP -> ColumnTimes.timestamp(column, text, type.precision(), times);
        };
    }

    private static Object truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }

    private static long whole(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException notPlain) {
            return Decimals.parse(text).longValueExact();
        }
    }

    private static Number floating(String text, Function<String, Number> parser) {
        char last = text.charAt(text.length() - 1);
        if (Character.isLetter(last)) {
            Matcher word = NOT_FINITE.matcher(text);
            if (word.matches()) {
                return parser.apply(
                        text.equalsIgnoreCase("nan") ? "NaN" : word.group(1) == null ? "Infinity" : "-Infinity");
            }
        }
        // Java's own parser would also take 1d and 0x1p3.
        BigDecimal exact = Decimals.parse(text);
        Number rounded = parser.apply(text);
        if (Double.isInfinite(rounded.doubleValue())) {
            throw new ArithmeticException(exact + " is out of range");
        }
        return rounded;
    }

    private static BigDecimal decimal(String text, ColumnType type) {
        BigDecimal number = Decimals.parse(text);
        if (type.precision() == 0) {
            return number;
        }
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.HALF_UP);
        if (scaled.precision() > type.precision()) {
            throw new ArithmeticException("too many digits");
        }
        return scaled;
    }

    private static String unpadded(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }

    private static String hint(String text, ColumnType type, RuntimeException cause) {
        if (cause instanceof ColumnTimes.UnclearUnit) {
            return ": " + cause.getMessage();
        }
        if (type.kind() == Kind.TIME && OUTSIDE_A_DAY.matcher(text).matches()) {
            return ", which is within one day; declare the column as text to read such values";
        }
        return type.kind() == Kind.DECIMAL
                        && cause instanceof NumberFormatException
                        && ConnectValues.couldBeBase64(text)
                ? ". If Debezium wrote it in base64, read the input as Debezium's: with VALUE_FORMAT='DEBEZIUM'"
                        + " or a DebeziumTable"
                : "";
    }
}
