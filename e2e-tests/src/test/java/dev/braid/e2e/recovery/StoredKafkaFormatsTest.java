package dev.braid.e2e.recovery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.view.Pull;
import dev.braid.view.server.ViewServer;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlScript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The same promise for the operators that read Kafka and Debezium, and that feed a view server. Their savepoint is
 * taken in the middle of a transaction that changes a primary key, whose large column only the stored state can fill
 * in.
 */
class StoredKafkaFormatsTest {
    private static final String SAVEPOINT = "kafka.gz";
    private static final Path CAPTURE =
            Path.of("../flink-changelog-connectors/src/test/resources/debezium/schemas_false.jsonl");
    private static final int RECORDS_BEFORE_THE_SAVEPOINT = 42;
    private static final long AHEAD_MILLIS = 600_000;
    private static final Map<String, Integer> TOPICS = Map.of("shop.public.orders", 3, "shop.transaction", 1);
    private static final String SCRIPT = """
            CREATE TABLE orders (id INT PRIMARY KEY, amount DECIMAL(10, 2), note VARCHAR)
              WITH (KAFKA_TOPIC='shop.public.orders', VALUE_FORMAT='DEBEZIUM', TRANSACTION_TOPIC='shop.transaction');
            CREATE TABLE changes (id INT PRIMARY KEY, amount DECIMAL(10, 2), note VARCHAR)
              WITH (KAFKA_TOPIC='shop.public.orders', VALUE_FORMAT='DEBEZIUM', TRANSACTIONS='IGNORE');
            CREATE TABLE whole AS SELECT id, amount, CHAR_LENGTH(note) AS letters FROM orders;
            CREATE TABLE loose AS SELECT id, amount, CHAR_LENGTH(note) AS letters FROM changes;
            """;
    private static final List<String> OTHER_ORDERS = List.of("[101,1250.00,5]", "[102,-5.10,null]", "[103,42.00,null]");

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#alsoOfFlink120")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            String savepoint = TopicIds.adopted(Savepoints.unpack(saved.resolve(SAVEPOINT), folder), broker);
            try (Job job = Job.resume(job(broker, server, 2, SCRIPT), savepoint)) {
                List<String> expected = Stream.concat(OTHER_ORDERS.stream(), Stream.of("[200,19.99,2640]"))
                        .toList();
                await(job, server, "whole", expected);
                await(job, server, "loose", expected);
            }
        }
    }

    /** Its tables hold log positions as versions, and nothing else of their keys. */
    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void theFirstReleasesTablesTakeTheChangesOfAnotherServer(String backend) throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            String savepoint = restorable(broker);
            StreamExecutionEnvironment env = job(broker, server, 2, SCRIPT);
            env.configure(Configuration.fromMap(Map.of("state.backend.type", backend)));
            try (Job job = Job.resume(env, savepoint)) {
                commit(broker, 1, change("u", 101, 20, 1, 1));
                commit(broker, 2, change("d", 102, 50, 2, 1));
                commit(broker, 3, change("c", 102, 40, 3, 1));
                awaitBoth(job, server, "[101,0.20,null]", "[102,0.40,null]", "[103,42.00,null]", "[200,19.99,2640]");
                commit(broker, 4, change("t", 0, 60, 4, 1), change("c", 7, 70, 4, 2));
                awaitBoth(job, server, "[7,0.70,null]");
            }
        }
    }

    @Tag("long")
    @Test
    void aSecondSnapshotRemovesRowsOfTheFirstReleasesTableAndStopsItsSteps() throws Exception {
        String partial = SCRIPT.replace("TRANSACTION_TOPIC", "SNAPSHOTS='PARTIAL', TRANSACTION_TOPIC");
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            String savepoint = restorable(broker);
            try (Job job = Job.resume(job(broker, server, 2, partial), savepoint)) {
                awaitBoth(job, server, "[101,1250.00,5]", "[102,-5.10,null]", "[103,42.00,null]", "[200,19.99,2640]");
                broker.send(List.of(change("r", 103, 10, 0, 0)));
                await(job, server, "loose", List.of("[103,0.10,null]"));
                await(
                        job,
                        server,
                        "whole",
                        List.of("[101,1250.00,5]", "[102,-5.10,null]", "[103,0.10,null]", "[200,19.99,2640]"));
            }
            try (Job job = Job.resume(job(broker, server, 2, SCRIPT), savepoint)) {
                assertThatThrownBy(() -> job.client().getJobExecutionResult().get(1, TimeUnit.MINUTES))
                        .hasStackTraceContaining("SNAPSHOTS='PARTIAL'");
            }
        }
    }

    @Tag("long")
    @Test
    void aViewThatWouldShowHalfATransactionIsRefused() throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            try (Job job = Job.start(job(broker, server, 1, SCRIPT.replace(", TRANSACTIONS='IGNORE'", "")))) {
                assertThatThrownBy(() -> job.client().getJobExecutionResult().get(1, TimeUnit.MINUTES))
                        .hasStackTraceContaining("TRANSACTION_TOPIC")
                        .hasStackTraceContaining("TRANSACTIONS='IGNORE'");
            }
        }
    }

    /** The first view is filled unasked. The second has no state, so the job must be able to see that it is new. */
    @Tag("long")
    @ParameterizedTest
    @CsvSource({"1, false", "5, true"})
    void viewsThatAreAddedToAnEarlierSavepointAreFilled(String saved, boolean readable) throws Exception {
        String script = SCRIPT + "CREATE TABLE total AS SELECT COUNT(*) AS n, SUM(amount) AS amount FROM whole;"
                + "CREATE TABLE dear AS SELECT id FROM changes WHERE amount > 40;";
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            String savepoint =
                    TopicIds.adopted(Savepoints.unpack(Path.of("savepoints", saved, SAVEPOINT), folder), broker);
            Configuration settings = new Configuration();
            if (readable) {
                settings.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
            }
            StreamExecutionEnvironment env = LocalFlink.environment(2, settings);
            SqlJob sql = SqlScript.parse(script).in(env).kafka(KafkaCluster.at(broker.address()));
            Stream.of("whole", "loose", "total", "dear")
                    .limit(readable ? 4 : 3)
                    .forEach(view -> server.serve(sql.served(view)));
            try (Job job = Job.resume(env, savepoint)) {
                await(job, server, "total", List.of("[4,1306.89]"));
                commit(broker, 1, change("u", 101, 20, 1, 1));
                await(job, server, "total", List.of("[4,57.09]"));
                awaitBoth(job, server, "[101,0.20,null]", "[102,-5.10,null]", "[103,42.00,null]", "[200,19.99,2640]");
                if (readable) {
                    await(job, server, "dear", List.of("[103]"));
                }
            }
        }
    }

    @Tag("long")
    @Test
    void aViewThatChangesAtAnEarlierSavepointIsRefused() throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, Long.MAX_VALUE);
            String changed = SCRIPT.replace("FROM orders", "FROM orders GROUP BY id, amount, note, id + 1");
            StreamGraph plan = job(broker, server, 2, changed).getStreamGraph();
            plan.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(restorable(broker), true));
            try (Job job = Job.start(plan)) {
                assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("stop that with a savepoint");
            }
        }
    }

    private String restorable(Broker broker) throws Exception {
        return TopicIds.adopted(Savepoints.unpack(Path.of("savepoints/1").resolve(SAVEPOINT), folder), broker);
    }

    /** Its amount in cents is its position. It is dated a little ahead, so as to follow the job's start. */
    private static ProducerRecord<byte[], byte[]> change(String op, int id, int lsn, int transaction, int order) {
        String value = """
                {"op":"%s","after":{"id":%d,"amount":0.%d,"note":null},"transaction":%s,"ts_ms":%d,
                 "source":{"connector":"postgresql","name":"shop","schema":"public","table":"orders",
                           "snapshot":"%s","lsn":%3$d,"ts_ms":%5$d}}""".formatted(
                        op,
                        id,
                        lsn,
                        order == 0 ? null : "{\"id\":\"%d:%d\",\"total_order\":%d}".formatted(transaction, lsn, order),
                        System.currentTimeMillis() + AHEAD_MILLIS + transaction,
                        op.equals("r") ? "last" : "false");
        return Broker.record("shop.public.orders", null, null, op.equals("t") ? null : "{\"id\":" + id + "}", value);
    }

    @SafeVarargs
    private static void commit(Broker broker, int transaction, ProducerRecord<byte[], byte[]>... rows)
            throws Exception {
        String marker = """
                {"status":"END","id":"%d:%d","ts_ms":%d,
                 "data_collections":[{"data_collection":"public.orders","event_count":%d}]}""";
        long time = System.currentTimeMillis() + AHEAD_MILLIS;
        String end = marker.formatted(transaction, 100 + transaction, time, rows.length);
        for (ProducerRecord<byte[], byte[]> row : rows) {
            broker.send(List.of(row));
        }
        broker.send(List.of(Broker.record("shop.transaction", null, null, null, end)));
    }

    private static void awaitBoth(Job job, ViewServer server, String... rows) throws Exception {
        await(job, server, "whole", List.of(rows));
        await(job, server, "loose", List.of(rows));
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            fill(broker, RECORDS_BEFORE_THE_SAVEPOINT);
            try (Job job = Job.start(job(broker, server, 1, SCRIPT))) {
                await(
                        job,
                        server,
                        "whole",
                        Stream.concat(Stream.of("[100,19.99,2640]"), OTHER_ORDERS.stream())
                                .toList());
                await(job, server, "loose", OTHER_ORDERS);
                Savepoints.pack(TopicIds.hidden(job.stop(folder), broker), SAVEPOINT);
            }
        }
    }

    private static void await(Job job, ViewServer server, String view, List<String> rows) throws Exception {
        job.await(
                view + " to be " + rows,
                () -> Pull.of(server.uri(), "SELECT * FROM " + view).rows().equals(rows));
    }

    private static StreamExecutionEnvironment job(Broker broker, ViewServer server, int parallelism, String script) {
        StreamExecutionEnvironment env = LocalFlink.environment(
                parallelism, Configuration.fromMap(Map.of("execution.checkpointing.data-inline-threshold", "1mb")));
        SqlJob job = SqlScript.parse(script).in(env).kafka(KafkaCluster.at(broker.address()));
        server.serve(job.served("whole"));
        server.serve(job.served("loose"));
        return env;
    }

    private static void fill(Broker broker, long records) throws Exception {
        for (Map.Entry<String, Integer> topic : TOPICS.entrySet()) {
            broker.create(topic.getKey(), topic.getValue(), Map.of());
        }
        broker.send(Files.readAllLines(CAPTURE).stream()
                .limit(records)
                .map(JsonRecord::parse)
                .filter(line -> TOPICS.containsKey(line.text("topic")))
                .map(StoredKafkaFormatsTest::record)
                .toList());
    }

    private static ProducerRecord<byte[], byte[]> record(JsonRecord line) {
        ProducerRecord<byte[], byte[]> record =
                Broker.record(line.text("topic"), null, null, line.text("key"), line.text("value"));
        if (line.get("headers") instanceof JsonRecord headers) {
            headers.fields()
                    .forEach((name, value) ->
                            record.headers().add(name, value.toString().getBytes(UTF_8)));
        }
        return record;
    }
}
