package com.example;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.ttl.RocksDbSetup;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ParameterTool;

/** Reports each order that has no payment within 15 minutes. */
public final class UnpaidOrders {
    private static final long MINUTE = 60_000;
    private static final Duration DISORDER = Duration.ofHours(1);

    // Flink serializes public records natively, and lets their fields come and go across a savepoint.
    public record Order(String id, long placedAt) {}

    public record Payment(String orderId, long paidAt) {}

    private UnpaidOrders() {}

    /** The job's logic, apart from its sources and sinks so that a test can drive it. */
    static JoinResult<Order, Payment, Order> unpaid(DataStream<Order> orders, DataStream<Payment> payments) {
        return IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .uid("unpaid-orders")
                .anti();
    }

    /** The arguments are Flink settings, such as {@code --execution.checkpointing.dir file:///checkpoints}. */
    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment(
                ParameterTool.fromArgs(args).getConfiguration());
        RocksDbSetup.apply(env);

        // An order a minute, of which every fifth is never paid. Put your own sources here.
        DataStream<Order> orders = env.fromSequence(1, 10)
                .map(n -> new Order("order-" + n, n * MINUTE))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Order>forBoundedOutOfOrderness(DISORDER)
                        .withTimestampAssigner((order, none) -> order.placedAt()));
        DataStream<Payment> payments = env.fromSequence(1, 10)
                .filter(n -> n % 5 != 0)
                .map(n -> new Payment("order-" + n, (n + 3) * MINUTE))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Payment>forBoundedOutOfOrderness(DISORDER)
                        .withTimestampAssigner((payment, none) -> payment.paidAt()));

        JoinResult<Order, Payment, Order> unpaid = unpaid(orders, payments);
        unpaid.output().map(order -> order.id() + " is unpaid").print();
        unpaid.lateLeft().printToErr("late");
        unpaid.lateRight().printToErr("late");
        env.execute("Unpaid orders");
    }
}
