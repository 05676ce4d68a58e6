package dev.braid.table;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Aggregates that take a row's old value back when it changes, moves to another group or is deleted. A group has a
 * result while it has a row. Rows for which a selector gives null are left out. Braid alone implements it.
 */
public interface GroupedTable<G, V> {
    UnnamedTable<G, Long> count();

    /**
     * The exact sum of {@code Long}s, {@code Integer}s, {@code Double}s or {@code BigDecimal}s. Overflow fails the job.
     */
    <N extends Number> UnnamedTable<G, N> sum(MapFunction<V, N> value);

    /** The least of numbers, strings, instants, durations, or local dates or times. */
    <C extends Comparable<? super C>> UnnamedTable<G, C> min(MapFunction<V, C> value);

    /** The greatest, of the same types as {@link #min}. */
    <C extends Comparable<? super C>> UnnamedTable<G, C> max(MapFunction<V, C> value);

    <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator);

    /** As {@link #aggregate(Aggregator)}, for an accumulator whose type Flink cannot infer. */
    <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator, TypeInformation<A> accumulatorType);
}
