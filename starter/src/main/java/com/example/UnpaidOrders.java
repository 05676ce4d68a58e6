package com.example;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.ttl.RocksDbSetup;
import dev.braid.ttl.Watermarks;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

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

    /** The guard keeps one row that is stamped in the future from making all later rows late. */
    private static <T> WatermarkStrategy<T> watermarks(SerializableTimestampAssigner<T> time) {
        return Watermarks.guarded(
                WatermarkStrategy.<T>forBoundedOutOfOrderness(DISORDER).withTimestampAssigner(time));
    }

    /** Flink's ParameterTool does this too, but Flink 1.20 and Flink 2 have it in different packages. */
    private static Configuration settings(String[] args) {
        Configuration settings = new Configuration();
        for (int i = 0; i < args.length; i += 2) {
            if (!args[i].startsWith("--") || i + 1 == args.length) {
                throw new IllegalArgumentException("Expected --SETTING VALUE, but found " + args[i]);
            }
            settings.setString(args[i].substring(2), args[i + 1]);
        }
        return settings;
    }

    /** The arguments are Flink settings, such as {@code --execution.checkpointing.dir file:///checkpoints}. */
    public static void main(String[] args) throws Exception {
        var env = StreamExecutionEnvironment.getExecutionEnvironment(settings(args));
        RocksDbSetup.apply(env);

        // An order a minute, of which every fifth is never paid. Put your own sources here.
        DataStream<Order> orders = env.fromSequence(1, 10)
                .map(n -> new Order("order-" + n, n * MINUTE))
                .assignTimestampsAndWatermarks(watermarks((order, none) -> order.placedAt()));
        DataStream<Payment> payments = env.fromSequence(1, 10)
                .filter(n -> n % 5 != 0)
                .map(n -> new Payment("order-" + n, (n + 3) * MINUTE))
                .assignTimestampsAndWatermarks(watermarks((payment, none) -> payment.paidAt()));

        JoinResult<Order, Payment, Order> unpaid = unpaid(orders, payments);
        unpaid.output().map(order -> order.id() + " is unpaid").print();
        // If nothing read these two streams, the first late row would stop the job. Send them where someone will look.
        unpaid.lateLeft().printToErr("late");
        unpaid.lateRight().printToErr("late");
        env.execute("Unpaid orders");
    }
}
