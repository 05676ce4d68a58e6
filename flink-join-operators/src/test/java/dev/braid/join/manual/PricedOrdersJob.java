package dev.braid.join.manual;

import dev.braid.join.EnrichmentResult;
import dev.braid.join.TemporalJoin;
import dev.braid.table.ChangelogTable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example that docs/enrichment.md shows whole. */
public class PricedOrdersJob {
    public record Order(String id, String currency, long minute) {}

    public record Rate(String currency, double euros, long minute) {}

    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
        DataStream<Rate> rateUpdates = env.fromData(new Rate("USD", 0.91, 0), new Rate("USD", 0.93, 10))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Rate>forMonotonousTimestamps()
                        .withTimestampAssigner((rate, previous) -> rate.minute() * 60_000));
        DataStream<Order> orders = env.fromData(
                        new Order("o1", "USD", 5), new Order("o2", "USD", 12), new Order("o3", "CHF", 13))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Order>forMonotonousTimestamps()
                        .withTimestampAssigner((order, previous) -> order.minute() * 60_000));

        ChangelogTable<String, Rate> rates = ChangelogTable.fromUpserts(rateUpdates, Rate::currency)
                .keepForever()
                .uid("rates");
        EnrichmentResult<Order, String> priced = TemporalJoin.of(orders, rates)
                .on(Order::currency)
                .uid("pricing")
                .left((order, rate) -> order.id() + (rate == null ? " has no rate" : " at " + rate.euros()));

        priced.output().print();
        env.execute();
    }
}
