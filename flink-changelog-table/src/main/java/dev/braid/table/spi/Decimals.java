package dev.braid.table.spi;

import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * The bound on decimals. Parsing, adding and printing one take time that grows faster than its digits, and the ten
 * characters {@code 1e99999999} stand for a hundred million of them.
 */
public final class Decimals {
    /** On each side of the point. It is more than PostgreSQL's greatest scale. */
    public static final int MOST_DIGITS = 20_000;

    /** The limit, as a clause for messages. */
    public static final String LIMIT = "a number may have " + MOST_DIGITS + " digits on each side of its point";

    /** Of both sides' digits, with room for signs, a point and an exponent. */
    private static final int LONGEST_TEXT = 2 * MOST_DIGITS + 16;

    /** A digit needs less than four bits. */
    private static final int MOST_BITS = 2 * MOST_DIGITS * 4;

    private Decimals() {}

    /** Whether the number, written without an exponent, is within the limit. */
    public static boolean fits(BigDecimal number) {
        return number.scale() <= MOST_DIGITS
                && number.unscaledValue().bitLength() <= MOST_BITS
                && (long) number.precision() - number.scale() <= MOST_DIGITS;
    }

    /**
     * As {@code new BigDecimal(text)}.
     *
     * @throws TooLong if the number is past the limit
     */
    public static BigDecimal parse(String text) {
        if (text.length() > LONGEST_TEXT) {
            throw new TooLong();
        }
        return checked(new BigDecimal(text));
    }

    /**
     * Returns the number.
     *
     * @throws TooLong if it is past the limit
     */
    public static BigDecimal checked(BigDecimal number) {
        if (!fits(number)) {
            throw new TooLong();
        }
        return number;
    }

    /** Whether another parser, given this text as a number, would have to read or write digits past the limit. */
    public static boolean isTooLong(String text) {
        try {
            parse(text.strip());
            return false;
        } catch (NumberFormatException e) {
            return e instanceof TooLong;
        }
    }

    /** For a message, in a time that does not depend on the number's size. */
    public static String describe(BigDecimal number) {
        BigInteger digits = number.unscaledValue();
        return digits.bitLength() <= MOST_BITS ? number.toString() : "a number of " + digits.bitLength() + " bits";
    }

    /** A number is past the limit, which is the message. */
    public static final class TooLong extends NumberFormatException {
        private static final long serialVersionUID = 1L;

        private TooLong() {
            super(LIMIT);
        }
    }
}
