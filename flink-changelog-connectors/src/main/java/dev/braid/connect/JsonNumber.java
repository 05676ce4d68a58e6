package dev.braid.connect;

import dev.braid.connect.internal.JsonKeys;
import dev.braid.connect.internal.Names;
import dev.braid.table.internal.Decimals;
import dev.braid.ttl.internal.keys.KeyedAs;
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

    @Override
    public String toString() {
        return text;
    }
}
