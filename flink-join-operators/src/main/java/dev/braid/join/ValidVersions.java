package dev.braid.join;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The versions of the current key's row, by the business time from which each is valid. A change's event time is when
 * it was published. A delete or an expiry ends every version published before it. A {@link KeyedJoinFunction} gets it
 * from {@link JoinRuntime#validVersionsOf}. Braid alone implements it.
 *
 * @param <V> the table's rows
 */
public interface ValidVersions<V> {
    /**
     * Applies the table's change that is being processed, unless the table is ordered by versions and has had a greater
     * one.
     *
     * @param change the change that {@code processElement2} was given
     * @throws Exception if the state cannot be read or written
     */
    void apply(TableChange<V> change) throws Exception;

    /**
     * Finds the version that is valid at a business time. Of the versions published by the time of the current row,
     * that is the one with the greatest "valid from" at or before the business time, and the later publication wins a
     * tie. Under {@link CoProcessTableJoin#ofLatest}, every version that has arrived counts as published.
     *
     * @param businessTime the time to ask for, such as a booking date
     * @return the version or the reason why there is none; or null if the answer is unknown, because versions may have
     *     been lost before they were read
     * @throws Exception if the state cannot be read or written
     */
    @Nullable
    Found<V> validAt(Instant businessTime) throws Exception;
}
