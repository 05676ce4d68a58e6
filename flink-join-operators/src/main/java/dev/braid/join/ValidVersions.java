package dev.braid.join;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The versions of the current key's row, by the business time from which each is valid. A change's event time is when
 * it was published. A delete or an expiry ends every version published before it. Braid alone implements it.
 */
public interface ValidVersions<V> {
    /** Records the table's change that is being processed, unless the table's order makes it stale. */
    void apply(TableChange<V> change) throws Exception;

    /**
     * Of the versions published by the time of the current call, the one with the greatest "valid from" at or before a
     * business time. The later publication wins a tie. In a table's current rows, every version counts as published.
     *
     * @return null if the answer is unknown, because versions may have been lost before they were read
     */
    @Nullable
    Found<V> validAt(Instant businessTime) throws Exception;
}
