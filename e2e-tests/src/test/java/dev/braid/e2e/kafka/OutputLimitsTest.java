package dev.braid.e2e.kafka;

import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static dev.braid.e2e.kafka.Topics.TEXT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.Stopped;
import dev.braid.table.Change;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlScript;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results that a topic cannot take or would not keep. A job that is set to restart for ever must stop. */
class OutputLimitsTest {
    private static final String LARGE = "x".repeat(1_200_000);

    private final StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restarting());

    @Test
    void aResultAboveTheTopicsLimitIsNamedThoughItsReportsWereAskedFor() throws Exception {
        String topic = BROKER.topic("out", 1);
        KafkaOutput<String> output = KafkaOutput.events(KAFKA, topic, TEXT).uid("out");
        output.write(env.fromData("small", LARGE));
        output.rejected();

        assertThat(Stopped.message(() -> Job.run(env)))
                .startsWith("a result (value xxx")
                .contains(topic + ": its record has 1,200,074 bytes, and the topic's max.message.bytes is 1,048,588")
                .endsWith("dropOversized()")
                .hasSizeLessThan(600);
    }

    @Test
    void theProducersLimitIsNamedToo() throws Exception {
        KafkaOutput.events(KAFKA.with("max.request.size", "2000"), BROKER.topic("out", 1), TEXT)
                .uid("out")
                .write(env.fromData("x".repeat(2000)));

        assertThat(Stopped.message(() -> Job.run(env))).contains("the producer's max.request.size is 2,000");
    }

    @Test
    void aRaisedLimitOrCompressionLetsTheResultThrough() throws Exception {
        String roomy = BROKER.create(BROKER.name("roomy"), 1, Map.of("max.message.bytes", "2000000"));
        String usual = BROKER.topic("usual", 1);
        DataStream<String> rows = env.fromData(LARGE);
        KafkaOutput.events(KAFKA, roomy, TEXT).uid("roomy").write(rows);
        KafkaOutput.events(KAFKA.with("compression.type", "gzip"), usual, TEXT)
                .uid("usual")
                .write(rows);
        Job.run(env);

        awaitValues(roomy, List.of(LARGE));
        awaitValues(usual, List.of(LARGE));
    }

    @Test
    void everyResultAroundTheLimitIsWrittenOrReported() throws Exception {
        String topic = BROKER.create(BROKER.name("tight"), 1, Map.of("max.message.bytes", "1000"));
        List<String> rows = IntStream.range(900, 960).mapToObj("x"::repeat).toList();
        KafkaOutput<String> output = KafkaOutput.events(KAFKA, topic, TEXT).uid("out");
        output.write(env.fromData(rows.subList(0, 45).toArray(String[]::new))
                .union(env.fromData(rows.subList(45, 60).toArray(String[]::new))));
        Collected<JsonRecord> reports = Collected.from(output.rejected());
        Job.run(env);

        // A batch's header and a record's lengths take 70 bytes.
        awaitValues(topic, rows.subList(0, 31));
        assertThat(reports.rows())
                .allMatch(report -> topic.equals(report.text("topic")))
                .extracting(report -> report.text("value"))
                .containsExactlyInAnyOrderElementsOf(rows.subList(31, 60));
    }

    @Test
    void aTablesDroppedRowLeavesNoOutdatedOneBehind() throws Exception {
        String topic = BROKER.compactedTopic("table", 1);
        KafkaOutput.table(KAFKA, topic, TEXT, TEXT)
                .dropOversized()
                .uid("out")
                .write(changes("a", "old", "a", LARGE, LARGE, "of a long key", "b", "kept"));
        Job.run(env);

        Await.until("the commit", () -> !BROKER.values(topic).isEmpty());
        assertThat(BROKER.fold(topic)).isEqualTo(Map.of("b", "kept"));
    }

    @Test
    void aScriptsStreamsAndViewsStopOrReportOrDrop() throws Exception {
        String in = BROKER.topic("in", 1);
        BROKER.send(in, null, "{\"k\":\"a\",\"v\":\"" + "x".repeat(600_000) + "\"}");
        BROKER.send(in, null, "{\"k\":\"b\",\"v\":\"y\"}");
        String stream = "STREAM twice WITH (KAFKA_TOPIC='%s') AS SELECT k, v AS v1, v AS v2 FROM s";
        String view = "TABLE twice WITH (KAFKA_TOPIC='%s') AS SELECT k, MIN(v) AS v1, MAX(v) AS v2 FROM s GROUP BY k";
        for (String query : List.of(stream, view)) {
            String out = BROKER.name("twice");
            SqlScript script = SqlScript.parse("CREATE STREAM s (k VARCHAR, v VARCHAR) WITH (KAFKA_TOPIC='" + in
                    + "', VALUE_FORMAT='JSON'); CREATE " + query.formatted(out) + ";");

            assertThat(Stopped.message(() -> run(script, SqlJob::writeTopics)))
                    .contains("too large for the topic " + out, "rejected() of the SqlJob");

            List<Collected<JsonRecord>> reports = new ArrayList<>();
            run(script, job -> {
                job.writeTopics();
                reports.add(Collected.from(job.rejected().orElseThrow()));
            });
            assertThat(reports.get(0).rows()).singleElement().matches(row -> out.equals(row.text("topic")));
            Await.until("the commit", () -> !BROKER.values(out).isEmpty());
            assertThat(BROKER.values(out)).singleElement().asString().contains("\"y\"");

            run(script, job -> job.dropOversized().writeTopics());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "delete, retention.ms, 604800000, after 7d",
        "'compact,delete', retention.bytes, 5000, beyond 5000 bytes"
    })
    void aTableIsNotWrittenWhereRetentionWouldLoseItsRows(String policy, String setting, String value, String when)
            throws Exception {
        String topic = BROKER.create(BROKER.name("lossy"), 1, Map.of("cleanup.policy", policy, setting, value));
        writeTable(KAFKA, topic);
        assertThat(Stopped.message(() -> Job.run(env)))
                .startsWith("the topic " + topic + " would lose rows")
                .contains(when, "Set its cleanup.policy to compact", "acceptLoss(\"" + topic + ":retention\")");
        assertThat(BROKER.values(topic)).isEmpty();

        writeTable(KAFKA.acceptLoss(topic + ":retention"), topic);
        Job.run(env);
        awaitValues(topic, List.of("row"));
    }

    @Test
    void aTableMayGoToATopicThatKeepsEverything() throws Exception {
        String topic = BROKER.create(BROKER.name("kept"), 1, Map.of("retention.ms", "-1"));
        writeTable(KAFKA, topic);
        Job.run(env);
        awaitValues(topic, List.of("row"));
    }

    @Test
    void eventsWithoutKeysCannotGoToACompactedTopic() throws Exception {
        KafkaOutput.events(KAFKA, BROKER.compactedTopic("keys", 1), TEXT)
                .uid("out")
                .write(env.fromData("a"));
        assertThat(Stopped.message(() -> Job.run(env))).contains("takes no record without a key");
    }

    private void run(SqlScript script, Consumer<SqlJob> outputs) throws Exception {
        StreamExecutionEnvironment once = LocalFlink.environment(1);
        once.getCheckpointConfig().disableCheckpointing();
        outputs.accept(script.in(once).kafka(KAFKA).bounded());
        Job.run(once);
    }

    private void writeTable(KafkaCluster kafka, String topic) {
        KafkaOutput.table(kafka, topic, TEXT, TEXT).uid("out").write(changes("key", "row"));
    }

    private DataStream<Change<String, String>> changes(String... keysAndRows) {
        return env.fromData(IntStream.range(0, keysAndRows.length / 2).boxed().toList())
                .map(
                        i -> Change.upsert(keysAndRows[2 * i], keysAndRows[2 * i + 1]),
                        Change.type(Types.STRING, Types.STRING));
    }

    private static void awaitValues(String topic, List<String> expected) throws Exception {
        Await.until("the commit", () -> !BROKER.values(topic).isEmpty());
        assertThat(BROKER.values(topic)).isEqualTo(expected);
    }
}
