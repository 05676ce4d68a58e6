package dev.braid.connect.kafka;

import dev.braid.table.Change;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A decoder of a table's upserts and deletes that have no versions of their own, for {@link KafkaInput#decoded}. The
 * input marks each change with its record's order. That matters once partitions have been added, because a key's
 * records then lie in two partitions, and the newer must win whichever is read first.
 *
 * @param <K> the type of the table's keys
 * @param <V> the type of its rows
 */
public interface UpsertDecoder<K, V> extends RecordDecoder<Change<K, V>> {
    /**
     * Emits the delete that a tombstone stands for, at the record's timestamp.
     *
     * @param <T> the type of the changes
     * @param delete the change that deletes the record's key
     * @param record the tombstone
     * @param rowsAreTimed whether rows take their time from a field. A tombstone has only its record's timestamp, which
     *     says nothing of such rows, and so does not move the watermark
     * @param out the decoder's output
     */
    static <T> void emitTombstone(T delete, ConsumerRecord<?, ?> record, boolean rowsAreTimed, Output<T> out) {
        if (rowsAreTimed) {
            out.emitWithoutWatermark(delete, RecordDecoder.timestamp(record));
        } else {
            out.emit(delete, RecordDecoder.timestamp(record));
        }
    }
}
