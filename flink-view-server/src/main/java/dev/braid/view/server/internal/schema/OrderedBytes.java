package dev.braid.view.server.internal.schema;

import dev.braid.table.spi.SortKeys;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Values as bytes that sort as the values do. None is a prefix of another and none starts with 0xFF, so several in a
 * row sort as a tuple. This is part of the store's format.
 */
public final class OrderedBytes {
    private static final int NULL = 0;
    private static final int MINUS_INFINITY = 1;
    private static final int ZERO = 3;
    private static final int INFINITY = 5;
    private static final int NOT_A_NUMBER = 6;
    private static final int TEXT = 7;

    /** Parsing a number costs the square of its length. */
    private static final int LONGEST_NUMBER = 1000;

    private OrderedBytes() {}

    /** Greater than every tuple that starts with these values, and less than all later ones. */
    public static byte[] after(byte[] values) {
        return concat(values, new byte[] {(byte) 0xFF});
    }

    public static byte[] concat(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    static void writeNull(ByteArrayOutputStream out) {
        out.write(NULL);
    }

    /** JSON has no spelling for three doubles, so they travel as text. */
    static void writeNumber(String text, ByteArrayOutputStream out) {
        switch (text) {
            case "-Infinity" -> out.write(MINUS_INFINITY);
            case "Infinity" -> out.write(INFINITY);
            case "NaN" -> out.write(NOT_A_NUMBER);
            default -> {
                if (text.length() > LONGEST_NUMBER) {
                    throw new NumberFormatException("too many digits");
                }
                writeNumber(new BigDecimal(text), out);
            }
        }
    }

    /** The sign, the exponent, the digits and a zero; all but the sign inverted if it is negative. */
    static void writeNumber(BigDecimal number, ByteArrayOutputStream out) {
        out.write(ZERO + number.signum());
        if (number.signum() == 0) {
            return;
        }
        int invert = number.signum() < 0 ? 0xFF : 0;
        int exponent = Math.subtractExact(number.precision(), number.scale()) ^ Integer.MIN_VALUE;
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.write((exponent >>> shift) ^ invert);
        }
        String digits = number.unscaledValue().abs().toString();
        int end = digits.length();
        while (digits.charAt(end - 1) == '0') {
            end--;
        }
        for (int i = 0; i < end; i++) {
            out.write(digits.charAt(i) ^ invert);
        }
        out.write(invert);
    }

    /** In the order that views give text. */
    static void writeText(String text, ByteArrayOutputStream out) {
        out.write(TEXT);
        SortKeys.append(text, out);
    }
}
