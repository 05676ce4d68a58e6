package dev.braid.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.kafka.internal.Consumers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** A real Kafka broker on loopback. It creates no topic unasked and deletes no record for its age. */
public final class Broker implements AutoCloseable {
    /** The one account of {@link #securedAddress()}, for SASL's PLAIN mechanism. */
    public static final String USER = "braid";

    public static final String PASSWORD = "test-only";

    private static @Nullable Broker shared;

    private final BrokerServer server;
    private final AtomicInteger topics = new AtomicInteger();
    private final Admin admin;
    private final KafkaProducer<byte[], byte[]> producer;

    private Broker(@Nullable Programs apart) throws Exception {
        server = new BrokerServer(apart);
        server.start();
        admin = Admin.create(Map.of("bootstrap.servers", address()));
        producer = producer(Map.of());
    }

    /** A broker in this process, for one test to stop and resume. */
    public static Broker start() throws Exception {
        return new Broker(null);
    }

    /** A broker in a process of its own, which {@link #stop()} kills outright. */
    public static Broker startApart(Programs programs) throws Exception {
        return new Broker(programs);
    }

    /** The broker that all other tests share. It ends with the process. */
    public static synchronized Broker shared() {
        if (shared == null) {
            try {
                Broker broker = start();
                Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
                shared = broker;
            } catch (Exception e) {
                throw new IllegalStateException("The broker did not start", e);
            }
        }
        return shared;
    }

    public String address() {
        return server.address;
    }

    public String securedAddress() {
        return server.securedAddress;
    }

    /** The client properties that log in at {@link #securedAddress()}. */
    public static Properties login(String password) {
        Properties login = new Properties();
        login.put("security.protocol", "SASL_PLAINTEXT");
        login.put("sasl.mechanism", "PLAIN");
        login.put(
                "sasl.jaas.config",
                BrokerServer.PLAIN_LOGIN + "username=\"" + USER + "\" password=\"" + password + "\";");
        return login;
    }

    public Admin admin() {
        return admin;
    }

    /** A producer for the caller to close. */
    public KafkaProducer<byte[], byte[]> producer(Map<String, ?> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", address());
        return new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** A name that no other topic has. */
    public String name(String stem) {
        return stem + "-" + topics.incrementAndGet();
    }

    /** Creates a topic, and returns its unique name. */
    public String topic(String stem, int partitions) throws Exception {
        return create(name(stem), partitions, Map.of());
    }

    public String compactedTopic(String stem, int partitions) throws Exception {
        return create(name(stem), partitions, Map.of("cleanup.policy", "compact"));
    }

    /** Returns once every partition has its leader. */
    public String create(String name, int partitions, Map<String, String> config) throws Exception {
        NewTopic topic = new NewTopic(name, partitions, (short) 1).configs(config);
        admin.createTopics(List.of(topic)).all().get();
        try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
            Await.until("topic " + name, () -> consumer.partitionsFor(name).size() == partitions);
            consumer.endOffsets(partitions(consumer, name));
        }
        return name;
    }

    /** A record of text. A null partition leaves the choice to the key, and a null time means now. */
    public static ProducerRecord<byte[], byte[]> record(
            String topic,
            @Nullable Integer partition,
            @Nullable Long time,
            @Nullable String key,
            @Nullable String value) {
        return new ProducerRecord<>(
                topic,
                partition,
                time,
                key == null ? null : key.getBytes(UTF_8),
                value == null ? null : value.getBytes(UTF_8));
    }

    public void send(String topic, @Nullable String key, @Nullable String value) throws Exception {
        send(record(topic, null, null, key, value));
    }

    public void send(ProducerRecord<byte[], byte[]> record) throws Exception {
        send(List.of(record));
    }

    /** Returns once the broker has all of them. */
    public void send(List<ProducerRecord<byte[], byte[]>> records) throws Exception {
        List<Future<RecordMetadata>> sent = records.stream().map(producer::send).toList();
        producer.flush();
        for (Future<RecordMetadata> one : sent) {
            one.get();
        }
    }

    /** Every record that a reader of committed records can see now. Each partition's are in order. */
    public List<ConsumerRecord<byte[], byte[]>> committed(String topic) throws Exception {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        KafkaConsumer<byte[], byte[]> consumer = consumer();
        try {
            List<TopicPartition> partitions = partitions(consumer, topic);
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            long deadline = System.nanoTime() + Await.LIMIT.toNanos();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                if (System.nanoTime() - deadline > 0) {
                    throw new AssertionError("Gave up reading " + topic + " to " + ends);
                }
                consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        } finally {
            Consumers.closeAtOnce(consumer);
        }
        return records;
    }

    /** The committed values as text, without tombstones. */
    public List<String> values(String topic) throws Exception {
        return committed(topic).stream()
                .filter(record -> record.value() != null)
                .map(record -> new String(record.value(), UTF_8))
                .toList();
    }

    /** The table that a replay of the committed records builds. */
    public Map<String, String> fold(String topic) throws Exception {
        Map<String, String> table = new TreeMap<>();
        for (ConsumerRecord<byte[], byte[]> record : committed(topic)) {
            String key = new String(record.key(), UTF_8);
            if (record.value() == null) {
                table.remove(key);
            } else {
                table.put(key, new String(record.value(), UTF_8));
            }
        }
        return table;
    }

    /** Keeps the data and the ports for {@link #resume()}. */
    public void stop() {
        server.stop();
    }

    public void resume() {
        server.start();
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
        server.close();
    }

    private KafkaConsumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", address(),
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest",
                "fetch.max.wait.ms", "10",
                "retry.backoff.ms", "10");
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    private static List<TopicPartition> partitions(KafkaConsumer<?, ?> consumer, String topic) {
        return consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList();
    }
}
