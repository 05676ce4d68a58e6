package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.CoProcessJoin;
import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RichJoiner;
import dev.braid.join.RowBuffer;
import dev.braid.join.manual.OrderStatusTest.Order;
import dev.braid.join.manual.OrderStatusTest.Payment;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.JoinDriver;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;

/** Runs the examples that only the Javadoc of the joins and of their drivers shows. */
class JoinJavadocTest {
    private static final long MINUTE = 60_000;

    private final TypeInformation<Order> orders = TypeInformation.of(Order.class);
    private final TypeInformation<Payment> payments = TypeInformation.of(Payment.class);

    static class Unpaid extends KeyedJoinFunction<String, Order, Payment, Order> {
        private static final long serialVersionUID = 1L;
        private static final JoinBounds WAIT = JoinBounds.between(Duration.ZERO, Duration.ofMinutes(15));
        private transient RowBuffer<Order> orders;
        private transient RowBuffer<Payment> payments;

        @Override
        protected void open(JoinRuntime<Order, Payment, Order> join) throws Exception {
            // A payment stays until every order that it can pay has expired.
            payments = join.right().buffer(WAIT);
            orders = join.left().buffer(WAIT, (order, time) -> {
                var paid = new AtomicBoolean();
                payments.scan(time, WAIT.lastPartner(time), payment -> {
                    paid.set(true);
                    return false;
                });
                if (!paid.get()) {
                    join.emit(order);
                }
            });
        }

        @Override
        public void processElement1(Order order, Context context, Collector<Order> out) throws Exception {
            orders.addCurrent(false);
        }

        @Override
        public void processElement2(Payment payment, Context context, Collector<Order> out) throws Exception {
            payments.addCurrent(false);
        }
    }

    static class Delay extends RichJoiner<Order, Payment, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long join(Order order, Payment payment) {
            return context().rightTime().orElseThrow() - context().leftTime().orElseThrow();
        }
    }

    @Test
    void aFunctionEmitsTheOrdersThatHaveNoPaymentInTime() {
        try (var join = JoinDriver.start(
                orders,
                payments,
                DriverOptions.defaults(),
                (left, right) -> CoProcessJoin.of(left, right)
                        .on(Order::id, Payment::orderId)
                        .uid("unpaid")
                        .process(new Unpaid()))) {
            join.left(new Order("o1"), 0).left(new Order("o2"), 0).right(new Payment("o1"), 0);
            join.watermark(10 * MINUTE).right(new Payment("o2"), 16 * MINUTE).expect();
            join.watermark(20 * MINUTE).expect(new Order("o2"));
        }
    }

    @Test
    void aRichJoinerReadsBothTimes() {
        try (var join = JoinDriver.start(
                orders,
                payments,
                DriverOptions.defaults(),
                (left, right) -> IntervalJoin.of(left, right)
                        .on(Order::id, Payment::orderId)
                        .between(Duration.ZERO, Duration.ofMinutes(1))
                        .uid("delays")
                        .inner(new Delay()))) {
            join.left(new Order("o1"), 1_000).right(new Payment("o1"), 4_000).expect(3_000L);
        }
    }

    @Test
    void aJoinDriverFeedsOneJoin() {
        try (var join = JoinDriver.start(orders, payments, DriverOptions.defaults(), OrderStatusTest::settle)) {
            join.left(new Order("o1"), 1_000).left(new Order("o2"), 2_000);
            join.right(new Payment("o1"), 4_000).expect("o1 paid");
            join.watermark(12_001).expect("o2 unpaid");
        }
    }

    @Test
    void aPipelineDriverFeedsAnyOperator() {
        Inlet<String> words = new Inlet<>("words", Types.STRING);
        Outlet<String> lines = new Outlet<>("lines");
        try (var job = PipelineDriver.start(DriverOptions.defaults().parallelism(3), wiring -> {
            DataStream<String> input = wiring.input(words);
            wiring.output(lines, input.keyBy(word -> word.charAt(0)).reduce(String::concat));
        })) {
            job.send(words, "ab", 1).send(words, "ac", 2);
            assertThat(job.take(lines)).extracting(Emitted::value).containsExactly("ab", "abac");
        }
    }
}
