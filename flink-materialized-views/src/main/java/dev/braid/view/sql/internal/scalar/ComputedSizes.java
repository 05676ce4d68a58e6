package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.Json;
import dev.braid.view.sql.SqlRow;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The bounds on a computed value, so that a short argument cannot ask for any amount of heap. */
public final class ComputedSizes {
    /** About what a value takes beside its characters, in those. So a million values are as much as a row holds. */
    private static final int OF_VALUE = 16;

    private ComputedSizes() {}

    public static void requireShort(double length) {
        if (length > Json.LONGEST_ROW) {
            throw new InputException("a computed text may have " + Json.LONGEST_ROW + " characters");
        }
    }

    static void requireFew(double elements) {
        if (elements > Json.MOST_VALUES) {
            throw new InputException("a computed array or map may have " + Json.MOST_VALUES + " elements");
        }
    }

    /** Adds the size of a value to that of others, in characters, and stops as soon as that is too much. */
    public static long add(long others, @Nullable Object value) {
        long size = others + OF_VALUE;
        if (value instanceof String text) {
            size += text.length();
        } else if (value instanceof byte[] bytes) {
            size += bytes.length;
        } else if (value instanceof SqlRow struct) {
            size = addAll(size, struct.values());
        } else if (value instanceof List<?> elements) {
            size = addAll(size, elements);
        } else if (value instanceof Map<?, ?> map) {
            size = addAll(addAll(size, map.keySet()), map.values());
        }
        if (size > Json.LONGEST_ROW) {
            throw new InputException("the result of a lambda may have " + Json.LONGEST_ROW + " characters, counting "
                    + OF_VALUE + " more for each value in it");
        }
        return size;
    }

    private static long addAll(long others, Collection<?> values) {
        long size = others;
        for (Object value : values) {
            size = add(size, value);
        }
        return size;
    }
}
