package dev.braid.join;

/** The row that a table has now for the current key, under the table's own retention. Braid alone implements it. */
public interface LatestRows<V> {
    /** Applies the table's change that is being processed, unless the table's order makes it stale. */
    void apply(TableChange<V> change) throws Exception;

    /** The key's row, or the reason why there is none. It counts as an access at the time of the current call. */
    Found<V> find() throws Exception;
}
