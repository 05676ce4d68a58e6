package dev.braid.cli.join;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.JsonNumber;
import java.util.Locale;
import java.util.regex.Pattern;

/** The value of {@code --keys}: which spellings of a key's part are one. Checkpoints hold what {@link #spell} gives. */
enum KeyComparison {
    /** JSON's numbers by value, and text as it is spelled. */
    VALUES,
    /** Text that spells a number counts as that number too. */
    NUMBERS,
    /** Everything as it is spelled. */
    TEXT;

    static final String FLAG = "--keys";

    private static final Pattern ZEROS_AT_THE_END = Pattern.compile("-?(?:0|[1-9]\\d*+)\\.\\d*0");

    /** The one spelling of a part, given its value in a row and the text of that. */
    String spell(Object value, String text) {
        if (this == TEXT) {
            return text;
        } else if (value instanceof JsonNumber number) {
            return number.shortest().text();
        }
        return this == NUMBERS && value instanceof String ? JsonNumber.shortest(text) : text;
    }

    /** Whether text that has no type, such as 1.50, would be one key as text and another as a number. */
    boolean leavesOpen(String untyped) {
        return this == VALUES
                && untyped.endsWith("0")
                && ZEROS_AT_THE_END.matcher(untyped).matches();
    }

    static String twoReadings(String untyped) {
        return JobStoppedException.quote(untyped) + " may be a number or text, and the two match different keys. Give "
                + FLAG + " numbers to compare it by value, or " + FLAG + " text to compare it as it is spelled";
    }

    /** In a run's stored settings. Those of a run from before the flag lack it, and that run compared text. */
    String stored() {
        return this == TEXT ? "" : toString();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
