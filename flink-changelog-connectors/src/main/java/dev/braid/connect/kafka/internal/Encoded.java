package dev.braid.connect.kafka.internal;

import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A record on its way to the sink. Unaligned checkpoints may hold some, so its name and components are fixed. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Encoded(byte @Nullable [] key, byte @Nullable [] value) {
    /** Leaves the partition to Kafka's own partitioner, so that other producers agree with it. */
    public record Records(String topic, boolean eventTime) implements KafkaRecordSerializationSchema<Encoded> {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(Encoded record, KafkaSinkContext context, @Nullable Long time) {
            // Kafka has no time before 1970.
            Long stamp = eventTime && time != null && time >= 0 ? time : null;
            return new ProducerRecord<>(topic, null, stamp, record.key(), record.value());
        }
    }
}
