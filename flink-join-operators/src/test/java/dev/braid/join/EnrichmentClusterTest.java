package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.table.ChangelogTable;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The temporal and the lookup join, on a running Flink with real sources. */
@Timeout(300)
public class EnrichmentClusterTest {
    private static final int ROWS = 3_000;

    @RegisterExtension
    static final MiniClusterExtension CLUSTER = JoinClusterTest.onLoopback();

    public record Order(String currency, long time) {}

    public record Rate(String currency, long euros, long time) {}

    public record Priced(Order order, Rate rate) {}

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(
                    new Configuration()
                            .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                            .set(PipelineOptions.GENERIC_TYPES, false)
                            .set(PipelineOptions.OBJECT_REUSE, true))
            .setParallelism(2);

    /** Currency c0 to c9 changes at each time that ends in its digit. Nobody quotes c10. */
    private final DataStream<Rate> rateUpdates = env.fromData(LongStream.range(0, ROWS)
                    .mapToObj(time -> new Rate("c" + time % 10, time, time))
                    .toList())
            .assignTimestampsAndWatermarks(
                    WatermarkStrategy.<Rate>forGenerator(context -> new JoinClusterTest.EveryRow<>())
                            .withTimestampAssigner((rate, previous) -> rate.time()));

    private final DataStream<Order> orders = env.fromData(LongStream.range(0, ROWS)
                    .mapToObj(time -> new Order("c" + time % 11, time))
                    .toList())
            .assignTimestampsAndWatermarks(WatermarkStrategy.<Order>forMonotonousTimestamps()
                    .withTimestampAssigner((order, previous) -> order.time()));

    @Test
    void eachOrderGetsTheRateOfItsTime() throws Exception {
        ChangelogTable<String, Rate> rates = ChangelogTable.fromUpserts(rateUpdates, Rate::currency)
                .keepForever()
                .uid("rates");
        DataStream<Priced> priced = TemporalJoin.of(orders, rates)
                .on(Order::currency)
                .uid("pricing")
                .inner(Priced::new)
                .output();

        List<Priced> results = priced.executeAndCollect(ROWS);

        assertThat(results).hasSize(ROWS - ROWS / 11).doesNotHaveDuplicates().allSatisfy(result -> {
            assertThat(result.rate().currency()).isEqualTo(result.order().currency());
            assertThat(result.order().time() - result.rate().time()).isBetween(0L, 9L);
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBoundedTableLoadsToItsEndWhateverWatermarksItSends(boolean broadcast) throws Exception {
        ChangelogTable<String, Rate> rates = ChangelogTable.fromUpserts(rateUpdates, Rate::currency)
                .keepForever()
                .uid("rates");
        List<String> results = (broadcast ? priceByBroadcast(orders, rates) : priceByKey(orders, rates))
                .output()
                .executeAndCollect(ROWS + 1);

        assertThat(results.stream().sorted())
                .isEqualTo(LongStream.range(0, ROWS)
                        .mapToObj(time ->
                                time % 11 == 10 ? "unpriced: NO_VERSION_YET" : "priced at " + (ROWS - 10 + time % 11))
                        .sorted()
                        .toList());
    }

    /** The example of docs/enrichment.md. */
    private static EnrichmentResult<Order, String> priceByBroadcast(
            DataStream<Order> orders, ChangelogTable<String, Rate> rates) {
        return LookupJoin.of(orders, rates)
                .on(Order::currency)
                .broadcast(1_000)
                .uid("pricing")
                .leftWithReason(
                        (order, rate, miss) -> rate == null ? "unpriced: " + miss : "priced at " + rate.euros());
    }

    private static EnrichmentResult<Order, String> priceByKey(
            DataStream<Order> orders, ChangelogTable<String, Rate> rates) {
        return LookupJoin.of(orders, rates)
                .on(Order::currency)
                .uid("pricing")
                .leftWithReason(
                        (order, rate, miss) -> rate == null ? "unpriced: " + miss : "priced at " + rate.euros());
    }
}
