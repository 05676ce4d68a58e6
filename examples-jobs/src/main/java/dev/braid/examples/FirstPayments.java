package dev.braid.examples;

import dev.braid.join.CoProcessJoin;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinResult;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RowBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A join of your own on Braid's buffers: each order with the earliest of its payments in the next quarter of an hour,
 * or with none. Payments may arrive in any order, so the answer is given when that time has closed.
 */
public final class FirstPayments {
    private static final Duration DISORDER = Duration.ofSeconds(5);

    private FirstPayments() {}

    public record Order(long id, Instant placedAt) {}

    public record Payment(long orderId, long cents, Instant paidAt) {}

    public record Outcome(Order order, @Nullable Payment first) {}

    @SuppressWarnings("NullAway.Init") // open() fills the fields.
    static final class FirstPayment extends KeyedJoinFunction<Long, Order, Payment, Outcome> {
        private static final long serialVersionUID = 1L;
        private static final JoinBounds WAIT = JoinBounds.between(Duration.ZERO, Duration.ofMinutes(15));

        private transient RowBuffer<Order> orders;
        private transient RowBuffer<Payment> payments;

        @Override
        protected void open(JoinRuntime<Order, Payment, Outcome> join) throws Exception {
            // The buffer calls decide() for an order once no payment within its 15 minutes can still come.
            orders = join.left().buffer(WAIT, this::decide);
            // A payment must stay until every order that it could belong to has been decided. The last such order was
            // placed in the payment's own millisecond, and is decided 15 minutes later.
            payments = join.right().buffer(WAIT);
        }

        @Override
        public void processElement1(Order order, Context context, Collector<Outcome> out) throws Exception {
            orders.addCurrent(false);
        }

        @Override
        public void processElement2(Payment payment, Context context, Collector<Outcome> out) throws Exception {
            payments.addCurrent(false);
        }

        private void decide(Order order, long placedAt) throws Exception {
            List<Payment> first = new ArrayList<>(1);
            payments.scan(WAIT.firstPartner(placedAt), WAIT.lastPartner(placedAt), payment -> {
                first.add(payment.row());
                return false; // The scan goes by time, so the first payment is the earliest. Stop there.
            });
            join().emit(new Outcome(order, first.isEmpty() ? null : first.get(0)));
        }
    }

    public static void define(Topics topics) {
        DataStream<Order> orders = topics.events("orders", Order.class, "placed_at", Order::placedAt, DISORDER);
        DataStream<Payment> payments = topics.events("payments", Payment.class, "paid_at", Payment::paidAt, DISORDER);

        JoinResult<Order, Payment, Outcome> outcomes = CoProcessJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .uid("first-payments")
                .process(new FirstPayment());

        topics.write("first-payments", Outcome.class, outcomes.output());
        topics.write("first-payments-late-orders", Order.class, outcomes.lateLeft());
        topics.write("first-payments-late-payments", Payment.class, outcomes.lateRight());
    }

    public static void main(String[] args) throws Exception {
        Topics.run("First payments", args, FirstPayments::define);
    }
}
