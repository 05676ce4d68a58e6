package dev.braid.view;

import dev.braid.view.internal.Accumulation;
import dev.braid.view.internal.Accumulations;
import dev.braid.view.internal.Sums;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.List;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * A value that is computed from a group's rows, such as a sum, and that follows the rows which are added and taken
 * back. Give it to {@link ZGroups#aggregate} or {@link ZWindows#aggregate}.
 *
 * <pre>{@code
 * ZStream<Entry> balances = ledger.groupBy(Entry::account)
 *         .uid("balances")
 *         .aggregate(Aggregate.sumLong(Entry::cents), Entry::new, Types.POJO(Entry.class));
 * }</pre>
 *
 * <p>As in SQL, a selector may give null, which leaves the row out, and every aggregate of no values is null, except a
 * count. Sums are exact, even of doubles, so they do not depend on the order of changes.
 *
 * @param <T> the type of the rows
 * @param <R> the type of the computed value
 */
public final class Aggregate<T, R> implements Serializable {
    private static final long serialVersionUID = 1L;

    /** What the operators run to compute the value. */
    private final Accumulation<T, ?, R> accumulation;

    private Aggregate(Accumulation<T, ?, R> accumulation) {
        this.accumulation = accumulation;
    }

    /**
     * An aggregate of your own, for {@link Aggregate#fold}. The order in which rows are added must not matter, and
     * adding a row with opposite weights must cancel out.
     *
     * @param <T> the type of the rows
     * @param <A> the type of the accumulator, which is kept in state for each group
     * @param <R> the type of the computed value
     */
    public interface Fold<T, A, R> extends Function {
        /** {@return a new accumulator, for a group without rows} */
        A empty();

        /**
         * Adds copies of a row to an accumulator, or takes them back.
         *
         * @param accumulator the group's accumulator, which this method may change and return
         * @param row the row
         * @param weight the number of copies to add, or to take back if it is negative
         * @return the accumulator with the change
         * @throws Exception to fail the job
         */
        A add(A accumulator, T row, long weight) throws Exception;

        /**
         * Computes the aggregate's value from an accumulator.
         *
         * @param accumulator the group's accumulator
         * @return the value, or null if the group has none
         * @throws Exception to fail the job
         */
        @Nullable
        R result(A accumulator) throws Exception;
    }

    /**
     * An aggregate of your own that also works in session windows. A row between two sessions can make them one, and
     * their accumulators must then be merged.
     *
     * @param <T> the type of the rows
     * @param <A> the type of the accumulator, which is kept in state for each session
     * @param <R> the type of the computed value
     */
    public interface MergingFold<T, A, R> extends Fold<T, A, R> {
        /**
         * Combines the accumulators of two sessions. It may change either one and return that.
         *
         * @param accumulator one session's accumulator
         * @param other the other session's accumulator
         * @return the accumulator of the rows of both
         * @throws Exception to fail the job
         */
        A merge(A accumulator, A other) throws Exception;
    }

    /** The values that a list of aggregates has for one group or window. */
    public static final class Results {
        private final List<? extends Aggregate<?, ?>> aggregates;
        private final List<@Nullable Object> values;

        Results(List<? extends Aggregate<?, ?>> aggregates, List<@Nullable Object> values) {
            this.aggregates = aggregates;
            this.values = values;
        }

        /**
         * Returns an aggregate's value by its place in the list that was given to {@code aggregate}.
         *
         * @param index the place, counted from 0
         * @return the value, which is null for any aggregate of no values except a count
         * @throws IndexOutOfBoundsException if the list has no such place
         */
        public @Nullable Object get(int index) {
            return values.get(index);
        }

        /**
         * Returns an aggregate's value with its type. Hold the aggregate in a local variable, and use that both here
         * and in the list.
         *
         * @param <R> the type of the value
         * @param aggregate the very object that is in the list that was given to {@code aggregate}
         * @return the value, which is null for any aggregate of no values except a count
         * @throws IllegalArgumentException if that object is not in the list
         */
        @SuppressWarnings("unchecked") // The aggregate made the value.
        public <R> @Nullable R get(Aggregate<?, R> aggregate) {
            int index = aggregates.indexOf(aggregate);
            if (index < 0) {
                throw new IllegalArgumentException("This aggregate is not in the list that was given to aggregate()."
                        + " Hold it in a local variable and use that in both places, or ask by index");
            }
            return (R) values.get(index);
        }
    }

    /**
     * Counts a group's rows, as {@code COUNT(*)} does.
     *
     * @param <T> the type of the rows
     * @return the count, which is 0 for no rows
     */
    public static <T> Aggregate<T, Long> count() {
        return new Aggregate<>(Sums.count());
    }

    /**
     * Counts the rows whose value is not null, as {@code COUNT(column)} does.
     *
     * @param <T> the type of the rows
     * @param <V> the type of the values
     * @param value gives a row's value, or null to leave the row out
     * @return the count, which is 0 for no values
     */
    public static <T, V> Aggregate<T, Long> count(KeySelector<T, V> value) {
        return selected(value, false, Sums.count());
    }

    /**
     * Sums whole numbers. The job stops if a value is not of a whole-number type, or if the sum does not fit in a long
     * at the end of a step; {@link #sumWhole} has no such bound.
     *
     * @param <T> the type of the rows
     * @param <N> the type of the values
     * @param value gives a row's value, or null to leave the row out
     * @return the sum, which is null for no values
     */
    public static <T, N extends Number> Aggregate<T, Long> sumLong(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofLongs());
    }

    /**
     * Sums whole numbers, however large the sum gets. It restores the state of {@link #sumLong}, so a job that an
     * overflow has stopped can go on with it.
     *
     * @param <T> the type of the rows
     * @param <N> the type of the values
     * @param value gives a row's value, or null to leave the row out
     * @return the sum: a {@code Long} if it fits in one, otherwise a {@code BigDecimal}, and null for no values
     */
    public static <T, N extends Number> Aggregate<T, Number> sumWhole(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofWholes());
    }

    /**
     * Sums decimals exactly.
     *
     * @param <T> the type of the rows
     * @param value gives a row's value, or null to leave the row out
     * @return the sum, which has the greatest scale among its values, and is null for no values
     */
    public static <T> Aggregate<T, BigDecimal> sumDecimal(KeySelector<T, BigDecimal> value) {
        return selected(value, false, Sums.ofDecimals());
    }

    /**
     * Sums numbers exactly and rounds only the result, so a row that is taken back leaves no error behind.
     *
     * @param <T> the type of the rows
     * @param <N> the type of the values
     * @param value gives a row's value, or null to leave the row out
     * @return the sum as a double, which is null for no values
     */
    public static <T, N extends Number> Aggregate<T, Double> sumDouble(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofDoubles());
    }

    /**
     * Averages numbers, from their exact sum and their count.
     *
     * @param <T> the type of the rows
     * @param <N> the type of the values
     * @param value gives a row's value, or null to leave the row out
     * @return the mean as a double, which is null for no values
     */
    public static <T, N extends Number> Aggregate<T, Double> avg(KeySelector<T, N> value) {
        return selected(value, false, Sums.average());
    }

    /**
     * Averages decimals, and rounds the result half up.
     *
     * @param <T> the type of the rows
     * @param value gives a row's value, or null to leave the row out
     * @param scale the number of digits that the result has after the point
     * @return the mean, which is null for no values
     */
    public static <T> Aggregate<T, BigDecimal> avgDecimal(KeySelector<T, BigDecimal> value, int scale) {
        return selected(value, false, Sums.average(scale));
    }

    /**
     * Finds a group's least value. If rows can be taken back, it keeps each distinct value in state, since any of them
     * may become the least.
     *
     * @param <T> the type of the rows
     * @param <V> the type of the values
     * @param value gives a row's value, which must be one that an {@link Order} can sort, or null to leave the row out
     * @param type the type with which to store the values
     * @return the minimum, which is null for no values
     */
    public static <T, V> Aggregate<T, V> min(KeySelector<T, V> value, TypeInformation<V> type) {
        return first(Order.by(value), value, type);
    }

    /**
     * Finds a group's greatest value. If rows can be taken back, it keeps each distinct value in state, since any of
     * them may become the greatest.
     *
     * @param <T> the type of the rows
     * @param <V> the type of the values
     * @param value gives a row's value, which must be one that an {@link Order} can sort, or null to leave the row out
     * @param type the type with which to store the values
     * @return the maximum, which is null for no values
     */
    public static <T, V> Aggregate<T, V> max(KeySelector<T, V> value, TypeInformation<V> type) {
        return first(Order.by(value).descending(), value, type);
    }

    /**
     * Finds the value of the first row in an order, such as the status of a customer's latest order.
     *
     * @param <T> the type of the rows
     * @param <V> the type of the values
     * @param order sorts the group's rows
     * @param value gives a row's value, or null to leave the row out
     * @param type the type with which to store the values
     * @return the value of the first row that has one, which is null if none has
     */
    public static <T, V> Aggregate<T, V> first(Order<T> order, KeySelector<T, V> value, TypeInformation<V> type) {
        return new Aggregate<>(new Accumulations.First<>(order.ordering(), value, type, false));
    }

    /**
     * Aggregates a group's distinct values, as {@code COUNT(DISTINCT column)} does. It keeps each of them in state.
     * Decimals of different scales, such as 1.0 and 1.00, count as different.
     *
     * @param <T> the type of the rows
     * @param <V> the type of the values
     * @param <R> the type of the computed value
     * @param value gives a row's value, which must be one that an {@link Order} can sort, or null to leave the row out
     * @param ofValues what to compute from the distinct values, such as {@link #count()}
     * @return an aggregate that sees each value once
     */
    public static <T, V, R> Aggregate<T, R> distinct(KeySelector<T, V> value, Aggregate<V, R> ofValues) {
        return selected(value, true, ofValues.accumulation);
    }

    /**
     * Makes an aggregate of your own.
     *
     * @param <T> the type of the rows
     * @param <A> the type of the accumulator
     * @param <R> the type of the computed value
     * @param fold the computation, which for session windows must be a {@link MergingFold}
     * @param accumulatorType the type with which to store each group's accumulator
     * @return an aggregate that runs the fold
     */
    public static <T, A, R> Aggregate<T, R> fold(Fold<T, A, R> fold, TypeInformation<A> accumulatorType) {
        return new Aggregate<>(new Accumulations.Folded<>("fold", fold, accumulatorType));
    }

    /**
     * Limits this aggregate to the rows that pass a test, as SQL's {@code FILTER (WHERE …)} does.
     *
     * @param predicate must always give the same answer for the same row
     * @return a new aggregate, which leaves the other rows out
     */
    public Aggregate<T, R> filter(FilterFunction<T> predicate) {
        return selected(new Accumulations.Passing<>(predicate), false, accumulation);
    }

    Accumulation<T, ?, R> accumulation() {
        return accumulation;
    }

    private static <T, V, A, R> Aggregate<T, R> selected(
            KeySelector<T, V> value, boolean distinct, Accumulation<V, A, R> inner) {
        return new Aggregate<>(new Accumulations.Selected<>(value, distinct, inner));
    }
}
