package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view's topic through the life of its jobs, on a real broker. */
class ViewTopicTest {
    public record Stock(String item, int count) {}

    private static final Columns<Stock> BY_ITEM = Columns.ofRecord(Stock.class).key("item");

    private final Broker broker = Broker.shared();
    private final KafkaCluster kafka = KafkaCluster.at(broker.address());

    @Test
    void aServerFollowsTheTopicThroughNewJobsAndColumns(@TempDir Path store) throws Exception {
        String name = broker.name("stock");
        ViewTopic topic = ViewTopic.of(kafka, name).partitions(3);
        try (ViewServer server = ViewServer.builder().port(0).directory(store).start()) {
            server.follow("stock", topic);
            Await.until("the reason", () -> ask(server).body().contains("it does not exist"));

            write(topic, "stock", BY_ITEM, new Stock("ant", 1), new Stock("bee", 2));
            await(server, "[\"ant\",1]", "[\"bee\",2]");

            write(topic, "stock", BY_ITEM, new Stock("bee", 3), new Stock("cat", 3));
            await(server, "[\"bee\",3]", "[\"cat\",3]");
            assertThat(broker.fold(name))
                    .containsOnlyKeys("{\"item\":\"bee\"}", "{\"item\":\"cat\"}")
                    .containsValue("{\"item\":\"bee\",\"count\":3}");

            write(
                    topic,
                    "stock",
                    Columns.<Stock>of(row -> List.of(row.count())).column("n", "INT"),
                    new Stock("x", 7),
                    new Stock("y", 7));
            await(server, "[7]", "[7]");
        }
        try (ViewServer restarted =
                ViewServer.builder().port(0).directory(store).start()) {
            restarted.follow("stock", topic);
            Await.until("the view", () -> ask(restarted).isReady());
            assertThat(ask(restarted).rows()).containsExactly("[7]", "[7]");
        }
        assertThatThrownBy(() -> write(topic, "other", BY_ITEM, new Stock("ant", 1)))
                .hasStackTraceContaining("holds the view stock; give other a topic of its own");
    }

