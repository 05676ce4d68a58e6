package dev.braid.join.manual;

import dev.braid.join.CoProcessJoin;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinResult;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RowBuffer;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;

/** An example that docs/own-joins.md shows whole. */
public class Settlements {
    public record Order(String id, long cents) {}

    public record Payment(String orderId, long cents) {}

    public record Outcome(String status, Order order, Payment payment) {}

    public static JoinResult<Order, Payment, Outcome> of(DataStream<Order> orders, DataStream<Payment> payments) {
        return CoProcessJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .uid("settlements")
                .process(new Settle());
    }

    // The type arguments are the key, the left rows, the right rows and the results.
    static class Settle extends KeyedJoinFunction<String, Order, Payment, Outcome> {
        private static final long serialVersionUID = 1L;
        private static final JoinBounds OF_ORDER = JoinBounds.between(Duration.ZERO, Duration.ofMinutes(15));
        private static final JoinBounds OF_PAYMENT = OF_ORDER.mirrored();
        private static final long REMIND_AFTER = Duration.ofMinutes(5).toMillis();
        private static final long MATCHED = 1;

        private transient RowBuffer<Order> orders;
        private transient RowBuffer<Payment> payments;

        @Override
        protected void open(JoinRuntime<Order, Payment, Outcome> join) throws Exception {
            // Each listener is called for a row that expires without having been marked.
            orders = join.left().buffer(OF_ORDER, (order, time) -> join.emit(new Outcome("unpaid", order, null)));
            payments = join.right().buffer(OF_PAYMENT, (paid, time) -> join.emit(new Outcome("stray", null, paid)));
        }

        @Override
        public void processElement1(Order order, Context context, Collector<Outcome> out) throws Exception {
            long placedAt = context.timestamp();
            context.timerService().registerEventTimeTimer(placedAt + REMIND_AFTER);
            payments.scan(OF_ORDER.firstPartner(placedAt), OF_ORDER.lastPartner(placedAt), held -> {
                pair(order, placedAt, held.row(), held.time(), context);
                held.mark();
                return true; // go on to the next row
            });
            orders.addCurrent(join().note() == MATCHED);
        }

        @Override
        public void processElement2(Payment payment, Context context, Collector<Outcome> out) throws Exception {
            long paidAt = context.timestamp();
            orders.scan(OF_PAYMENT.firstPartner(paidAt), OF_PAYMENT.lastPartner(paidAt), held -> {
                pair(held.row(), held.time(), payment, paidAt, context);
                held.mark();
                return true;
            });
            payments.addCurrent(join().note() == MATCHED);
        }

        private void pair(Order order, long placedAt, Payment payment, long paidAt, Context context) {
            join().emit(new Outcome("paid", order, payment), paidAt);
            join().setNote(MATCHED); // a note on the arriving row, which starts at zero
            if (paidAt <= placedAt + REMIND_AFTER) {
                context.timerService().deleteEventTimeTimer(placedAt + REMIND_AFTER);
            }
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<Outcome> out) throws Exception {
            orders.scan(time - REMIND_AFTER, time - REMIND_AFTER, held -> {
                out.collect(new Outcome("reminded", held.row(), null));
                return true;
            });
        }

        @Override
        public void processKeyless2(Payment payment, Collector<Outcome> out) {
            out.collect(new Outcome("stray", null, payment));
        }
    }
}
