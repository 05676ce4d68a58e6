package dev.braid.connect.kafka;

import java.io.Serializable;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Turns a whole Kafka record into any number of rows, for {@link KafkaInput#decoded}.
 *
 * <pre>{@code
 * RecordDecoder<String> keys = (record, out) -> {
 *     if (record.key() != null) {
 *         out.emit(new String(record.key(), UTF_8), RecordDecoder.timestamp(record));
 *     }
 * };
 * KafkaInput<String> input = KafkaInput.decoded(kafka, List.of("orders", "returns"), keys, Types.STRING);
 * }</pre>
 *
 * <p>If it throws, the record is unreadable, and none of its rows is emitted. A network error or an HTTP status such as
 * 503 among the causes is no fault of the record: the input waits, and tries it again. A
 * {@link dev.braid.common.JobStoppedException} stops the job, and sets no record aside.
 *
 * <p>A decoder that has thrown may still hold part of a record. So it is replaced by a new copy, which is opened and
 * gets one more try at that record, unless it threw an {@link dev.braid.connect.InputException}.
 *
 * @param <T> the type of the rows
 */
@FunctionalInterface
public interface RecordDecoder<T> extends Serializable {
    /** The time to emit with a row that has none. Such a row moves no watermark. */
    long NO_TIME = Long.MIN_VALUE;

    /**
     * Prepares one copy of the decoder, before its first record. By default it does nothing.
     *
     * @param context the metrics and the class loader, with which a Flink format is opened too
     * @throws Exception if the decoder cannot be prepared, which fails the job
     */
    default void open(DeserializationSchema.InitializationContext context) throws Exception {}

    /**
     * Turns one record into rows.
     *
     * @param record the record. Its key may be null, and so is the value of a tombstone
     * @param out takes the rows, which are passed on only if this method returns
     * @throws Exception if the record is unreadable, or a service that the decoder needs is away
     */
    void decode(ConsumerRecord<byte[], byte[]> record, Output<T> out) throws Exception;

    /**
     * Says that every record of a partition before an offset has been decoded. It is called when reading starts, also
     * for an empty partition or after a restore, and after each fetch that moves the position. A partition's last call
     * in a bounded input may be left out. By default it does nothing.
     *
     * @param partition the partition
     * @param position the offset from which it is read next
     * @param out takes any rows that the decoder makes of this
     * @throws Exception to fail the job
     */
    default void onPosition(TopicPartition partition, long position, Output<T> out) throws Exception {}

    /**
     * Takes a record's own timestamp as the time of its rows.
     *
     * @param record the record
     * @return its timestamp in epoch milliseconds, or {@link #NO_TIME} if it has none
     */
    static long timestamp(ConsumerRecord<?, ?> record) {
        return record.timestamp() < 0 ? NO_TIME : record.timestamp();
    }

    /**
     * Takes the rows that a decoder makes of one record.
     *
     * @param <T> the type of the rows
     */
    interface Output<T> {
        /**
         * Emits a row whose time moves its partition's watermark on.
         *
         * @param row the row, which may not be null
         * @param time its event time in epoch milliseconds, or {@link RecordDecoder#NO_TIME}
         */
        void emit(T row, long time);

        /**
         * Emits a row whose time says nothing of the rows to come, as when it is from another clock.
         *
         * @param row the row, which may not be null
         * @param time its event time in epoch milliseconds, or {@link RecordDecoder#NO_TIME}
         */
        void emitWithoutWatermark(T row, long time);
    }
}
