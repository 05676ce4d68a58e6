package dev.braid.connect.kafka;

import dev.braid.table.Change;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A decoder of upserts and deletes that have no versions of their own. The input gives them their records' order,
 * because a key's records lie in two partitions once partitions have been added, and the newer must win whichever is
 * read first.
 */
public interface UpsertDecoder<K, V> extends RecordDecoder<Change<K, V>> {
    /**
     * Emits the delete that a tombstone stands for.
     *
     * @param rowsAreTimed whether rows take their time from a field. A tombstone has only its record's timestamp, which
     *     says nothing of such rows, and so does not move the watermark
     */
    static <T> void emitTombstone(T delete, ConsumerRecord<?, ?> record, boolean rowsAreTimed, Output<T> out) {
        if (rowsAreTimed) {
            out.emitWithoutWatermark(delete, RecordDecoder.timestamp(record));
        } else {
            out.emit(delete, RecordDecoder.timestamp(record));
        }
    }
}
