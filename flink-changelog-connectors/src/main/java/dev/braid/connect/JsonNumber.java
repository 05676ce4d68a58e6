package dev.braid.connect;

import dev.braid.connect.internal.JsonKeys;
import dev.braid.connect.spi.Names;
import dev.braid.engine.keys.KeyedAs;
import dev.braid.table.spi.Decimals;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** A JSON number as it was spelled, so that no digit is lost or added on the way through a job. */
@KeyedAs(JsonKeys.class)
public record JsonNumber(String text) {
    private static final Pattern SYNTAX = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

    public JsonNumber {
        if (!SYNTAX.matcher(text).matches()) {
            throw new IllegalArgumentException(text + " is not a JSON number");
        }
    }

    /**
     * The exact value.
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

    /** The same value in its shortest spelling without an exponent. One that is too big to spell out stays as it is. */
    public JsonNumber shortest() {
        if (text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
            return text.equals("-0") ? new JsonNumber("0") : this;
        }
        String shortest = shortest(text);
        return shortest.equals(text) ? this : new JsonNumber(shortest);
    }

    /** As {@link #shortest()}, for text in any spelling of a decimal. Other text stays as it is. */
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
