package dev.braid.join;

import dev.braid.common.Times;
import java.util.OptionalLong;

/**
 * The history of the current key's row, which can be read as of an event time. A version is kept for as long as a time
 * after the output watermark can see it. A {@link KeyedJoinFunction} gets it from {@link JoinInput#versions()} for a
 * stream, or from {@link JoinRuntime#versionsOf} for a table. Braid alone implements it.
 *
 * @param <V> the rows
 */
public interface VersionedRows<V> {
    /**
     * Records the key's row from a time on. Of equal times the later call wins.
     *
     * @param row the new version
     * @param time the time from which it holds, in epoch milliseconds
     * @throws Exception if the state cannot be read or written
     * @throws IllegalStateException if the time is {@link Times#START} or {@link Times#END}
     */
    void put(V row, long time) throws Exception;

    /**
     * Records that the key has no row from a time on.
     *
     * @param time the time from which it has none, in epoch milliseconds
     * @throws Exception if the state cannot be read or written
     */
    void delete(long time) throws Exception;

    /**
     * Applies the table's change that is being processed, unless the table is ordered by versions and has had a greater
     * one.
     *
     * @param change the change that {@code processElement2} was given
     * @throws Exception if the state cannot be read or written
     */
    void apply(TableChange<V> change) throws Exception;

    /**
     * Finds the key's newest version at or before a time.
     *
     * @param time the time to ask for, in epoch milliseconds
     * @return the version, or the reason why there is none
     * @throws Exception if the state cannot be read or written
     */
    Found<V> asOf(long time) throws Exception;

    /**
     * Says whether the key's row at a time is unknown, because versions may have been lost before they were read, as to
     * a topic's compaction.
     *
     * @param time the time to ask for, in epoch milliseconds
     * @return the time of the key's oldest version, if that is later and earlier ones may have been lost; otherwise
     *     empty
     * @throws Exception if the state cannot be read or written
     */
    OptionalLong unknownUntil(long time) throws Exception;
}
