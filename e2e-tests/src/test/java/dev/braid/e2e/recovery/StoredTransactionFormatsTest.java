package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.JsonFormat;
import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.KafkaInput;
import dev.braid.connect.kafka.KafkaOutput;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.view.Pull;
import dev.braid.join.LookupJoin;
import dev.braid.table.ChangelogTable;
import dev.braid.view.Aggregate;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import dev.braid.view.server.ViewTopic;
import dev.braid.view.step.StepClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A job of an earlier Braid, from topics to topics, died after a savepoint and before any commit. Each output has one
 * transaction that the savepoint holds, which the restore must commit, and a later one, which it must abort.
 */
public class StoredTransactionFormatsTest {
    private static final String SAVEPOINT = "transactions.gz";
    private static final String OPEN = "transactions.json";
    private static final String EVENTS = "sales";
    private static final String TABLE = "counts";
    private static final String VIEW = "totals";
    private static final long START = 1_700_000_000_000L;
    private static final int STORED = 6;
    private static final int ABORTED = 8;
    private static final int ORDERS = 10;

    public record Total(String land, long orders) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#alsoOfFlink120")
    void openTransactionsAreCommittedOrAborted(Path saved) throws Exception {
        try (Broker broker = Broker.start();
                ViewServer server = ViewServer.builder().port(0).start()) {
            create(broker);
            order(broker, 0, ORDERS);
            OpenTransaction.reopen(saved.resolve(OPEN), broker);
            server.follow(VIEW, view(broker));

            String savepoint = TopicIds.adopted(Savepoints.unpack(saved.resolve(SAVEPOINT), folder), broker);
            try (Job job = Job.resume(job(broker, 2, "200ms"), savepoint)) {
                job.await("every sale", () -> broker.values(EVENTS).size() >= ORDERS);
                job.await("the table", () -> broker.fold(TABLE).equals(Map.of("NO", "5", "SE", "5")));
                job.await(
                        "the view",
                        () -> Pull.of(server.uri(), "SELECT * FROM " + VIEW)
                                .rows()
                                .equals(List.of("[\"NO\",5]", "[\"SE\",5]")));
                job.stop(folder);
            }
            assertThat(broker.values(EVENTS))
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ORDERS)
                            .mapToObj(id -> id + (id % 2 == 0 ? " NO" : " SE"))
                            .toList());
        }
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        try (Broker broker = Broker.start()) {
            create(broker);
            order(broker, 0, STORED);
            OpenTransaction.skipTo(10, broker);
            try (Job job = Job.start(job(broker, 1, "10min"))) {
                awaitWritten(job, broker, STORED);
                String savepoint = job.client()
                        .triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                        .get();
                List<OpenTransaction> open = new ArrayList<>(OpenTransaction.in(broker, List.of()));
                assertThat(open).extracting(OpenTransaction::topic).containsExactlyInAnyOrder(EVENTS, TABLE, VIEW);

                order(broker, STORED, ABORTED);
                awaitWritten(job, broker, ABORTED);
                open.addAll(OpenTransaction.in(broker, open));
                assertThat(open).hasSize(6);
                OpenTransaction.write(
                        open,
                        Savepoints.pack(TopicIds.hidden(savepoint, broker), SAVEPOINT)
                                .resolve(OPEN));
            }
        }
    }

    private static void awaitWritten(Job job, Broker broker, int orders) throws Exception {
        job.await("the sales", () -> OpenTransaction.uncommitted(broker, EVENTS).size() == orders);
        for (String topic : List.of(TABLE, VIEW)) {
            job.await(
                    topic,
                    () -> OpenTransaction.uncommitted(broker, topic).stream()
                                    .filter(record -> String.valueOf(record.value())
                                            .matches("(.*\"orders\":)?" + orders / 2 + "}?"))
                                    .count()
                            >= 2);
        }
    }

    private static StreamExecutionEnvironment job(Broker broker, int parallelism, String checkpoints) {
        StreamExecutionEnvironment env = LocalFlink.environment(
                parallelism,
                Configuration.fromMap(Map.of(
                        "execution.checkpointing.data-inline-threshold",
                        "1mb",
                        "execution.checkpointing.interval",
                        checkpoints)));
        KafkaCluster kafka = KafkaCluster.at(broker.address());
        SimpleStringSchema text = new SimpleStringSchema();
        DataStream<String> orders =
                KafkaInput.events(kafka, "orders", text).uid("orders").read(env).rows();
        ChangelogTable<String, String> lands = ChangelogTable.fromChanges(KafkaInput.table(kafka, "lands", text, text)
                        .uid("lands-topic")
                        .read(env)
                        .rows())
                .keepForever()
                .uid("lands");
        DataStream<String> sales = LookupJoin.of(orders, lands)
                .on(id -> Integer.parseInt(id) % 2 == 0 ? "even" : "odd")
                .uid("lookup")
                .left((id, land) -> id + " " + land)
                .output();

        KafkaOutput.events(kafka, EVENTS, text).uid(EVENTS).write(sales);
        KafkaOutput.table(kafka, TABLE, text, JsonFormat.of(Long.class))
                .uid(TABLE)
                .write(ChangelogTable.fromUpserts(sales, sale -> sale)
                        .keepForever()
                        .uid("sold")
                        .groupBy(StoredTransactionFormatsTest::land)
                        .count()
                        .uid("counted")
                        .changes());
        ZStream<Total> totals = ZStream.inserts(StepClock.create(env, "clock").stamp(sales))
                .groupBy(StoredTransactionFormatsTest::land)
                .uid("totalled")
                .aggregate(Aggregate.count(), Total::new, Types.POJO(Total.class));
        view(broker)
                .write(Served.view(VIEW, totals, Columns.ofRecord(Total.class).key("land")));
        return env;
    }

    private static String land(String sale) {
        return sale.substring(sale.indexOf(' ') + 1);
    }

    private static ViewTopic view(Broker broker) {
        return ViewTopic.of(KafkaCluster.at(broker.address()), VIEW).partitions(1);
    }

    private static void create(Broker broker) throws Exception {
        Map<String, String> compacted = Map.of("cleanup.policy", "compact", "min.compaction.lag.ms", "3600000");
        broker.create("orders", 2, Map.of());
        broker.create(EVENTS, 1, Map.of());
        for (String topic : List.of("lands", TABLE, VIEW)) {
            broker.create(topic, 1, compacted);
        }
        broker.send(
                List.of(Broker.record("lands", 0, START, "even", "NO"), Broker.record("lands", 0, START, "odd", "SE")));
    }

    private static void order(Broker broker, int from, int until) throws Exception {
        broker.send(IntStream.range(from, until)
                .mapToObj(id -> Broker.record("orders", id % 2, START + id, null, String.valueOf(id)))
                .toList());
    }
}
