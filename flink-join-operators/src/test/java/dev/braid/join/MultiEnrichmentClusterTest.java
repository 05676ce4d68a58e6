package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.table.ChangelogTable;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A multi-enrichment on a running Flink, with the shared shuffle of docs/multi-enrichment.md. */
@Tag("long")
@Timeout(300)
public class MultiEnrichmentClusterTest {
    private static final int PAYMENTS = 5_000;

    @RegisterExtension
    static final MiniClusterExtension CLUSTER = JoinClusterTest.onLoopback();

    public record Payment(long card, String currency, long time) {}

    public record Card(long id, long customer) {}

    public record Customer(long id) {}

    public record Limit(long card, long time) {}

    public record Rate(String currency) {}

    public record Detail(Payment payment, Card card, Customer customer, Miss noCustomer, Rate rate) {}

    public record Checked(Payment payment, Card card, Limit limit) {}

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(
                    new Configuration()
                            .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                            .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(300))
                            .set(CheckpointingOptions.ENABLE_UNALIGNED, true)
                            .set(PipelineOptions.GENERIC_TYPES, false))
            .setParallelism(2);

    /** Card 50 and customer 9 do not exist. A card's limit changes at each time that equals it modulo 50. */
    private final DataStream<Payment> payments =
            timed(rows(PAYMENTS, MultiEnrichmentClusterTest::paymentAt), (payment, previous) -> payment.time());

    private final ChangelogTable<Long, Card> cards = ChangelogTable.fromUpserts(
                    rows(50, id -> new Card(id, id % 10)), Card::id)
            .keepForever()
            .uid("cards");

    @Test
    void aKeyComesFromAnEarlierRow() throws Exception {
        var customers = ChangelogTable.fromUpserts(
                        timed(rows(9, Customer::new), (customer, previous) -> 0), Customer::id)
                .keepForever()
                .uid("customers");
        var rates = ChangelogTable.fromUpserts(rows(1, id -> new Rate("EUR")), Rate::currency)
                .keepForever()
                .uid("rates");

        MultiEnrichment<Payment> enrich = MultiEnrichment.of(payments).uid("details");
        var card = enrich.inner(facts ->
                LookupJoin.of(facts, cards).on(row -> row.fact().card()).uid("card"));
        var customer = enrich.left(facts -> TemporalJoin.of(facts, customers)
                .on(row -> row.get(card).customer())
                .uid("customer"));
        var rate = enrich.left(facts -> LookupJoin.of(facts, rates)
                .on(row -> row.fact().currency())
                .broadcast(1_000)
                .uid("rate"));
        EnrichmentResult<Payment, Detail> details = enrich.select(
                row -> new Detail(row.fact(), row.get(card), row.get(customer), row.miss(customer), row.get(rate)));

        assertThat(details.output().executeAndCollect(PAYMENTS))
                .containsExactlyInAnyOrderElementsOf(withCards().stream()
                        .map(payment -> new Detail(
                                payment,
                                cardOf(payment),
                                payment.card() % 10 == 9 ? null : new Customer(payment.card() % 10),
                                payment.card() % 10 == 9 ? Miss.NO_VERSION_YET : null,
                                payment.currency().equals("EUR") ? new Rate("EUR") : null))
                        .toList());
    }

    @Test
    void twoTablesShareAShuffle() throws Exception {
        assertThat(checked().executeAndCollect(PAYMENTS))
                .containsExactlyInAnyOrderElementsOf(withCards().stream()
                        .map(payment -> new Checked(
                                payment,
                                cardOf(payment),
                                new Limit(payment.card(), payment.time() - (payment.time() - payment.card()) % 50)))
                        .toList());
    }

    @Test
    void aClusterThatRescalesOnlyTheFirstOfThemStopsTheJob(@InjectMiniCluster MiniCluster cluster) {
        checked().sinkTo(new DiscardingSink<>());
        JobGraph graph = env.getStreamGraph().getJobGraph();
        for (JobVertex vertex : graph.getVertices()) {
            if (vertex.getName().contains("lookup join card")) {
                vertex.setParallelism(1);
            }
        }

        assertThatThrownBy(() -> cluster.executeJobBlocking(graph))
                .hasStackTraceContaining("\"limit\" shares a shuffle with the join before it");
    }

    private DataStream<Checked> checked() {
        var limits = ChangelogTable.fromUpserts(
                        timed(rows(PAYMENTS, time -> new Limit(time % 50, time)), (limit, previous) -> limit.time()),
                        Limit::card)
                .keepForever()
                .uid("limits");
        MultiEnrichment<Payment> enrich = MultiEnrichment.of(payments).uid("checked");

        KeySelector<EnrichedFact<Payment>, Long> byCard = row -> row.fact().card();
        var card = enrich.inner(facts -> LookupJoin.of(facts, cards).on(byCard).uid("card"));
        var limit =
                enrich.left(facts -> TemporalJoin.of(facts, limits).on(byCard).uid("limit"));

        return enrich.select(row -> new Checked(row.fact(), row.get(card), row.get(limit)))
                .output();
    }

    private static Payment paymentAt(long time) {
        return new Payment(time % 51, time % 3 == 0 ? "XXX" : "EUR", time);
    }

    private static Card cardOf(Payment payment) {
        return new Card(payment.card(), payment.card() % 10);
    }

    private static List<Payment> withCards() {
        return LongStream.range(0, PAYMENTS)
                .mapToObj(MultiEnrichmentClusterTest::paymentAt)
                .filter(payment -> payment.card() < 50)
                .toList();
    }

    private <T> DataStream<T> rows(int count, LongFunction<T> row) {
        return env.fromData(LongStream.range(0, count).mapToObj(row).toList());
    }

    private static <T> DataStream<T> timed(DataStream<T> rows, SerializableTimestampAssigner<T> time) {
        return rows.assignTimestampsAndWatermarks(
                WatermarkStrategy.<T>forMonotonousTimestamps().withTimestampAssigner(time));
    }
}
