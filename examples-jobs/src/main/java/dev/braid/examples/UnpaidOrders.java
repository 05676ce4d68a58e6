package dev.braid.examples;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Reports each order that has had no payment a quarter of an hour after it was placed, as soon as that is certain. */
public final class UnpaidOrders {
    private static final Duration DISORDER = Duration.ofSeconds(5);

    private UnpaidOrders() {}

    public record Order(long id, long customerId, Instant placedAt) {}

    public record Payment(long orderId, Instant paidAt) {}

    public static void define(Topics topics) {
        DataStream<Order> orders = topics.events("orders", Order.class, "placed_at", Order::placedAt, DISORDER);
        DataStream<Payment> payments = topics.events("payments", Payment.class, "paid_at", Payment::paidAt, DISORDER);

        JoinResult<Order, Payment, Order> unpaid = IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .grace(Duration.ofSeconds(30))
                .uid("unpaid")
                .anti();

        topics.write("unpaid-orders", Order.class, unpaid.output());
        // A late payment may belong to an order that has been reported, so somebody should look at it. If nothing
        // read these two streams, the first late row would stop the job.
        topics.write("orders-read-late", Order.class, unpaid.lateLeft());
        topics.write("payments-read-late", Payment.class, unpaid.lateRight());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Unpaid orders", args, UnpaidOrders::define);
    }
}
