package dev.braid.e2e.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What the cells have committed to their topics so far. */
final class Results implements AutoCloseable {
    private final List<Cell> cells;
    private final KafkaConsumer<byte[], byte[]> consumer;

    /** For each cell, a table's rows by their keys, or events by their places in the topic. */
    private final Map<Cell, Map<String, String>> results = new HashMap<>();

    Results(String address, List<Cell> cells) {
        this.cells = cells;
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        address,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(cells.stream()
                .map(Cell::topic)
                .distinct()
                .flatMap(topic -> consumer.partitionsFor(topic).stream())
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList());
    }

    /** Reads for this long. */
    void follow(Duration span) {
        long end = System.nanoTime() + span.toNanos();
        for (long left = span.toNanos(); left > 0; left = end - System.nanoTime()) {
            consumer.poll(Duration.ofNanos(left)).forEach(this::add);
        }
    }

    List<String> of(Cell cell) {
        return List.copyOf(results.getOrDefault(cell, Map.of()).values());
    }

    @Override
    public void close() {
        consumer.close();
    }

    private void add(ConsumerRecord<byte[], byte[]> record) {
        JsonRecord value = record.value() == null ? null : JsonRecord.parse(new String(record.value(), UTF_8));
        for (Cell cell : cells) {
            if (cell.topic().equals(record.topic())) {
                String place =
                        cell.keyed() ? new String(record.key(), UTF_8) : record.partition() + "@" + record.offset();
                results.computeIfAbsent(cell, none -> new HashMap<>())
                        .compute(
                                place,
                                (same, old) ->
                                        value == null ? null : cell.result().apply(value));
            }
        }
    }
}
