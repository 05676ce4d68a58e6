package dev.braid.e2e.matrix;

import dev.braid.e2e.Broker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** The inputs' topics. Every row goes to one in each format, through one of several producers. */
final class Topics implements AutoCloseable {
    /** The partitions that get rows. Each topic has one more, which stays empty. */
    static final int PARTITIONS = 3;

    static final int PRODUCERS = 3;

    /** As Debezium writes for PostgreSQL without schemas. */
    private static final String EVENT = """
            {"before":%s,"after":%s,"source":{"connector":"postgresql","name":"%s","ts_ms":%d,"snapshot":"%s",\
            "db":"shop","schema":"public","table":"%s","txId":%d,"lsn":%d},"transaction":%s,"op":"%s","ts_ms":%d}""";

    private static final String BEGIN = """
            {"status":"BEGIN","id":"%s","event_count":null,"data_collections":null,"ts_ms":%d}""";
    private static final String END = """
            {"status":"END","id":"%s","event_count":1,\
            "data_collections":[{"data_collection":"public.%s","event_count":1}],"ts_ms":%d}""";

    /** What a write is to the database that Debezium reads. */
    enum Operation {
        SNAPSHOT("r", "true"),
        LAST_OF_SNAPSHOT("r", "last"),
        CREATE("c", "false"),
        UPDATE("u", "false"),
        DELETE("d", "false");

        private final String code;
        private final String snapshot;

        Operation(String code, String snapshot) {
            this.code = code;
            this.snapshot = snapshot;
        }
    }

    private final Broker broker;
    private final String prefix;
    private final List<KafkaProducer<byte[], byte[]>> producers;
    private final List<Future<RecordMetadata>> sent = new ArrayList<>();
    private long position = 1_000;

    Topics(Broker broker) throws Exception {
        this.broker = broker;
        prefix = broker.name("shop");
        for (Format format : Format.values()) {
            for (Input input : Input.values()) {
                broker.create(
                        name(format, input),
                        PARTITIONS + 1,
                        Map.of("cleanup.policy", input.isTable() ? "compact" : "delete"));
            }
        }
        broker.create(transactions(), 1, Map.of());
        producers = Stream.generate(() -> broker.producer(Map.of()))
                .limit(PRODUCERS)
                .toList();
    }

    String address() {
        return broker.address();
    }

    String name(Format format, Input input) {
        return prefix + (format == Format.JSON ? ".json." : ".public.") + input;
    }

    String transactions() {
        return prefix + ".transaction";
    }

    /** Makes a topic for results. One for a table is also fit for a view. */
    String output(String stem, boolean table) throws Exception {
        return broker.create(
                prefix + ".out." + stem,
                2,
                table ? Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "3600000") : Map.of());
    }

    /** In Debezium's format each write that follows the snapshot is a transaction of its own. */
    void send(Write write, Operation operation, int partition, int producer) {
        Item item = write.item();
        String row = write.deletes() ? null : item.json();
        send(producer, name(Format.JSON, write.input()), partition, write.time(), item.k(), row);

        boolean streamed = operation.snapshot.equals("false");
        position += streamed ? 100 : 0;
        String transaction = item.id() + ":" + position;
        String key = write.input().isTable() ? "{\"k\":\"" + item.k() + "\"}" : "{\"id\":" + item.id() + "}";
        String event = EVENT.formatted(
                write.deletes() ? key : null,
                row,
                prefix,
                write.time(),
                operation.snapshot,
                write.input(),
                item.id(),
                position,
                streamed ? "{\"id\":\"" + transaction + "\",\"total_order\":1,\"data_collection_order\":1}" : null,
                operation.code,
                System.currentTimeMillis());
        String topic = name(Format.DEBEZIUM, write.input());
        send(producer, topic, partition, null, key, event);
        if (write.deletes()) {
            send(producer, topic, partition, null, key, null);
        }
        if (streamed) {
            String commit = item.id() + ":" + (position + 50);
            mark(transaction, BEGIN.formatted(transaction, write.time()));
            mark(commit, END.formatted(commit, write.input(), write.time()));
        }
    }

    /** Returns once the broker has all that was sent. */
    void flush() throws Exception {
        for (Future<RecordMetadata> one : sent) {
            one.get();
        }
        sent.clear();
    }

    @Override
    public void close() {
        producers.forEach(KafkaProducer::close);
    }

    private void mark(String id, String marker) {
        send(0, transactions(), 0, null, "{\"id\":\"" + id + "\"}", marker);
    }

    private void send(
            int producer, String topic, int partition, @Nullable Long time, String key, @Nullable String value) {
        sent.add(producers.get(producer).send(Broker.record(topic, partition, time, key, value)));
    }
}
