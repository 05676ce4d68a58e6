package dev.braid.e2e.kafka;

import static dev.braid.e2e.Broker.record;
import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.common.Times;
import dev.braid.connect.debezium.DebeziumTable;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.kafka.Topics.OpenTransaction;
import dev.braid.join.IntervalJoin;
import dev.braid.join.TemporalJoin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Endless topics with no settings. No job here may restart, and a late row would stop it. */
class DefaultsTest {
    private final StreamExecutionEnvironment env = LocalFlink.environment(2);

    /** One job, since each part must sit out the same ten quiet seconds. */
    @Test
    void quietTopicsNeitherStallNorMakeRowsLate() throws Exception {
        String live = BROKER.topic("live", 3);
        String empty = BROKER.topic("empty", 2);
        String table = BROKER.topic("debezium", 2);
        String replay = BROKER.topic("replay", 2);
        long now = System.currentTimeMillis();
        BROKER.send(Topics.debezium(table, "c", now - 3_600_000, "a", "Ann"));
        BROKER.send(List.of(record(replay, 0, 10_000L, null, "r"), record(replay, 1, 20_000L, null, "r")));
        var facts = read(KAFKA, live, env);
        var seen = Collected.from(facts);
        var unmatched = Collected.from(IntervalJoin.of(facts, read(KAFKA, empty, env))
                .on((String row) -> row, (String row) -> row)
                .between(Duration.ZERO, Duration.ofMillis(100))
                .uid("interval")
                .anti()
                .output());
        var customers = DebeziumTable.of(table, String.class, CompactionTest.Row.class)
                .read(env, "customers-in", KAFKA)
                .table()
                .keepForever()
                .uid("customers");
        var enriched = Collected.from(TemporalJoin.of(facts, customers)
                .on((String fact) -> fact)
                .uid("temporal")
                .inner((String fact, CompactionTest.Row row) -> row.name())
                .output());
        var replayed = Collected.from(read(KAFKA, replay, env));

        try (Job job = Job.start(env)) {
            job.awaitRunning();
            long first = System.currentTimeMillis();
            BROKER.send(record(live, 0, first, null, "a"));
            job.await("a watermark", () -> !seen.rows().isEmpty() && replayed.watermark() > 0);
            BROKER.send(record(live, 0, first - 3000, null, "a"));
            job.await(
                    "the last results",
                    () -> unmatched.rows().size() == 2 && enriched.rows().size() == 2);
            job.await("the replay to go idle", () -> replayed.watermark() == 14_999);

            // Both partitions wake, and the one that was behind gets the earlier rows and far more of them.
            BROKER.send(record(replay, 1, 900_000L, null, "r"));
            BROKER.send(LongStream.range(0, 5000)
                    .mapToObj(i -> record(replay, 0, 30_000 + i, null, "r"))
                    .toList());
            job.await("the rest of the replay", () -> replayed.watermark() >= 29_998);
            assertThat(replayed.watermark()).as("held by the slower partition").isEqualTo(29_998);
        }

        assertThat(enriched.rows()).containsExactly("Ann", "Ann");
        assertThat(replayed.arrivals()).hasSize(5003).allMatch(row -> row.watermark() < row.time());
    }

    @Test
    @Tag("long")
    void aBrokersOutageIsWaitedOutAndDelayedRowsAreOnTime(@TempDir Path folder) throws Exception {
        try (Broker broker = Broker.start();
                Said said = new Said()) {
            KafkaCluster kafka = KafkaCluster.at(broker.address())
                    .with("default.api.timeout.ms", "2000")
                    .with("request.timeout.ms", "2000");
            String topic = broker.topic("events", 1);
            broker.send(topic, null, "before");
            var rows = Collected.from(read(kafka, topic, env));
            String savepoint;
            try (Job job = Job.start(env)) {
                job.await("a watermark", () -> rows.watermark() > 0);
                broker.stop();
                long stopped = System.currentTimeMillis();
                job.await("word of the wait", () -> said.contains("has waited for Kafka since"));
                job.await("a long outage", () -> System.currentTimeMillis() > stopped + 12_000);
                broker.resume();
                broker.send(topic, null, "prompt");
                job.await("the first producer", () -> rows.rows().size() == 2);
                job.awaitCheckpoints(8);
                broker.send(record(topic, 0, stopped, null, "delayed"));
                job.await("time to move on", () -> rows.watermark() > stopped);
                savepoint = job.stop(folder);
            }
            assertThat(rows.arrivals()).hasSize(3).allMatch(row -> row.watermark() < row.time());

            broker.send(topic, null, "backlog");
            broker.stop();
            var resumed = LocalFlink.environment(1);
            var rest = Collected.from(read(kafka, topic, resumed));
            try (Said again = new Said();
                    Job job = Job.resume(resumed, savepoint)) {
                job.await("word of the wait", () -> again.contains("has waited for Kafka since"));
                job.awaitCheckpoints(2);
                broker.resume();
                job.await("the backlog", () -> rest.rows().equals(List.of("backlog")));
            }
        }
    }

    @Test
    @Tag("long")
    void aJobThatGetsNoRowSaysWhatItWaitsFor() throws Exception {
        String table = BROKER.topic("table", 2);
        String silent = BROKER.topic("silent", 1);
        var changes = Collected.from(Topics.table(table).read(env).rows());
        Collected.from(Topics.events(silent).waitForQuietPartitions().read(env).rows());

        try (var open = new OpenTransaction(record(table, 1, null, "a", "1"));
                Said said = new Said();
                Job job = Job.start(env)) {
            job.await("the transaction", () -> said.contains("open transaction in topic " + table + ", partition 1"));
            job.await("the silence", () -> said.contains(silent + ", partition 0, at offset 0, which holds time back"));
            assertThat(changes.watermark()).isEqualTo(Times.START);
            open.abort();
        }
    }

    private static DataStream<String> read(KafkaCluster kafka, String topic, StreamExecutionEnvironment env) {
        return KafkaInput.events(kafka, topic, TEXT).uid(topic).read(env).rows();
    }
}
