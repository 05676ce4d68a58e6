package dev.braid.view.sql.internal.code;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.scalar.Conversions;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Set;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * What generated code calls in place of Calcite's own functions, which wrap on overflow or round decimals to sixteen
 * digits. Values are in Calcite's internal form, where dates and times are counts. Each function first takes a constant
 * that was chosen when it was planned.
 */
public final class Functions {
    private static final int NANOS_IN_MILLI = 1_000_000;

    private Functions() {}

    enum Operation {
        ADD,
        SUBTRACT,
        MULTIPLY,
        DIVIDE,
        REMAINDER
    }

    record Arithmetic(Operation operation, ColumnType type) implements Serializable {}

    record Cast(ColumnType from, ColumnType to) implements Serializable {}

    public static @Nullable Object internal(@Nullable Object value) {
        if (value instanceof Instant time) {
            return time.toEpochMilli();
        } else if (value instanceof LocalDate date) {
            return Math.toIntExact(date.toEpochDay());
        } else if (value instanceof LocalTime time) {
            return (int) (time.toNanoOfDay() / NANOS_IN_MILLI);
        }
        return value instanceof byte[] bytes ? new ByteString(bytes) : value;
    }

    /** A value as rows hold it. Calcite's precision for a decimal result is a guess, so it is not enforced. */
    static @Nullable Object external(@Nullable Object value, ColumnType type) {
        if (value == null) {
            return null;
        }
        return switch (type.kind()) {
            case BOOLEAN, VARCHAR, ARRAY, MAP, STRUCT -> value;
            case DECIMAL -> Values.decimal((Number) value).setScale(type.scale(), RoundingMode.HALF_UP);
            case BYTES -> value instanceof ByteString bytes ? bytes.getBytes() : value;
            default -> Values.cast(value, type);
        };
    }

    public static @Nullable Object cast(Object how, @Nullable Object value) {
        return internal(exactCast(how, value));
    }

    /** The result as rows hold it. */
    public static @Nullable Object exactCast(Object how, @Nullable Object value) {
        Cast cast = (Cast) how;
        return Conversions.cast(external(value, cast.from), cast.from, cast.to);
    }

    public static @Nullable Object arithmetic(Object how, @Nullable Object left, @Nullable Object right) {
        if (!(left instanceof Number a) || !(right instanceof Number b)) {
            return null;
        }
        Operation operation = ((Arithmetic) how).operation;
        ColumnType type = ((Arithmetic) how).type;
        if ((operation == Operation.DIVIDE || operation == Operation.REMAINDER) && b.doubleValue() == 0) {
            throw new InputException("division by zero");
        }
        if (type.kind() == Kind.DOUBLE || type.kind() == Kind.REAL) {
            return floating(operation, a.doubleValue(), b.doubleValue(), type);
        }
        if (type.kind() != Kind.DECIMAL && !(a instanceof BigDecimal) && !(b instanceof BigDecimal)) {
            try {
                return Values.narrow(whole(operation, a.longValue(), b.longValue()), type);
            } catch (ArithmeticException e) {
                throw Values.overflow(exact(operation, Values.decimal(a), Values.decimal(b), 0), type);
            }
        }
        BigDecimal result = exact(operation, Values.decimal(a), Values.decimal(b), type.scale());
        return Values.cast(
                result,
                type.kind() == Kind.DECIMAL
                        ? new ColumnType(Kind.DECIMAL, ColumnType.MAX_PRECISION, type.scale())
                        : type);
    }

    private static long whole(Operation operation, long a, long b) {
        return switch (operation) {
            case ADD -> Math.addExact(a, b);
            case SUBTRACT -> Math.subtractExact(a, b);
            case MULTIPLY -> Math.multiplyExact(a, b);
            case DIVIDE -> b == -1 ? Math.negateExact(a) : a / b;
            case REMAINDER -> a % b;
        };
    }

    private static BigDecimal exact(Operation operation, BigDecimal a, BigDecimal b, int scale) {
        return switch (operation) {
            case ADD -> a.add(b);
            case SUBTRACT -> a.subtract(b);
            case MULTIPLY -> a.multiply(b);
            case DIVIDE -> a.divide(b, scale, RoundingMode.HALF_UP);
            case REMAINDER -> a.remainder(b);
        };
    }

    private static Object floating(Operation operation, double a, double b, ColumnType type) {
        double result = switch (operation) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            case DIVIDE -> a / b;
            case REMAINDER -> a % b;
        };
        if (Double.isInfinite(result) && Double.isFinite(a) && Double.isFinite(b)) {
            throw Values.overflow("the result", type);
        }
        return Values.cast(result, type);
    }

    public static @Nullable Object abs(Object subtraction, @Nullable Object value) {
        return value instanceof Number number && number.doubleValue() < 0 ? arithmetic(subtraction, 0, value) : value;
    }

    public static @Nullable Object in(Object set, @Nullable Object value) {
        return value == null ? null : ((Set<?>) set).contains(value);
    }

    public static @Nullable Object single(Object unused, @Nullable Object rows, @Nullable Object value) {
        if (rows instanceof Long count && count > 1) {
            throw new InputException("a subquery that is used as a value gave " + count + " rows");
        }
        return value;
    }

    /** The start of the tumbling window that holds a time. */
    public static @Nullable Object tumble(Object unused, @Nullable Object time, @Nullable Object size) {
        if (time instanceof Long millis && size instanceof Number length) {
            return millis - Math.floorMod(millis, length.longValue());
        }
        return null;
    }
}
