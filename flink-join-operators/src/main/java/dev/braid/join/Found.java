package dev.braid.join;

import dev.braid.common.Times;
import org.jspecify.annotations.Nullable;

/**
 * What a look-up in a table finds: a row, or the reason why there is none.
 *
 * @param row the row, or null if there is none
 * @param time the row's event time, or {@link Times#START} if that is unknown or there is no row
 * @param miss why there is no row, or null if there is one
 * @param <V> the table's rows
 */
public record Found<V>(@Nullable V row, long time, @Nullable Miss miss) {
    /**
     * Makes the outcome of a look-up that has found a row.
     *
     * @param row the row
     * @param time its event time, or {@link Times#START} if that is unknown
     * @param <V> the table's rows
     * @return an outcome without a miss
     */
    public static <V> Found<V> row(V row, long time) {
        return new Found<>(row, time, null);
    }

    /**
     * Makes the outcome of a look-up that has found no row.
     *
     * @param reason why there is none
     * @param <V> the table's rows
     * @return an outcome without a row
     */
    public static <V> Found<V> none(Miss reason) {
        return new Found<>(null, Times.START, reason);
    }
}
