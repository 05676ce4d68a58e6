package dev.braid.join;

import org.jspecify.annotations.Nullable;

/**
 * A change to the current key's row, as a {@link KeyedJoinFunction} gets it from a table. It may be a repeat, or older
 * than the stored row, so pass it to {@link VersionedRows#apply} or {@link LatestRows#apply}, which know the table's
 * order. Braid alone implements it.
 *
 * @param <V> the table's rows
 */
public interface TableChange<V> {
    /** {@return the new row, or null if the row is removed} */
    @Nullable
    V row();
}
