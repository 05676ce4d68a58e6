package dev.braid.view.server.internal.topic;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads the committed records of a topic's first partitions, with no consumer group. */
final class CommittedReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    interface Records {
        void accept(ConsumerRecord<byte[], byte[]> record) throws Exception;
    }

    private final String topic;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private List<TopicPartition> assigned = List.of();

    CommittedReader(Address address) {
        topic = address.topic();
        Properties settings = address.properties();
        settings.remove("group.id");
        settings.put("isolation.level", "read_committed");
        settings.put("enable.auto.commit", false);
        settings.put("auto.offset.reset", "none");
        settings.put("allow.auto.create.topics", false);
        // A request for end offsets queues behind a fetch that waits.
        settings.putIfAbsent("fetch.max.wait.ms", 50);
        settings.putIfAbsent("default.api.timeout.ms", 15_000);
        consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Every transaction ends in a marker, so it is near the end, unless aborted records follow it. */
    @Nullable
    Marker lastMarker() throws Exception {
        start(1);
        TopicPartition first = assigned.get(0);
        long earliest = consumer.position(first);
        long from = Objects.requireNonNull(consumer.endOffsets(assigned).get(first));
        @Nullable Marker[] last = {null};
        for (long span = 16; last[0] == null && from > earliest; span *= 8) {
            from = Math.max(earliest, from - span);
            consumer.seek(first, from);
            readToEnd(record -> {
                Marker marker = Marker.of(record);
                if (marker == null) {
                    // Refuses at once a topic that is not a view's.
                    Stamp.of(record);
                } else {
                    last[0] = marker;
                }
            });
        }
        return last[0];
    }

    /** From the beginning of each, which it returns. Should more be deleted before it is read, a read throws. */
    List<Long> start(int partitions) {
        assigned = IntStream.range(0, partitions)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
        consumer.assign(assigned);
        consumer.seekToBeginning(assigned);
        return positions();
    }

    void seek(long[] positions) {
        assigned.forEach(partition -> consumer.seek(partition, positions[partition.partition()]));
    }

    List<Long> positions() {
        return assigned.stream().map(consumer::position).toList();
    }

    /** Passes on what comes within the wait, and returns whether anything did. */
    boolean poll(Duration wait, Records records) throws Exception {
        boolean any = false;
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(wait)) {
            records.accept(record);
            any = true;
        }
        return any;
    }

    /** Reads at least all that is committed now. */
    void readToEnd(Records records) throws Exception {
        Map<TopicPartition, Long> ends = consumer.endOffsets(assigned);
        long lastProgress = System.nanoTime();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            if (poll(POLL, records)) {
                lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > Duration.ofSeconds(5).toNanos()) {
                // A poll is silent about a lost broker or topic. This call throws.
                consumer.endOffsets(assigned);
                lastProgress = System.nanoTime();
            }
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Its successor is not in the Kafka client of Flink 1.20's connector.
    public void close() {
        consumer.close(Duration.ZERO);
    }
}
