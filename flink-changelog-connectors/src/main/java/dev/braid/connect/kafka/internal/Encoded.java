package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.KafkaHeaders;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A record on its way to the sink. Unaligned checkpoints may hold some, in the form of {@link EncodedType}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Encoded(byte @Nullable [] key, byte @Nullable [] value, KafkaHeaders headers) {
    /** Leaves the partition to Kafka's own partitioner, so that other producers agree with it. */
    public record Records(String topic, boolean eventTime) implements KafkaRecordSerializationSchema<Encoded> {
        @Override
        public ProducerRecord<byte[], byte[]> serialize(Encoded record, KafkaSinkContext context, @Nullable Long time) {
            // Kafka has no time before 1970.
            Long stamp = eventTime && time != null && time >= 0 ? time : null;
            return new ProducerRecord<>(
                    topic,
                    null,
                    stamp,
                    record.key(),
                    record.value(),
                    record.headers().toList());
        }
    }
}
