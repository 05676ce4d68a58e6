package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.connect.kafka.spi.TopicFormat;
import org.apache.flink.api.common.serialization.SerializationSchema;

/** Writes the value of a {@link KafkaRecord}. An output that is given this format writes the headers too. */
public record UnwrappingFormat<V>(SerializationSchema<V> values) implements TopicFormat<KafkaRecord<V>> {
    @Override
    public SerializationSchema<KafkaRecord<V>> forTopic(String topic, boolean key) {
        return new UnwrappingFormat<>(TopicFormat.bind(values, topic, key));
    }

    @Override
    public void open(InitializationContext context) throws Exception {
        values.open(context);
    }

    @Override
    public byte[] serialize(KafkaRecord<V> record) {
        return values.serialize(record.value());
    }
}
