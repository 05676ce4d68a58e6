package dev.braid.e2e.time;

import static dev.braid.e2e.Broker.record;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.IntervalJoin;
import dev.braid.view.sql.SqlScript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** History from a file and live rows from a topic, in one union: the file's end is not the end of time. */
@Tag("long")
class FileBesideTopicTest {
    private static final Broker BROKER = Broker.shared();
    private static final KafkaCluster KAFKA = KafkaCluster.at(BROKER.address()).with("fetch.max.wait.ms", "30");

    @TempDir
    Path folder;

    private String orders;
    private String payments;
    private String history;

    @Test
    void rowsThatComeAfterAQuietSpellAreJoinedInJavaAndInSqlAlsoAfterARestore() throws Exception {
        orders = BROKER.topic("orders", 2);
        payments = BROKER.topic("payments", 1);
        history = Files.writeString(
                        folder.resolve("history.csv"), "id,at\nold,2020-01-01T00:00:00Z\nolder,2020-01-01T01:00:00Z\n")
                .toString();

        var env = LocalFlink.environment(2);
        List<Collected<String>> first = List.of(inJava(env), inSql(env));
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the quiet topics to let time pass", () -> first.stream().allMatch(rows -> rows.watermark() > 0));
            sendPair("a");
            job.await(
                    "the live pair",
                    () -> first.stream().allMatch(rows -> rows.rows().contains("a a")));
            savepoint = job.stop(folder);
        }
        first.forEach(rows -> assertThat(rows.rows()).containsExactlyInAnyOrder("old old", "older older", "a a"));

        env = LocalFlink.environment(2);
        List<Collected<String>> second = List.of(inJava(env), inSql(env));
        try (Job job = Job.resume(env, savepoint)) {
            BROKER.send(record(orders, 0, null, null, "{\"id\":\"unpaid\"}"));
            sendPair("b");
            job.await(
                    "an unmatched row",
                    () -> second.stream().allMatch(rows -> rows.rows().contains("unpaid null")));
        }
        second.forEach(rows -> assertThat(rows.rows()).containsExactlyInAnyOrder("b b", "unpaid null"));
    }

    private void sendPair(String id) throws Exception {
        String row = "{\"id\":\"" + id + "\"}";
        long now = System.currentTimeMillis();
        BROKER.send(List.of(record(orders, 1, now, null, row), record(payments, 0, now, null, row)));
    }

    private Collected<String> inJava(StreamExecutionEnvironment env) {
        return Collected.from(IntervalJoin.of(all(env, orders), all(env, payments))
                .on(row -> String.valueOf(row.get("id")), row -> String.valueOf(row.get("id")))
                .between(Duration.ofSeconds(-1), Duration.ofSeconds(1))
                .uid("join")
                .left((order, payment) -> order.get("id") + " " + (payment == null ? null : payment.get("id")))
                .output());
    }

    private DataStream<JsonRecord> all(StreamExecutionEnvironment env, String topic) {
        FileInput<JsonRecord> file = FileInput.of(history).time("at");
        DataStream<JsonRecord> live = KafkaInput.events(KAFKA, topic, JsonFormat.of(JsonRecord.class))
                .uid(topic)
                .read(env)
                .rows();
        return FileRows.read(env, topic + "-history", file).rows(file).union(live);
    }

    private Collected<String> inSql(StreamExecutionEnvironment env) {
        String script = """
                CREATE STREAM history (id VARCHAR, at TIMESTAMP) WITH (PATH='%s', TIMESTAMP='at');
                CREATE STREAM orders (id VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM payments (id VARCHAR) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
                CREATE STREAM o AS SELECT id FROM history UNION ALL SELECT id FROM orders;
                CREATE STREAM p AS SELECT id FROM history UNION ALL SELECT id FROM payments;
                CREATE STREAM paid AS SELECT o.id AS a, p.id AS b FROM o LEFT JOIN p WITHIN 1 SECOND ON o.id = p.id;
                """.formatted(history, orders, payments);
        return Collected.from(
                SqlScript.parse(script).in(env).kafka(KAFKA).stream("paid").map(row -> row.get(0) + " " + row.get(1)));
    }
}
