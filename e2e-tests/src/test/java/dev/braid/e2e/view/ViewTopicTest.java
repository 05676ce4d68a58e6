package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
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
