package dev.braid.table;

import dev.braid.table.internal.AnyRow;
import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * Which row a re-keyed table has under a key that several rows share. The others stay in state, and the next takes over
 * when that row goes. Like every function of a table, it must be deterministic.
 *
 * <pre>{@code
 * customers.rekey(Customer::card, OnCollision.keepGreatest(Customer::since)).uid("by-card");
 * }</pre>
 */
@FunctionalInterface
public interface OnCollision<V> extends Serializable {
    /**
     * Whether {@code other} is to be kept in place of {@code kept}. Rows are offered in a fixed order of their primary
     * keys, so a change to a shared key costs one call for each row that shares it.
     */
    boolean prefers(V other, V kept) throws Exception;

    /** Keeps one of the rows. Which one depends on their primary keys alone, and costs nothing to find. */
    static <V> OnCollision<V> keepAny() {
        return new AnyRow<>();
    }

    /** Keeps the row with the greatest value, such as a date. Null is the least. Of equals it keeps any. */
    static <V, C extends Comparable<? super C>> OnCollision<V> keepGreatest(KeySelector<V, C> value) {
        Objects.requireNonNull(value, "value");
        return (other, kept) -> {
            C offered = value.getKey(other);
            C held = value.getKey(kept);
            return offered != null && (held == null || offered.compareTo(held) > 0);
        };
    }
}
