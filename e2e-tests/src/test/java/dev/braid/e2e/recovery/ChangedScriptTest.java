package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script on endless, quiet topics gains and changes views, after retention has taken its table's records. */
@Tag("long")
class ChangedScriptTest {
    private static final Broker BROKER = Broker.shared();
    private static final int ITEMS = 6_000;
    private static final String SOURCES = """
            CREATE TABLE items (id VARCHAR PRIMARY KEY, kind INT, price INT)
              WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
            CREATE TABLE kinds (kind INT PRIMARY KEY, label VARCHAR) WITH (PATH='%s');
            CREATE STREAM sales (kind INT) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');
            CREATE TABLE named AS SELECT label, COUNT(*) AS n FROM items JOIN kinds USING (kind) GROUP BY label;
            CREATE TABLE by_kind AS SELECT kind, COUNT(*) AS n FROM items GROUP BY kind;
            """;
    private static final String FIRST = """
            CREATE TABLE changing AS SELECT kind, SUM(price) AS total FROM items GROUP BY kind;
            """;
    private static final String SECOND = """
            CREATE TABLE changing AS SELECT kind, SUM(price) + 1 AS total FROM items GROUP BY kind HAVING kind > 0;
            CREATE TABLE counted AS SELECT COUNT(*) AS n FROM items JOIN kinds USING (kind);
            CREATE TABLE padded AS SELECT n FROM named UNION ALL SELECT 1;
            CREATE STREAM stocked AS SELECT b.n FROM sales s JOIN by_kind b ON s.kind = b.kind;
            """;

    @TempDir
    Path folder;

    private String sources;

    @Test
    void newViewsCopiesTopicsAndLookupsAreFilledFromState() throws Exception {
        String items = BROKER.topic("items", 2);
        String sales = BROKER.topic("sales", 1);
        Path kinds = Files.writeString(folder.resolve("kinds.csv"), "kind,label\n0,even\n1,odd\n");
        sources = SOURCES.formatted(items, kinds, sales);
        BROKER.send(IntStream.range(0, ITEMS)
                .mapToObj(id -> Broker.record(items, id % 2, null, "i" + id, "{\"kind\":" + id % 2 + ",\"price\":2}"))
                .toList());

        String savepoint;
        try (ViewServer server = ViewServer.builder().port(0).start();
                Job job = start(FIRST, 2, null, server, "changing")) {
            await(job, server, "changing", "[0,6000]", "[1,6000]");
            job.await("the file's rows", () -> BROKER.fold("NAMED").size() == 2);
            savepoint = job.stop(folder);
        }
        Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
        for (int partition = 0; partition < 2; partition++) {
            all.put(new TopicPartition(items, partition), RecordsToDelete.beforeOffset(ITEMS / 2));
        }
        BROKER.admin().deleteRecords(all).all().get();

        String[] served = {"changing", "counted", "padded", "by_kind"};
        try (ViewServer server = ViewServer.builder().port(0).start();
                Job job = start(SECOND, 3, savepoint, server, served)) {
            // As soon as it runs, and so wherever the fill has come to.
            savepoint = job.stop(folder);
        }
        try (ViewServer server = ViewServer.builder().port(0).start();
                Job job = start(SECOND, 1, savepoint, server, served)) {
            assertThat(firstAnswer(job, server, "counted")).containsExactly("[6000]");
            assertThat(firstAnswer(job, server, "padded")).containsExactlyInAnyOrder("[1]", "[3000]", "[3000]");
            assertThat(firstAnswer(job, server, "by_kind")).containsExactly("[0,3000]", "[1,3000]");
            await(job, server, "changing", "[1,6001]");

            BROKER.send(Broker.record(sales, 0, null, null, "{\"kind\":0}"));
            job.await("the lookup", () -> BROKER.values("STOCKED").size() == 1);
            BROKER.send(Broker.record(items, 1, null, "i1", null));
            await(job, server, "counted", "[5999]");
            await(job, server, "changing", "[1,5999]");
            job.await(
                    "the topics",
                    () -> BROKER.values("COUNTED").size() == 2
                            && BROKER.values("CHANGING").size() == 4);
        }
        assertThat(BROKER.values("STOCKED").get(0)).contains("3000");
        assertThat(BROKER.values("COUNTED")).containsExactlyInAnyOrder("{\"n\":6000}", "{\"n\":5999}");
        assertThat(BROKER.fold("CHANGING").values()).containsExactly("{\"kind\":1,\"total\":5999}");
    }

    @Test
    void aChangedViewCannotKeepATopicThatWouldKeepItsOldKeys() throws Exception {
        sources = "CREATE TABLE stock (id VARCHAR PRIMARY KEY, n INT) WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='JSON');"
                .formatted(BROKER.topic("stock", 1));
        String view =
                "CREATE TABLE low WITH (KAFKA_TOPIC='%s', VALUE_FORMAT='DELIMITED') AS SELECT * FROM stock WHERE n < "
                        .formatted(BROKER.name("low"));
        try (ViewServer server = ViewServer.builder().port(0).start()) {
            String savepoint;
            try (Job job = start(view + 5, 1, null, server)) {
                savepoint = job.stop(folder);
            }
            try (Job job = start(view + 3, 1, savepoint, server)) {
                assertThatThrownBy(job::awaitEnd)
                        .hasStackTraceContaining("the rows that it had would stay in the topic");
            }
        }
    }

    private Job start(String views, int parallelism, @Nullable String savepoint, ViewServer server, String... served)
            throws Exception {
        Configuration settings = new Configuration();
        if (savepoint != null) {
            settings.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint)
                    .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
        }
        StreamExecutionEnvironment env = LocalFlink.environment(parallelism, settings);
        SqlJob job = SqlScript.parse(sources + views).in(env).kafka(KafkaCluster.at(BROKER.address()));
        job.writeTopics();
        for (String view : served) {
            server.serve(job.served(view));
        }
        return Job.start(env.getStreamGraph());
    }

    private static List<String> firstAnswer(Job job, ViewServer server, String view) throws Exception {
        Pull[] answer = new Pull[1];
        job.await(view + " to be ready", () -> {
            answer[0] = Pull.of(server.uri(), "SELECT * FROM " + view);
            return answer[0].isReady();
        });
        return answer[0].rows();
    }

    private static void await(Job job, ViewServer server, String view, String... rows) throws Exception {
        job.await(
                view + " to be " + List.of(rows),
                () -> Pull.of(server.uri(), "SELECT * FROM " + view).rows().equals(List.of(rows)));
    }
}
