package dev.braid.join;

import java.util.OptionalLong;

/**
 * The history of the current key's row. A version is kept for as long as a time after the output watermark can see it.
 * Braid alone implements it.
 */
public interface VersionedRows<V> {
    /** Records the key's row from this time on. Of equal times the later call wins. */
    void put(V row, long time) throws Exception;

    /** Records that the key has no row from this time on. */
    void delete(long time) throws Exception;

    /** Records the table's change that is being processed, unless the table's order makes it stale. */
    void apply(TableChange<V> change) throws Exception;

    /** The newest version at or before the time, or the reason why there is none. */
    Found<V> asOf(long time) throws Exception;

    /**
     * The time of the key's oldest version, if that is after the given time and earlier ones may have been lost before
     * they were read, as to a topic's compaction. The row of the given time is then unknown.
     */
    OptionalLong unknownUntil(long time) throws Exception;
}
