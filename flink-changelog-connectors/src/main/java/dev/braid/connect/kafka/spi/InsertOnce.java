package dev.braid.connect.kafka.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.kafka.internal.Consumers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * Writes given records to a topic, each once however often it is asked to. A compacted topic beside it has a receipt
 * for each record, which is written in the record's own transaction. A receipt names the topic by its id, so a topic
 * that has been deleted and made again gets its records again.
 */
public final class InsertOnce {
    /** Follows the topic's name in the name of the topic of its receipts. */
    public static final String RECEIPTS = ".braid-inserts";

    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Properties properties;
    private final String topic;
    private final TopicPartition receipts;

    /**
     * What one call has added.
     *
     * @param endsBefore where each partition ended before; empty if nothing was added
     */
    public record Written(int records, Map<TopicPartition, Long> endsBefore) {}

    public InsertOnce(Properties properties, String topic) {
        this.properties = properties;
        this.topic = topic;
        this.receipts = new TopicPartition(topic + RECEIPTS, 0);
    }

    /**
     * Writes, in their order, the records whose names have no receipt. Readers of committed records see them once this
     * returns.
     *
     * @throws KafkaException if a record is refused, or if another caller writes to the topic at the same time
     */
    public Written write(Map<String, Supplier<ProducerRecord<byte[], byte[]>>> named) throws Brokers.Problem {
        Map<String, Supplier<ProducerRecord<byte[], byte[]>>> missing = new LinkedHashMap<>();
        Map<TopicPartition, Long> ends;
        try (Brokers brokers = new Brokers(properties)) {
            Uuid id = brokers.describe(List.of(topic)).get(0).topicId();
            named.forEach(
                    (name, record) -> missing.put(id + "/" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8)), record));
            brokers.createAndAwait(new NewTopic(receipts.topic(), Optional.of(1), Optional.empty())
                    .configs(Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)));
            removeWritten(missing.keySet());
            ends = missing.isEmpty() ? Map.of() : brokers.endOffsets(brokers.partitions(List.of(topic)));
        }
        if (!missing.isEmpty()) {
            commit(missing);
            // A commit returns before its markers are written, and the next producer of its id waits for them.
            producer().close(Duration.ZERO);
        }
        return new Written(missing.size(), missing.isEmpty() ? Map.of() : ends);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if any record has.
    private void commit(Map<String, Supplier<ProducerRecord<byte[], byte[]>>> missing) {
        try (Producer<byte[], byte[]> producer = producer()) {
            // Only now is it sure that no transaction of an earlier caller is still to commit.
            removeWritten(missing.keySet());
            List<ProducerRecord<byte[], byte[]>> records =
                    missing.values().stream().map(Supplier::get).toList();
            producer.beginTransaction();
            try {
                records.forEach(producer::send);
                for (String name : missing.keySet()) {
                    producer.send(new ProducerRecord<>(receipts.topic(), 0, name.getBytes(UTF_8), new byte[0]));
                }
                producer.commitTransaction();
            } catch (KafkaException e) {
                abort(producer, e);
                throw new KafkaException(
                        Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
            }
        }
    }

    /** An open transaction would hold up the topic's readers until it times out. */
    private static void abort(Producer<byte[], byte[]> producer, KafkaException cause) {
        try {
            producer.abortTransaction();
        } catch (KafkaException | IllegalStateException e) {
            cause.addSuppressed(e);
        }
    }

    private Producer<byte[], byte[]> producer() {
        Properties settings = new Properties();
        settings.putAll(properties);
        settings.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "braid-" + topic + "-inserts");
        Producer<byte[], byte[]> producer =
                new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        try {
            producer.initTransactions();
            return producer;
        } catch (KafkaException e) {
            producer.close(Duration.ZERO);
            throw e;
        }
    }

    private void removeWritten(Set<String> names) {
        try (Consumer<byte[], byte[]> consumer = Consumers.outsideAnyGroup(properties, "read_committed", "earliest")) {
            consumer.assign(List.of(receipts));
            consumer.seekToBeginning(List.of(receipts));
            long end = consumer.endOffsets(List.of(receipts)).getOrDefault(receipts, 0L);
            long deadline = System.nanoTime() + PATIENCE.toNanos();
            while (consumer.position(receipts) < end) {
                if (System.nanoTime() - deadline > 0) {
                    throw new KafkaException("the topic " + receipts.topic() + " could not be read within a minute");
                }
                consumer.poll(POLL).forEach(receipt -> names.remove(new String(receipt.key(), UTF_8)));
            }
        }
    }
}
