package dev.braid.connect;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** A JSON number as it was spelled, so that no digit is lost or added on the way through a job. */
public record JsonNumber(String text) {
    private static final Pattern SYNTAX = Pattern.compile("-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

    public JsonNumber {
        if (!SYNTAX.matcher(text).matches()) {
            throw new IllegalArgumentException(text + " is not a JSON number");
        }
    }

    public BigDecimal toBigDecimal() {
        return new BigDecimal(text);
    }

    @Override
    public String toString() {
        return text;
    }
}
