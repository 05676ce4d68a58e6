package dev.braid.join;

import dev.braid.common.Times;
import org.jspecify.annotations.Nullable;

/**
 * What a fact finds in a table: a row, or the reason why there is none.
 *
 * @param row null for a miss
 * @param time the row's event time, or {@link Times#START} if that is unknown
 * @param miss null if there is a row
 */
public record Found<V>(@Nullable V row, long time, @Nullable Miss miss) {
    /** A match. */
    public static <V> Found<V> row(V row, long time) {
        return new Found<>(row, time, null);
    }

    /** A miss. */
    public static <V> Found<V> none(Miss reason) {
        return new Found<>(null, Times.START, reason);
    }
}
