package dev.braid.view.sql.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnTimes;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Converts values between types. Every result is in its type's one normal form, so that values which SQL calls equal
 * are stored as equal bytes: a decimal has its type's scale, and zero has no sign.
 */
public final class Values {

    private static final Pattern NUMBER = Pattern.compile("[+-]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][+-]?\\d{1,3})?");
    private static final Pattern NOT_FINITE = Pattern.compile("NaN|[+-]?Infinity");
    private static final int LONGEST_NUMBER = 1_000;
    private static final int MILLION = 1_000_000;

    private Values() {}

    /**
     * SQL's CAST. Numbers are rounded half away from zero.
     *
     * @throws InputException if the value does not fit
     */
    public static Object cast(Object value, ColumnType to) {
        try {
            if (to.kind() == Kind.VARCHAR) {
                return text(value);
            }
            if (value instanceof String text) {
                return parse(text, to);
            }
            if (value instanceof Number number) {
                return castNumber(number, to);
            }
            return value instanceof Boolean truth ? number(truth ? 1 : 0, to) : other(value, to);
        } catch (DateTimeException | IllegalArgumentException e) {
            throw cannotBe(value, to);
        }
    }

    /** A whole number in an integer type. */
    public static Object narrow(long value, ColumnType to) {
        if (to.kind() == Kind.BIGINT) {
            return value;
        } else if (to.kind() == Kind.INTEGER && value == (int) value) {
            return (int) value;
        } else if (to.kind() == Kind.SMALLINT && value == (short) value) {
            return (short) value;
        } else if (to.kind() == Kind.TINYINT && value == (byte) value) {
            return (byte) value;
        }
        throw overflow(value, to);
    }

    public static BigDecimal decimal(Number value) {
        if (value instanceof BigDecimal exact) {
            return exact;
        }
        return isFloating(value) ? new BigDecimal(value.toString()) : BigDecimal.valueOf(value.longValue());
    }

    public static InputException overflow(Object value, ColumnType type) {
        return new InputException("overflow: " + text(value) + " is out of the range of " + type);
    }

    /** Whether the failure is that of a cast of a number to a type that cannot hold it. */
    public static boolean isCastOutOfRange(Throwable failure) {
        return ExceptionUtils.findThrowable(failure, CastOutOfRange.class).isPresent();
    }

    private static Object castNumber(Number value, ColumnType to) {
        try {
            return number(value, to);
        } catch (InputException e) {
            throw new InputException(String.valueOf(e.getMessage()), new CastOutOfRange(e.getMessage()));
        }
    }

    private static final class CastOutOfRange extends ArithmeticException {
        private static final long serialVersionUID = 1L;

        CastOutOfRange(@Nullable String message) {
            super(message);
        }
    }

    private static boolean isFloating(Number value) {
        return value instanceof Double || value instanceof Float;
    }

    private static Object number(Number value, ColumnType to) {
        return switch (to.kind()) {
            case BOOLEAN -> value.doubleValue() != 0;
            case TINYINT, SMALLINT, INTEGER, BIGINT -> narrow(whole(value, to), to);
            case REAL, DOUBLE -> {
                double rounded = to.kind() == Kind.REAL ? value.floatValue() : value.doubleValue();
                if (Double.isInfinite(rounded) && !(isFloating(value) && Double.isInfinite(value.doubleValue()))) {
                    throw overflow(value, to);
                }
                // Adding zero turns -0.0 into 0.0.
                if (to.kind() == Kind.REAL) {
                    yield (float) rounded + 0f;
                }
                yield rounded + 0d;
            }
            case DECIMAL -> {
                BigDecimal scaled = decimal(value).setScale(to.scale(), RoundingMode.HALF_UP);
                if (scaled.precision() > to.precision()) {
                    throw overflow(value, to);
                }
                yield scaled;
            }
            case DATE -> LocalDate.ofEpochDay(whole(value, to));
            case TIME -> LocalTime.ofNanoOfDay(whole(value, to) * MILLION);
            case TIMESTAMP -> Instant.ofEpochMilli(whole(value, to));
            case VARCHAR, BYTES, ARRAY, MAP, STRUCT -> throw cannotBe(value, to);
        };
    }

    private static long whole(Number value, ColumnType to) {
        if (!isFloating(value) && !(value instanceof BigDecimal)) {
            return value.longValue();
        }
        try {
            return decimal(value).setScale(0, RoundingMode.HALF_UP).longValueExact();
        } catch (ArithmeticException e) {
            throw overflow(value, to);
        }
    }

    private static Object parse(String spelled, ColumnType to) {
        return switch (to.kind()) {
            case BYTES -> spelled.getBytes(UTF_8);
            case BOOLEAN, DATE, TIME, TIMESTAMP -> {
                try {
                    Object value = ColumnBinder.read("", spelled, ColumnType.of(to.kind()), TimeReader.UNSTATED);
                    if (value != null) {
                        yield value;
                    }
                } catch (InputException e) {
                    throw new InputException(
                            String.valueOf(cannotBe(spelled, to).getMessage()), e);
                }
                throw cannotBe(spelled, to);
            }
            default -> number(parseNumber(spelled, to), to);
        };
    }

    /** A BigDecimal with every digit that is spelled, or a Double that is not finite. */
    private static Number parseNumber(String spelled, ColumnType to) {
        String text = spelled.strip();
        if (text.length() <= LONGEST_NUMBER && NUMBER.matcher(text).matches()) {
            return new BigDecimal(text);
        }
        if (NOT_FINITE.matcher(text).matches()) {
            return Double.valueOf(text);
        }
        throw cannotBe(spelled, to);
    }

    private static Object other(Object value, ColumnType to) {
        Object source = value instanceof LocalDate date ? ColumnTimes.startOf(date) : value;
        if (source instanceof Instant time) {
            return switch (to.kind()) {
                case TIMESTAMP -> time;
                case DATE -> ColumnTimes.dayOf(time);
                case TIME -> LocalTime.ofInstant(time, ZoneOffset.UTC);
                default -> number(time.toEpochMilli(), to);
            };
        }
        if ((source instanceof LocalTime && to.kind() == Kind.TIME)
                || (source instanceof byte[] && to.kind() == Kind.BYTES)) {
            return source;
        }
        throw cannotBe(value, to);
    }

    private static String text(Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        } else if (value instanceof Temporal time) {
            return ColumnTimes.text(
                            time instanceof Instant point ? LocalDateTime.ofInstant(point, ZoneOffset.UTC) : time)
                    .replace('T', ' ');
        }
        return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    }

    private static InputException cannotBe(Object value, ColumnType to) {
        return new InputException(Names.quoted(text(value)) + " is not a valid " + to);
    }
}
