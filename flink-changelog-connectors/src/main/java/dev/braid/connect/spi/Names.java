package dev.braid.connect.spi;

import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Matches the name that a user typed to the names that an input has, and quotes input for messages. */
public final class Names {
    private static final int LONGEST_QUOTE = 80;

    private Names() {}

    /** The name itself if present, or else the only one that differs from it in letter case alone. */
    public static @Nullable String find(Collection<String> names, String wanted) {
        if (names.contains(wanted)) {
            return wanted;
        }
        String found = null;
        for (String name : names) {
            if (name.equalsIgnoreCase(wanted)) {
                if (found != null) {
                    return null;
                }
                found = name;
            }
        }
        return found;
    }

    /** The form in which {@code flightId}, {@code flight_id} and {@code Flight ID} are one name. */
    public static String loose(String name) {
        return name.replaceAll("[\\s_-]", "").toLowerCase(Locale.ROOT);
    }

    public static String quoted(String value) {
        return '"' + (value.length() > LONGEST_QUOTE ? value.substring(0, LONGEST_QUOTE) + "..." : value) + '"';
    }
}
