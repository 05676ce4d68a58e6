package dev.braid.e2e.time;

import static dev.braid.e2e.Broker.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.ttl.BraidOptions;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that would restart for ever stops instead, leaves its checkpoint, and goes on once it has the remedy. */
class StoppedJobTest {
    private static final Broker BROKER = Broker.shared();
    private static final KafkaCluster KAFKA = KafkaCluster.at(BROKER.address()).with("fetch.max.wait.ms", "30");
    private static final long MINUTE = 60_000;

    @TempDir
    Path folder;

    private String left;
    private String right;

    @BeforeEach
    void createTopics() throws Exception {
        left = BROKER.topic("left", 1);
        right = BROKER.topic("right", 1);
        send(left, "a", 60 * MINUTE);
        send(right, "x", 60 * MINUTE);
    }

    @Test
    void aLateRowStopsAJavaJobWhichResumesOnceItReadsTheLateOutput() throws Exception {
        var env = environment();
        stopAtALateRow(env, Collected.from(join(env).output()), "lateLeft()");

        env = environment();
        var result = join(env);
        var pairs = Collected.from(result.output());
        var late = Collected.from(result.lateLeft());
        try (Job job = Job.resume(env, lastCheckpoint())) {
            send(right, "y", 60 * MINUTE + 1);
            job.await(
                    "the late row and a pair",
                    () -> !late.rows().isEmpty() && !pairs.rows().isEmpty());
        }
        assertThat(late.rows()).containsExactly(json("straggler"));
        assertThat(pairs.rows()).containsExactly(json("a") + json("y"));
    }

    @Test
    void aLateRowStopsAScriptWhichResumesOnceItReadsOrDropsThem() throws Exception {
        var env = environment();
        SqlJob script = script(env);
        var first = Collected.from(script.stream("pairs"));
        assertThat(script.late()).as("asked for, and not read").isPresent();
        stopAtALateRow(env, first, "SqlJob's late()");
        String checkpoint = lastCheckpoint();
        send(right, "y", 60 * MINUTE + 1);

        env = environment();
        script = script(env);
        Collected.from(script.stream("pairs"));
        Collected<JsonRecord> late = Collected.from(script.late().orElseThrow());
        try (Job job = Job.resume(env, checkpoint)) {
            job.await("the late row", () -> !late.rows().isEmpty());
        }
        assertThat(late.rows()).singleElement().asString().contains("straggler");

        env = environment();
        Collected<SqlRow> pairs = Collected.from(script(env).dropLate().stream("pairs"));
        try (Job job = Job.resume(env, checkpoint)) {
            send(left, "b", 60 * MINUTE + 1);
            job.await("the pairs after the late row", () -> pairs.rows().size() == 3);
        }
    }

    @Test
    void aDrainedSavepointIsRefusedUntilTimeIsReopened() throws Exception {
        var env = environment();
        var first = Collected.from(join(env).output());
        String drained;
        try (Job job = Job.start(env)) {
            job.await("a pair", () -> !first.rows().isEmpty());
            drained = job.stop(folder.resolve("savepoints"), true, SavepointFormatType.CANONICAL);
        }
        send(left, "b", 61 * MINUTE);
        send(right, "y", 61 * MINUTE);

        env = environment();
        Collected.from(join(env).lateLeft());
        try (Job job = Job.resume(env, drained)) {
            assertThatThrownBy(job::awaitEnd).rootCause().hasMessageContainingAll("--drain", "braid.time.reopen-at");
        }

        env = environment();
        env.configure(new Configuration().set(BraidOptions.REOPEN_TIME_AT, "1970-01-01T01:00:30Z"));
        var pairs = Collected.from(join(env).output());
        try (Job job = Job.resume(env, drained)) {
            job.await("a pair", () -> !pairs.rows().isEmpty());
        }
        assertThat(pairs.rows()).containsExactly(json("b") + json("y"));
    }

    private void stopAtALateRow(StreamExecutionEnvironment env, Collected<?> pairs, String remedy) throws Exception {
        try (Job job = Job.start(env)) {
            job.await("a pair, and time to close", () -> !pairs.rows().isEmpty() && pairs.watermark() > MINUTE);
            job.awaitCheckpoints(2);
            send(left, "straggler", MINUTE);
            assertThatThrownBy(job::awaitEnd).rootCause().hasMessageContainingAll("straggler", remedy, "dropLate()");
            assertThat(job.restarts()).isZero();
        }
    }

    /** Flink's own default for retaining checkpoints, which is not to. */
    private StreamExecutionEnvironment environment() {
        String checkpoints = folder.resolve("checkpoints").toUri().toString();
        return LocalFlink.environment(
                1, LocalFlink.restarting().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints));
    }

    private JoinResult<String, String, String> join(StreamExecutionEnvironment env) {
        return IntervalJoin.of(read(env, left), read(env, right))
                .on(row -> "k", row -> "k")
                .between(Duration.ZERO, Duration.ofSeconds(10))
                .uid("join")
                .inner((l, r) -> l + r);
    }

    private static DataStream<String> read(StreamExecutionEnvironment env, String topic) {
        return KafkaInput.events(KAFKA, topic, new SimpleStringSchema())
                .uid(topic)
                .read(env)
                .rows();
    }

    private SqlJob script(StreamExecutionEnvironment env) {
        return SqlScript.parse("""
                CREATE STREAM l (k INT, name VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM r (k INT, name VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM pairs AS SELECT l.name AS a, r.name AS b FROM l JOIN r WITHIN 10 SECONDS ON l.k = r.k;
                """.formatted(left, right)).in(env).kafka(KAFKA);
    }

    private String lastCheckpoint() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            List<Path> complete =
                    files.filter(file -> file.endsWith("_metadata")).toList();
            return complete.stream()
                    .max(Comparator.naturalOrder())
                    .orElseThrow()
                    .getParent()
                    .toUri()
                    .toString();
        }
    }

    private static void send(String topic, String name, long time) throws Exception {
        BROKER.send(record(topic, 0, time, null, json(name)));
    }

    private static String json(String name) {
        return "{\"k\":1,\"name\":\"" + name + "\"}";
    }
}
