package dev.braid.join;

/**
 * The row that a table has now for the current key, kept under the table's own retention. A {@link KeyedJoinFunction}
 * gets it from {@link JoinRuntime#latestRowsOf}. Braid alone implements it.
 *
 * @param <V> the table's rows
 */
public interface LatestRows<V> {
    /**
     * Applies the table's change that is being processed, unless the table is ordered by versions and has had a greater
     * one.
     *
     * @param change the change that {@code processElement2} was given
     * @throws Exception if the state cannot be read or written
     */
    void apply(TableChange<V> change) throws Exception;

    /**
     * Looks up the current key's row. This counts as an access, for a retention since the last one.
     *
     * @return the row, or the reason why there is none
     * @throws Exception if the state cannot be read or written
     */
    Found<V> find() throws Exception;
}
