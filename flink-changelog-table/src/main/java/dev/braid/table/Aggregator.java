package dev.braid.table;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of your own over the rows of a group, for {@link GroupedTable#aggregate(Aggregator)}. Unlike Flink's
 * {@code AggregateFunction} it must also take a row back, because a table's rows change. The order of the calls must
 * not matter, and {@link #retract} must undo {@link #add}.
 *
 * <pre>{@code
 * public static class LargeOrders implements Aggregator<Order, Long, Long> {
 *
 *     public Long create() {
 *         return 0L;
 *     }
 *
 *     public Long add(Long count, Order order) {
 *         return order.cents() >= 10_000 ? count + 1 : count;
 *     }
 *
 *     public Long retract(Long count, Order order) {
 *         return order.cents() >= 10_000 ? count - 1 : count;
 *     }
 *
 *     public Long result(Long count) {
 *         return count;
 *     }
 * }
 * }</pre>
 *
 * @param <V> the type of the rows
 * @param <A> the type of the accumulator, which is kept in state for each group
 * @param <R> the type of the result
 */
public interface Aggregator<V, A, R> extends Function {
    /** {@return a new accumulator for a group that has no rows yet} */
    A create();

    /**
     * Adds a row that has come into the group, or the new version of one that has changed.
     *
     * @param accumulator the group's accumulator, which may be changed in place
     * @param row the row to add
     * @return the accumulator with the row
     */
    A add(A accumulator, V row);

    /**
     * Takes back a row that was added earlier, because it has changed, left the group or been deleted. It is not called
     * for a group's last row, whose accumulator is simply dropped.
     *
     * @param accumulator the group's accumulator, which may be changed in place
     * @param row the row as it was added
     * @return the accumulator without the row
     */
    A retract(A accumulator, V row);

    /**
     * Computes a group's result after a change to it.
     *
     * @param accumulator the group's accumulator
     * @return the result, or null if the group is to have no row in the resulting table
     */
    @Nullable
    R result(A accumulator);
}
