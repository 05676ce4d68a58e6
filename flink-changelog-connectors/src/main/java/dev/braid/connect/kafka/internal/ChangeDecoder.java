package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.RecordDecoder;

/** A decoder of a table's changes, which carry some of what only the reader knows of their records. */
public interface ChangeDecoder<T> extends RecordDecoder<T> {
    /**
     * A change of the record that was decoded last, as it is to be emitted.
     *
     * @param time its own time or, if that is too far ahead of the clock, the one that it gets instead
     * @param order never falls within a partition, and follows the records' timestamps across partitions
     * @param afterGap whether compaction may have removed earlier records of its key before the job first started
     */
    T placed(T change, long time, long order, boolean afterGap);
}
