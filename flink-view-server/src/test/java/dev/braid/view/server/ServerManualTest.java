package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.step.StepClock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The examples of docs/queries.md, and of this module's Javadoc. The one that needs Kafka is in e2e-tests. */
public class ServerManualTest {
    public record Deposit(String account, long cents) {}

    public record Balance(String account, long total) {}

    @Test
    void listedColumnsServeATuple() throws Exception {
        Columns<Tuple2<String, Long>> columns = Columns.<Tuple2<String, Long>>of(row -> List.of(row.f0, row.f1))
                .column("user_id", "STRING")
                .column("views", "BIGINT")
                .key("user_id");

        try (var fed = new Fed<>(ViewServer.builder(), Fed.QUICK, Types.TUPLE(Types.STRING, Types.LONG), columns)) {
            fed.add(1, Tuple2.of("ann", 3L)).add(1, Tuple2.of("bo", 4L)).close(1);

            assertThat(fed.rows("WHERE user_id = 'ann'")).containsExactly("[\"ann\",3]");
        }
    }

    @Test
    void anEmbeddedServerGivesTheAnswerThatThePageShows() throws Exception {
        int port = 0;
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                1,
                Configuration.fromMap(Map.of(
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "rest.bind-address", "127.0.0.1")));

        DataStream<Deposit> deposits = env.fromData(new Deposit("a", 2), new Deposit("b", 4), new Deposit("a", 3));
        ZStream<Balance> totals = ZStream.inserts(StepClock.create(env, "clock").stamp(deposits))
                .groupBy(Deposit::account)
                .uid("totals")
                .aggregate(Aggregate.sumLong(Deposit::cents), Balance::new, Types.POJO(Balance.class));
        Served balances =
                Served.view("balances", totals, Columns.ofRecord(Balance.class).key("account"));

        ViewServer server = ViewServer.builder().port(port).start();
        try (server) {
            server.serve(balances);
            env.execute();

            // A tick of the clock may fall between the deposits, so the step's number is left open.
            String answer = new Client(server)
                    .ask("SELECT * FROM balances WHERE account = 'a';")
                    .body()
                    .replaceFirst("\"step\":\\d+", "\"step\":1");
            assertThat(Path.of("../docs/queries.md")).content().contains("```json\n" + answer + "```");
        }
    }
}
