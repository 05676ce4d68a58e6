package dev.braid.table;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate of rows {@code V}, through an accumulator {@code A}, to a result {@code R}. The order of calls must not
 * matter, and {@link #retract} must undo {@link #add}. Both may change the accumulator and return it.
 */
public interface Aggregator<V, A, R> extends Function {
    /** The accumulator of no rows. */
    A create();

    A add(A accumulator, V row);

    /** Takes back a row that was added. */
    A retract(A accumulator, V row);

    /** Returns null if the group is to have no result. */
    @Nullable
    R result(A accumulator);
}
