package dev.braid.engine.keys;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A number of any class, as the value of the key's class that equals it. Zero has no sign, a decimal has no zeros at
 * the end of its fraction, and a binary fraction stands for the shortest decimal that rounds to it, so {@code 0.1f},
 * {@code 0.1} and the decimal 0.1 are one key.
 */
enum NumberPart implements KeyPart {
    BYTE(Byte.class),
    SHORT(Short.class),
    INTEGER(Integer.class),
    LONG(Long.class),
    FLOAT(Float.class),
    DOUBLE(Double.class),
    BIG_INTEGER(BigInteger.class),
    BIG_DECIMAL(BigDecimal.class),
    /** What Java infers for selectors of different classes: a long if one holds it, and otherwise a decimal. */
    ANY(Number.class);

    /** An integer keeps its exponent beyond so many zeros, so that 1e99999999 is never written out. */
    private static final int MOST_ZEROS = 20_000;

    private static final int FLOAT_DIGITS = 6;
    private static final int DOUBLE_DIGITS = 15;

    private final Class<?> type;

    NumberPart(Class<?> type) {
        this.type = type;
    }

    static @Nullable NumberPart of(Class<?> type) {
        return Arrays.stream(values())
                .filter(part -> part.type == type)
                .findAny()
                .orElse(null);
    }

    /** Whether equal values of the class itself can be written differently. */
    boolean hasSeveralForms() {
        return compareTo(LONG) > 0;
    }

    @Override
    public Object canonical(Object value) throws OutOfRange {
        if (value.getClass() == type && !hasSeveralForms()) {
            return value;
        } else if (this == DOUBLE && value instanceof Double number) {
            return number == 0 ? Double.valueOf(0) : number;
        } else if (this == FLOAT && value instanceof Float number) {
            return number == 0 ? Float.valueOf(0) : number;
        }
        if (!(value instanceof Number number)) {
            throw KeyCodec.wrongClass(value, type);
        }
        Object converted = convert(number);
        if (converted == null) {
            throw new OutOfRange(number, type);
        }
        return converted;
    }

    private @Nullable Object convert(Number number) {
        if (isIntegral(number) && (this == LONG || this == ANY)) {
            return number.longValue();
        } else if (number instanceof BigInteger integer && this == BIG_INTEGER) {
            return shared(integer);
        } else if (isBinary(number) && !Double.isFinite(number.doubleValue())) {
            return switch (this) {
                case FLOAT -> number.floatValue();
                case DOUBLE, ANY -> number.doubleValue();
                default -> null;
            };
        }
        BigDecimal value = decimalOf(number);
        boolean isLong = value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE;
        return switch (this) {
            case BYTE -> isLong ? ifEqual(value.byteValue(), value) : null;
            case SHORT -> isLong ? ifEqual(value.shortValue(), value) : null;
            case INTEGER -> isLong ? ifEqual(value.intValue(), value) : null;
            case LONG -> isLong ? value.longValue() : null;
            case FLOAT -> ifEqual(value.floatValue(), value);
            case DOUBLE -> ifEqual(value.doubleValue(), value);
            case BIG_INTEGER -> value.scale() == 0 ? value.unscaledValue() : null;
            case BIG_DECIMAL -> value;
            case ANY -> isLong ? (Object) value.longValue() : value;
        };
    }

    private static @Nullable Number ifEqual(Number candidate, BigDecimal value) {
        return Double.isFinite(candidate.doubleValue()) && decimalOf(candidate).compareTo(value) == 0
                ? candidate
                : null;
    }

    private static BigDecimal decimalOf(Number number) {
        if (isIntegral(number)) {
            return BigDecimal.valueOf(number.longValue());
        } else if (number instanceof BigDecimal decimal) {
            return trimmed(decimal);
        }
        return trimmed(isBinary(number) ? shortest(number) : new BigDecimal(number.toString()));
    }

    /** The digits of {@code Double.toString} differ between versions of Java, so they cannot decide a stored key. */
    private static BigDecimal shortest(Number binary) {
        double value = binary.doubleValue();
        BigDecimal exact = new BigDecimal(value);
        if (exact.scale() == 0 && Math.abs(value) <= Long.MAX_VALUE) {
            return exact;
        }
        boolean single = binary instanceof Float;
        for (int digits = single ? FLOAT_DIGITS : DOUBLE_DIGITS; ; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits));
            if ((single ? rounded.floatValue() : rounded.doubleValue()) == value) {
                return rounded;
            }
        }
    }

    private static BigDecimal trimmed(BigDecimal decimal) {
        BigDecimal value = decimal.stripTrailingZeros();
        if (value.scale() < 0 && value.scale() >= -MOST_ZEROS) {
            value = value.setScale(0);
        }
        return new BigDecimal(shared(value.unscaledValue()), value.scale());
    }

    /** Flink writes 0, 1 and 10 in a short form if they are Java's constants, which {@code valueOf} gives. */
    private static BigInteger shared(BigInteger integer) {
        return integer.bitLength() < Byte.SIZE ? BigInteger.valueOf(integer.longValue()) : integer;
    }

    private static boolean isIntegral(Number number) {
        return number instanceof Long || number instanceof Integer || number instanceof Short || number instanceof Byte;
    }

    private static boolean isBinary(Number number) {
        return number instanceof Double || number instanceof Float;
    }
}
