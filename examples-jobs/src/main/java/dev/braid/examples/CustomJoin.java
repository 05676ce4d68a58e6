package dev.braid.examples;

import dev.braid.join.CoProcessJoin;
import dev.braid.ttl.Retention;
import dev.braid.ttl.TtlDescriptors;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/**
 * A join of your own to start from: a plain {@code KeyedCoProcessFunction} whose state has a TTL, on Braid's operator.
 * It pairs each payment with its order, whichever comes first. State that expires by the clock suits a live job; for
 * results that a replay repeats, see {@link FirstPayments}.
 */
public final class CustomJoin {
    private static final Duration DISORDER = Duration.ofSeconds(5);

    private CustomJoin() {}

    public record Order(long id, long customerId, Instant placedAt) {}

    public record Payment(long orderId, long cents, Instant paidAt) {}

    public record Receipt(Order order, Payment payment) {}

    static final class Receipts extends KeyedCoProcessFunction<Long, Order, Payment, Receipt> {
        private static final long serialVersionUID = 1L;

        private final Retention retention;
        private transient ValueState<Order> order;
        private transient ListState<Payment> waiting;

        Receipts(Retention retention) {
            this.retention = retention;
        }

        @Override
        public void open(OpenContext context) {
            order = getRuntimeContext().getState(TtlDescriptors.value("order", Types.POJO(Order.class), retention));
            waiting = getRuntimeContext()
                    .getListState(TtlDescriptors.list("waiting", Types.POJO(Payment.class), retention));
        }

        @Override
        public void processElement1(Order placed, Context context, Collector<Receipt> out) throws Exception {
            order.update(placed);
            for (Payment payment : waiting.get()) {
                out.collect(new Receipt(placed, payment));
            }
            waiting.clear();
        }

        @Override
        public void processElement2(Payment payment, Context context, Collector<Receipt> out) throws Exception {
            Order placed = order.value();
            if (placed == null) {
                waiting.add(payment);
            } else {
                out.collect(new Receipt(placed, payment));
            }
        }
    }

    public static void define(Topics topics) {
        DataStream<Order> orders = topics.events("orders", Order.class, "placed_at", Order::placedAt, DISORDER);
        DataStream<Payment> payments = topics.events("payments", Payment.class, "paid_at", Payment::paidAt, DISORDER);
        Retention retention = Retention.fromConfig(
                topics.env().getConfiguration(), "receipts.retention", Retention.processingTime(Duration.ofDays(1)));

        DataStream<Receipt> receipts = CoProcessJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .uid("receipts")
                .process(new Receipts(retention))
                .output();

        topics.write("receipts", Receipt.class, receipts);
    }

    public static void main(String[] args) throws Exception {
        Topics.run("Custom join", args, CustomJoin::define);
    }
}
