package dev.braid.view;

import dev.braid.view.internal.Ordering;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * An order of rows, as SQL's {@code ORDER BY} states one, for {@link ZGroups#top} and {@link Aggregate#first}. An
 * instance is immutable.
 *
 * <pre>{@code
 * Order<Entry> largestFirst = Order.by(Entry::cents).descending().then(Order.by(Entry::account));
 * ZStream<Entry> largest = ledger.groupAll().uid("largest").top(2, largestFirst);
 * }</pre>
 *
 * <p>It can sort by numbers, strings, booleans, byte arrays, instants, durations, local dates and times, and by rows,
 * tuples or lists of those. By default a null is less than every value.
 *
 * @param <T> the type of the rows
 */
public final class Order<T> {
    private final List<Ordering.Term<T>> terms;

    /** Whether the place of the last term's nulls was stated, so that a change of direction leaves it. */
    private final boolean nullsStated;

    private Order(List<Ordering.Term<T>> terms, boolean nullsStated) {
        this.terms = List.copyOf(terms);
        this.nullsStated = nullsStated;
    }

    /**
     * Sorts rows by a value, ascending, with nulls first.
     *
     * @param <T> the type of the rows
     * @param value gives the value to sort a row by, which may be null
     * @return the order by that one value
     */
    public static <T> Order<T> by(KeySelector<T, ?> value) {
        return new Order<>(List.of(new Ordering.Term<>(value, false, true)), false);
    }

    /**
     * Sorts by the value that was named last in descending order. Its nulls then come last, unless {@link #nullsFirst}
     * has been called.
     *
     * @return a new order
     */
    public Order<T> descending() {
        return withLast(true, nullsStated && last().nullsFirst(), nullsStated);
    }

    /**
     * Puts rows first whose last-named value is null, in either direction. This is the default when ascending.
     *
     * @return a new order
     */
    public Order<T> nullsFirst() {
        return withLast(last().descending(), true, true);
    }

    /**
     * Puts rows last whose last-named value is null, in either direction. This is the default when descending.
     *
     * @return a new order
     */
    public Order<T> nullsLast() {
        return withLast(last().descending(), false, true);
    }

    /**
     * Settles the ties of this order by another.
     *
     * @param next sorts the rows that this order finds equal
     * @return a new order, by this one's values and then by those of {@code next}
     */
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
