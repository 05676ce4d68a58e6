package dev.braid.connect;

import dev.braid.connect.internal.JsonKeys;
import dev.braid.connect.spi.Names;
import dev.braid.engine.keys.KeyedAs;
import dev.braid.table.spi.Decimals;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/**
 * A JSON number as it was spelled, so that no digit is lost or added on the way through a job. It is how a
 * {@link JsonRecord} holds numbers. {@code equals} compares the spelling, so {@code 1.0} differs from {@code 1}, but as
 * keys of Braid's joins and tables the two match.
 *
 * @param text the number in JSON's syntax, such as {@code -12.50} or {@code 1e9}
 */
@KeyedAs(JsonKeys.class)
public record JsonNumber(String text) {
    private static final Pattern SYNTAX = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

    /**
     * Creates a number from its spelling.
     *
     * @param text the number in JSON's syntax
     * @throws IllegalArgumentException if the text is not a JSON number, as {@code NaN} and {@code 007} are not
     */
    public JsonNumber {
        if (!SYNTAX.matcher(text).matches()) {
            throw new IllegalArgumentException(text + " is not a JSON number");
        }
    }

    /**
     * {@return the exact value, with the scale that it was written with}
     *
     * @throws InputException if it has more than 20,000 digits on either side of its point, as 1e99999999 has
     */
    public BigDecimal toBigDecimal() {
        try {
            return Decimals.parse(text);
        } catch (NumberFormatException e) {
            throw new InputException(Names.quoted(text) + " is too big: " + Decimals.LIMIT, e);
        }
    }

    /**
     * {@return the same value without an exponent or trailing zeros, such as {@code 1.5} for {@code 1.50}} A number
     * that is too big to spell out stays as it is.
     */
    public JsonNumber shortest() {
        if (text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            return text.equals("-0") ? new JsonNumber("0") : this;
        }
        String shortest = shortest(text);
        return shortest.equals(text) ? this : new JsonNumber(shortest);
    }

    /**
     * Spells a decimal without an exponent or trailing zeros, so that equal values have equal text.
     *
     * @param text a decimal in any spelling, such as {@code 001.50} or {@code 15e-1}
     * @return its shortest spelling, or the text itself if it is no decimal or is too big to spell out
     */
    public static String shortest(String text) {
        try {
            return Decimals.parse(text).stripTrailingZeros().toPlainString();
        } catch (NumberFormatException noNumber) {
            return text;
        }
    }

    @Override
    public String toString() {
        return text;
    }
}
