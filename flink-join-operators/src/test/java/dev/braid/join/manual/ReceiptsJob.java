package dev.braid.join.manual;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example that docs/joins.md shows whole. */
public class ReceiptsJob {
    public record Order(String id, long minute) {}

    public record Payment(String orderId, long minute) {}

    public record Receipt(Order order, Payment payment) {}

    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
        DataStream<Order> orders = env.fromData(new Order("o1", 0), new Order("o2", 1))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Order>forMonotonousTimestamps()
                        .withTimestampAssigner((order, previous) -> order.minute() * 60_000));
        DataStream<Payment> payments = env.fromData(new Payment("o1", 4), new Payment("o2", 30))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Payment>forMonotonousTimestamps()
                        .withTimestampAssigner((payment, previous) -> payment.minute() * 60_000));

        JoinResult<Order, Payment, Receipt> paid = IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .uid("order-payments")
                .left((order, payment) -> new Receipt(order, payment));

        paid.output().print();
        env.execute();
    }
}