    @Test
    void aTopicThatIsNotFitForAViewIsLeftAlone() throws Exception {
        ViewTopic plain = ViewTopic.of(kafka, broker.topic("plain", 1));
        assertThatThrownBy(() -> write(plain, "stock", BY_ITEM, new Stock("ant", 1)))
                .hasMessageContaining("set its cleanup.policy to compact");

        String used = broker.create(
                broker.name("used"), 1, Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "60000"));
        broker.send(used, "mine", "keep");
        assertThatThrownBy(() -> write(ViewTopic.of(kafka, used), "stock", BY_ITEM, new Stock("ant", 1)))
                .hasStackTraceContaining("holds a record that no Braid view wrote");
        assertThat(broker.fold(used)).isEqualTo(Map.of("mine", "keep"));
    }

    @Test
    void aTopicThatHasLostRecordsIsNotServedUntilItsJobHasWrittenItAgain(@TempDir Path folder) throws Exception {
        String source = broker.compactedTopic("source", 1);
        String name = broker.name("stock");
        ViewTopic topic = ViewTopic.of(kafka, name).partitions(1);
        ViewServer.Builder stored = ViewServer.builder().port(0).directory(folder.resolve("store"));
        broker.send(source, "ant", "1");
        String savepoint;
        try (Job job = Job.start(following(source, topic))) {
            try (ViewServer server = stored.start()) {
                server.follow("stock", topic);
                await(server, "[\"ant\",\"1\"]");
            }
            broker.send(source, "bee", "2");
            job.await("the second row", () -> broker.fold(name).size() == 2);
            savepoint = job.stop(folder);
        }
        long lastRow = broker.committed(name).stream()
                .filter(record -> record.value() != null)
                .mapToLong(ConsumerRecord::offset)
                .max()
                .orElseThrow();
        setCleanupPolicy(name, "delete");
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(lastRow + 1)))
                .all()
                .get();
        setCleanupPolicy(name, "compact");

        try (ViewServer resumed = stored.start();
                ViewServer fresh = ViewServer.builder().port(0).start()) {
            for (ViewServer server : List.of(resumed, fresh)) {
                server.follow("stock", topic);
                Await.until("the reason", () -> {
                    Pull answer = ask(server);
                    assertThat(answer.isReady()).as(answer.body()).isFalse();
                    return answer.body().contains("lost records (partition 0, offsets 0 to " + lastRow + ")");
                });
            }
            try (Job job = Job.resume(following(source, topic), savepoint)) {
                job.awaitRunning();
                await(resumed, "[\"ant\",\"1\"]", "[\"bee\",\"2\"]");
                await(fresh, "[\"ant\",\"1\"]", "[\"bee\",\"2\"]");
            }
        }
    }

    @Test
    void aRowThatOutgrowsItsTopicIsAbsentUntilItFitsAgain() throws Exception {
        String source = broker.compactedTopic("source", 1);
        String name = broker.create(
                broker.name("tight"),
                2,
                Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "60000", "max.message.bytes", "2000"));
        ViewTopic topic = ViewTopic.of(kafka, name);
        try (ViewServer server = ViewServer.builder().port(0).start();
                Job job = Job.start(following(source, topic.dropOversized()))) {
            server.follow("stock", topic);
            job.awaitRunning();
            broker.send(source, "ant", "1");
            broker.send(source, "bee", "2");
            await(server, "[\"ant\",\"1\"]", "[\"bee\",\"2\"]");
            broker.send(source, "ant", "9".repeat(2000));
            await(server, "[\"bee\",\"2\"]");
            broker.send(source, "ant", "3");
            await(server, "[\"ant\",\"3\"]", "[\"bee\",\"2\"]");
        }
    }

    @Test
    void aViewWhoseTransactionWasAbortedIsWrittenAgainFromItsState(@TempDir Path folder) throws Exception {
        LocalFlink.assumeNoEarlyCheckpoint();
        String source = broker.compactedTopic("source", 1);
        String name = broker.name("stock");
        ViewTopic topic = ViewTopic.of(kafka, name).partitions(1);
        broker.send(source, "ant", "1");
        StreamExecutionEnvironment env = following(source, topic);
        env.enableCheckpointing(Duration.ofDays(1000).toMillis());
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await(
                    "the row",
                    () -> kafka.endOffsets(List.of(name)).values().stream().anyMatch(end -> end > 1));
            job.awaitRunning();
            savepoint = job.client()
                    .triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
        }
        broker.admin()
                .fenceProducers(List.of("braid-view." + name + ".-pool.-0-0"))
                .all()
                .get();
        assertThat(broker.fold(name)).isEmpty();

        try (Job job = Job.resume(following(source, topic), savepoint)) {
            job.await("the row", () -> broker.fold(name).containsKey("{\"item\":\"ant\"}"));
        }
    }

    private void setCleanupPolicy(String name, String policy) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        ConfigEntry setting = new ConfigEntry("cleanup.policy", policy);
        broker.admin()
                .incrementalAlterConfigs(Map.of(topic, List.of(new AlterConfigOp(setting, AlterConfigOp.OpType.SET))))
                .all()
                .get();
        Await.until(
                "the new policy",
                () -> broker.admin().describeConfigs(List.of(topic)).all().get().values().stream()
                        .allMatch(config -> config.get(setting.name()).value().equals(policy)));
    }

    private StreamExecutionEnvironment following(String source, ViewTopic topic) {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        SimpleStringSchema text = new SimpleStringSchema();
        DataStream<Change<String, Tuple2<String, String>>> changes = KafkaInput.table(kafka, source, text, text)
                .uid("source")
                .read(env)
                .rows()
                .map(
                        change -> Change.upsert(change.key(), Tuple2.of(change.key(), change.value())),
                        Change.type(Types.STRING, Types.TUPLE(Types.STRING, Types.STRING)));
        Columns<Tuple2<String, String>> columns = Columns.<Tuple2<String, String>>of(row -> List.of(row.f0, row.f1))
                .column("item", "STRING")
                .column("note", "STRING")
                .key("item");
        topic.write(Served.table(
                "stock", ChangelogTable.fromChanges(changes).keepForever().uid("stock"), columns));
        return env;
    }

    private static void write(ViewTopic topic, String name, Columns<Stock> columns, Stock... rows) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        DataStream<Weighted<Stock>> oneStep = env.fromData(rows)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Stock>noWatermarks().withTimestampAssigner((row, none) -> 1))
                .map(row -> Weighted.of(row, 1), Weighted.type(TypeInformation.of(Stock.class)));
        topic.write(Served.view(name, ZStream.of(oneStep), columns));
        Job.run(env);
    }

    private static Pull ask(ViewServer server) throws Exception {
        return Pull.of(server.uri(), "SELECT * FROM stock");
    }

    private static void await(ViewServer server, String... rows) throws Exception {
        Await.until(List.of(rows).toString(), () -> ask(server).rows().equals(List.of(rows)));
    }
}
