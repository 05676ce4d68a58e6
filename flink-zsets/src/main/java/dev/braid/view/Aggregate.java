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
 * A value {@code R} computed from a group's rows, which follows insertions and retractions. As in SQL, a selector may
 * give null, which leaves the row out, and every aggregate of no values but a count is null. Sums are exact, even of
 * doubles, so they do not depend on the order of changes.
 */
public final class Aggregate<T, R> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Accumulation<T, ?, R> accumulation;

    private Aggregate(Accumulation<T, ?, R> accumulation) {
        this.accumulation = accumulation;
    }

    /** An aggregate of your own. The order of calls must not matter, and opposite weights must cancel. */
    public interface Fold<T, A, R> extends Function {
        A empty();

        /** May change the accumulator and return it. A negative weight takes copies of the row back. */
        A add(A accumulator, T row, long weight) throws Exception;

        @Nullable
        R result(A accumulator) throws Exception;
    }

    /** An aggregate of your own that also works in session windows, two of which may turn out to be one. */
    public interface MergingFold<T, A, R> extends Fold<T, A, R> {
        /** Returns the accumulator of the rows of both. It may change either and return that. */
        A merge(A accumulator, A other) throws Exception;
    }

    /** The values of a group's aggregates. */
    public static final class Results {
        private final List<? extends Aggregate<?, ?>> aggregates;
        private final List<@Nullable Object> values;

        Results(List<? extends Aggregate<?, ?>> aggregates, List<@Nullable Object> values) {
            this.aggregates = aggregates;
            this.values = values;
        }

        /** By its place in the list of aggregates. */
        public @Nullable Object get(int index) {
            return values.get(index);
        }

        /** By the very object that is in that list. */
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

    public static <T> Aggregate<T, Long> count() {
        return new Aggregate<>(Sums.count());
    }

    /** The number of rows whose value is not null. */
    public static <T, V> Aggregate<T, Long> count(KeySelector<T, V> value) {
        return selected(value, false, Sums.count());
    }

    /** Of whole numbers. A sum that does not fit in a long at the end of a step stops the job. */
    public static <T, N extends Number> Aggregate<T, Long> sumLong(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofLongs());
    }

    /**
     * The sum of whole numbers, however large: a {@code Long} if it fits in one, and otherwise a {@code BigDecimal}. It
     * restores the state of {@link #sumLong}, so a job that an overflow has stopped can go on with it.
     */
    public static <T, N extends Number> Aggregate<T, Number> sumWhole(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofWholes());
    }

    /** The sum has the greatest scale among its values. */
    public static <T> Aggregate<T, BigDecimal> sumDecimal(KeySelector<T, BigDecimal> value) {
        return selected(value, false, Sums.ofDecimals());
    }

    public static <T, N extends Number> Aggregate<T, Double> sumDouble(KeySelector<T, N> value) {
        return selected(value, false, Sums.ofDoubles());
    }

    public static <T, N extends Number> Aggregate<T, Double> avg(KeySelector<T, N> value) {
        return selected(value, false, Sums.average());
    }

    /** Rounded half up to the scale. */
    public static <T> Aggregate<T, BigDecimal> avgDecimal(KeySelector<T, BigDecimal> value, int scale) {
        return selected(value, false, Sums.average(scale));
    }

    /** Of values that an {@link Order} can sort. If rows can be retracted, it keeps each distinct one. */
    public static <T, V> Aggregate<T, V> min(KeySelector<T, V> value, TypeInformation<V> type) {
        return first(Order.by(value), value, type);
    }

    public static <T, V> Aggregate<T, V> max(KeySelector<T, V> value, TypeInformation<V> type) {
        return first(Order.by(value).descending(), value, type);
    }

    /** The value of the first row that has one. */
    public static <T, V> Aggregate<T, V> first(Order<T> order, KeySelector<T, V> value, TypeInformation<V> type) {
        return new Aggregate<>(new Accumulations.First<>(order.ordering(), value, type, false));
    }

    /**
     * An aggregate of the distinct values, which must be ones that an {@link Order} can sort. As for rows, 1.0 is not
     * 1.00.
     */
    public static <T, V, R> Aggregate<T, R> distinct(KeySelector<T, V> value, Aggregate<V, R> ofValues) {
        return selected(value, true, ofValues.accumulation);
    }

    public static <T, A, R> Aggregate<T, R> fold(Fold<T, A, R> fold, TypeInformation<A> accumulatorType) {
        return new Aggregate<>(new Accumulations.Folded<>("fold", fold, accumulatorType));
    }

    /** This aggregate of only the rows that pass, as SQL's {@code FILTER (WHERE …)}. */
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
