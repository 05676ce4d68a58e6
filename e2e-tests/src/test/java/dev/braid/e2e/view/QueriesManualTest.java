package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The example of docs/queries.md that needs Kafka. */
class QueriesManualTest {
    public record Balance(String account, long total) {}

    @Test
    void bothKindsOfServerGiveTheManualsAnswer() throws Exception {
        KafkaCluster kafka = KafkaCluster.at(Broker.shared().address());
        String topicName = Broker.shared().name("balances");
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        ZStream<Balance> totals =
                ZStream.constant(env, "totals", List.of(new Balance("a", 5)), TypeInformation.of(Balance.class));
        try (ViewServer embedded = ViewServer.builder().port(0).start();
                ViewServer follower = ViewServer.builder().port(0).start()) {
            Served balances = Served.view(
                    "balances", totals, Columns.ofRecord(Balance.class).key("account"));

            embedded.serve(balances);

            ViewTopic topic = ViewTopic.of(kafka, topicName);
            topic.write(balances);
            follower.follow("balances", topic);

            Job.run(env);
            for (ViewServer server : List.of(embedded, follower)) {
                String query = "SELECT * FROM balances WHERE account = 'a';";
                Await.until("the view", () -> Pull.of(server.uri(), query).isReady());
                assertThat(Pull.of(server.uri(), query).body()).isEqualTo("""
                        {"queryId":null,"columnNames":["account","total"],"columnTypes":["STRING","BIGINT"],"step":1}
                        ["a",5]
                        """);
            }
        }
    }
}
