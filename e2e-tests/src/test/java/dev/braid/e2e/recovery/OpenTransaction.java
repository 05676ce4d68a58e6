package dev.braid.e2e.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.braid.e2e.Broker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that a job left open in a broker. A savepoint names it by its producer's id and epoch. A new broker
 * hands those out in order, so the same transaction can be opened again there.
 */
public record OpenTransaction(String id, long producerId, int epoch, String topic, List<Written> records) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public record Written(
            int partition, @Nullable String key, @Nullable String value, Map<String, String> headers) {}

    /** Those that are open now, less the known ones. Each topic may have only one that is new. */
    static List<OpenTransaction> in(Broker broker, List<OpenTransaction> known) throws Exception {
        List<OpenTransaction> open = new ArrayList<>();
        for (TransactionListing listed : broker.admin().listTransactions().all().get()) {
            String id = listed.transactionalId();
            if (listed.state() == TransactionState.ONGOING && known.stream().noneMatch(old -> old.id.equals(id))) {
                TransactionDescription described = describe(broker, id);
                String topic = described.topicPartitions().iterator().next().topic();
                List<Written> records = new ArrayList<>(uncommitted(broker, topic));
                known.stream()
                        .filter(old -> old.topic.equals(topic))
                        .forEach(old -> old.records.forEach(records::remove));
                open.add(new OpenTransaction(id, described.producerId(), described.producerEpoch(), topic, records));
            }
        }
        return open;
    }

    static void write(List<OpenTransaction> transactions, Path file) throws IOException {
        JSON.writerWithDefaultPrettyPrinter().writeValue(file.toFile(), transactions);
    }

    /** Opens the stored transactions in a new broker, and leaves them open. */
    static void reopen(Path file, Broker broker) throws Exception {
        List<OpenTransaction> all = new ArrayList<>(List.of(JSON.readValue(file.toFile(), OpenTransaction[].class)));
        all.sort(Comparator.comparingLong(OpenTransaction::producerId));
        for (OpenTransaction transaction : all) {
            transaction.reopen(broker);
        }
    }

    /** Has the broker hand out producer ids until this one is next. */
    static void skipTo(long producerId, Broker broker) throws Exception {
        long last;
        do {
            last = fence(broker, UUID.randomUUID().toString());
        } while (last < producerId - 1);
    }

    /** What a topic of one partition holds, committed or not. */
    static List<Written> uncommitted(Broker broker, String topic) {
        List<Written> records = new ArrayList<>();
        List<TopicPartition> partition = List.of(new TopicPartition(topic, 0));
        try (KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", broker.address(), "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer())) {
            consumer.assign(partition);
            long end = Collections.max(consumer.endOffsets(partition).values());
            while (consumer.position(partition.get(0)) < end) {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> records.add(written(record)));
            }
        }
        return records;
    }

    private void reopen(Broker broker) throws Exception {
        if (highestProducerId(broker) < producerId - 1) {
            skipTo(producerId, broker);
        }
        for (int raised = 0; raised < epoch; raised++) {
            fence(broker, id);
        }
        KafkaProducer<byte[], byte[]> producer =
                broker.producer(Map.of("transactional.id", id, "transaction.timeout.ms", 900_000));
        try {
            producer.initTransactions();
            producer.beginTransaction();
            for (Written written : records) {
                ProducerRecord<byte[], byte[]> record =
                        Broker.record(topic, written.partition, null, written.key, written.value);
                written.headers.forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
                producer.send(record).get();
            }
        } finally {
            // Given any time to close, a producer aborts its transaction.
            producer.close(Duration.ZERO);
        }
        assertThat(describe(broker, id))
                .returns(TransactionState.ONGOING, TransactionDescription::state)
                .returns(producerId, TransactionDescription::producerId)
                .returns(epoch, TransactionDescription::producerEpoch);
    }

    private static long highestProducerId(Broker broker) throws Exception {
        return broker.admin().listTransactions().all().get().stream()
                .mapToLong(TransactionListing::producerId)
                .max()
                .orElse(-1);
    }

    private static long fence(Broker broker, String id) throws Exception {
        return broker.admin().fenceProducers(List.of(id)).producerId(id).get();
    }

    private static TransactionDescription describe(Broker broker, String id) throws Exception {
        return broker.admin().describeTransactions(List.of(id)).description(id).get();
    }

    private static Written written(ConsumerRecord<byte[], byte[]> record) {
        Map<String, String> headers = new TreeMap<>();
        record.headers().forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
        return new Written(record.partition(), text(record.key()), text(record.value()), headers);
    }

    private static @Nullable String text(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
