package dev.braid.view;

import dev.braid.view.internal.Ordering;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * An order of rows by selected values: numbers, strings, booleans, byte arrays, instants, durations, local dates and
 * times, and rows, tuples or lists of those. Unless told otherwise, a null is less than every value.
 */
public final class Order<T> {
    private final List<Ordering.Term<T>> terms;

    /** Whether the place of the last term's nulls was stated, so that a change of direction leaves it. */
    private final boolean nullsStated;

    private Order(List<Ordering.Term<T>> terms, boolean nullsStated) {
        this.terms = List.copyOf(terms);
        this.nullsStated = nullsStated;
    }

    /** Ascending. */
    public static <T> Order<T> by(KeySelector<T, ?> value) {
        return new Order<>(List.of(new Ordering.Term<>(value, false, true)), false);
    }

    /** Like the two calls below, it applies to the value that was named last. */
    public Order<T> descending() {
        return withLast(true, nullsStated && last().nullsFirst(), nullsStated);
    }

    public Order<T> nullsFirst() {
        return withLast(last().descending(), true, true);
    }

    public Order<T> nullsLast() {
        return withLast(last().descending(), false, true);
    }

    /** Settles this order's ties by another. */
    public Order<T> then(Order<T> next) {
        List<Ordering.Term<T>> both = new ArrayList<>(terms);
        both.addAll(next.terms);
        return new Order<>(both, next.nullsStated);
    }

    Ordering<T> ordering() {
        return new Ordering<>(terms);
    }

    private Ordering.Term<T> last() {
        return terms.get(terms.size() - 1);
    }

    private Order<T> withLast(boolean descending, boolean nullsFirst, boolean stated) {
        List<Ordering.Term<T>> changed = new ArrayList<>(terms);
        changed.set(terms.size() - 1, new Ordering.Term<>(last().value(), descending, nullsFirst));
        return new Order<>(changed, stated);
    }
}
