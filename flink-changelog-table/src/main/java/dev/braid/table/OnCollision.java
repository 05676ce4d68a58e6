package dev.braid.table;

import dev.braid.table.internal.AnyRow;
import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * Chooses the row that a re-keyed table has under a key that several rows share. The other rows stay in state, and the
 * next takes over when the chosen one goes. Like every function of a table, it must be deterministic.
 *
 * <pre>{@code
 * ChangelogTable<String, Holder> byCard = holders.rekey(Holder::card, OnCollision.keepGreatest(Holder::since))
 *         .uid("by-card");
 * }</pre>
 *
 * @param <V> the type of the rows
 */
@FunctionalInterface
public interface OnCollision<V> extends Serializable {
    /**
     * Compares two rows that share a key. The rows are offered in a fixed order of their primary keys, so a change to a
     * shared key costs about one call for each row that shares it.
     *
     * @param other the row that is offered
     * @param kept the best of the rows that were offered before it
     * @return whether {@code other} is to be kept in place of {@code kept}
     * @throws Exception to fail the task, as from any Flink function
     */
    boolean prefers(V other, V kept) throws Exception;

    /**
     * Keeps any one of the rows that share a key. Which one depends on their primary keys alone. This is the cheapest
     * choice, since it reads only one row.
     *
     * @param <V> the type of the rows
     * @return the choice, to be passed to {@code ChangelogTable.rekey}
     */
    static <V> OnCollision<V> keepAny() {
        return new AnyRow<>();
    }

    /**
     * Keeps the row with the greatest value, such as the latest date, of those that share a key. Among rows with equal
     * values, their primary keys decide.
     *
     * @param <V> the type of the rows
     * @param <C> the type of the values
     * @param value gives a row's value. Null counts as the least
     * @return the choice, to be passed to {@code ChangelogTable.rekey}
     */
    static <V, C extends Comparable<? super C>> OnCollision<V> keepGreatest(KeySelector<V, C> value) {
        Objects.requireNonNull(value, "value");
        return (other, kept) -> {
            C offered = value.getKey(other);
            C held = value.getKey(kept);
            return offered != null && (held == null || offered.compareTo(held) > 0);
        };
    }
}
