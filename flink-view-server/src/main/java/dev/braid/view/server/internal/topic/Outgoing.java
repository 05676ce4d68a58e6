package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** A record on its way to the Kafka sink, with its one header. An empty value makes it a tombstone. */
public record Outgoing(int partition, String key, String value, String headerName, String headerValue) {
    ProducerRecord<byte[], byte[]> in(String topic) {
        return new ProducerRecord<>(
                topic,
                partition,
                key.getBytes(UTF_8),
                value.isEmpty() ? null : value.getBytes(UTF_8),
                new RecordHeaders().add(headerName, headerValue.getBytes(UTF_8)));
    }
}
