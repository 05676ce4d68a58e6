package dev.braid.join;

import org.jspecify.annotations.Nullable;

/**
 * A change to the current key's row, as a {@link KeyedJoinFunction} gets it from a table. It may be a repeat or stale:
 * {@link VersionedRows#apply} and {@link LatestRows#apply} know the table's order. Braid alone implements it.
 */
public interface TableChange<V> {
    /** The new row, or null if the row is removed. */
    @Nullable
    V row();
}
