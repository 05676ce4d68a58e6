package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.RecordDecoder;
import dev.braid.connect.kafka.UpsertDecoder;
import dev.braid.table.Change;
import org.jspecify.annotations.Nullable;

/** Adds to a table's changes some of what only the reader knows of their records. A decoder may be one. */
public interface ChangePlacer<T> {
    /**
     * A change of the record that was decoded last, as it is to be emitted.
     *
     * @param time its own time or, if that is too far ahead of the clock, the one that it gets instead
     * @param order never falls within a partition, and follows the records' timestamps across partitions
     * @param afterGap whether compaction may have removed earlier records of its key before the job first started
     */
    T placed(T change, long time, long order, boolean afterGap);

    /** Null unless the decoder's rows are a table's changes. */
    @SuppressWarnings("unchecked") // Both kinds of decoder place the rows that they decode.
    static <T> @Nullable ChangePlacer<T> of(RecordDecoder<T> decoder) {
        if (decoder instanceof UpsertDecoder<?, ?>) {
            ChangePlacer<Change<?, ?>> upserts =
                    (change, time, order, afterGap) -> (afterGap ? change.afterGap() : change).withWrittenAt(order);
            return (ChangePlacer<T>) upserts;
        }
        return decoder instanceof ChangePlacer<?> placer ? (ChangePlacer<T>) placer : null;
    }
}
