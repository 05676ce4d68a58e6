package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** The examples of the README and docs/joins.md. */
public class JoinsManualTest {
    private static final long HOUR = 3_600_000;
    private static final Order FIRST = new Order("o1");
    private static final Order SECOND = new Order("o2");
    private static final Payment PAYMENT = new Payment("o1");

    public record Order(String id) {}

    public record Payment(String orderId) {}

    public record Receipt(Order order, Payment payment) {}

    @Test
    void interval() {
        try (var join = drive((orders, payments) -> {
            JoinResult<Order, Payment, Receipt> paid = IntervalJoin.of(orders, payments)
                    .on(Order::id, Payment::orderId)
                    .between(Duration.ZERO, Duration.ofMinutes(15))
                    .grace(Duration.ofSeconds(30))
                    .uid("order-payments")
                    .left((order, payment) -> new Receipt(order, payment));
            DataStream<Receipt> receipts = paid.output();
            DataStream<Payment> tooLate = paid.lateRight();
            assertThat(List.of(
                            receipts.getType().getTypeClass(), tooLate.getType().getTypeClass()))
                    .isEqualTo(List.of(Receipt.class, Payment.class));
            return paid;
        })) {
            join.left(FIRST, 0).left(SECOND, 0).right(PAYMENT, HOUR / 4).expect(new Receipt(FIRST, PAYMENT));
            join.watermark(HOUR / 4 + 30_000).expect();
            join.watermark(HOUR / 4 + 30_001).expect(new Receipt(SECOND, null));
        }
    }

    @Test
    void pick() {
        try (var join = drive((orders, payments) -> {
            JoinResult<Order, Payment, Receipt> firstPaid = IntervalJoin.of(orders, payments)
                    .on(Order::id, Payment::orderId)
                    .between(Duration.ZERO, Duration.ofMinutes(15))
                    .pick(Pick.FIRST)
                    .uid("first-payments")
                    .left((order, payment) -> new Receipt(order, payment));
            return firstPaid;
        })) {
            join.left(FIRST, 0)
                    .right(PAYMENT, 20)
                    .right(PAYMENT, 10)
                    .watermark(10)
                    .expect();
            join.watermark(11)
                    .expect(new Receipt(FIRST, PAYMENT))
                    .watermark(HOUR)
                    .expect();
        }
    }

    @Test
    void explain() {
        try (var join = drive((orders, payments) -> {
            JoinResult<Order, Payment, Order> unpaid = IntervalJoin.of(orders, payments)
                    .on(Order::id, Payment::orderId)
                    .between(Duration.ZERO, Duration.ofMinutes(15))
                    .explain(Duration.ofHours(1))
                    .uid("unpaid-orders")
                    .anti();
            DataStream<NearMiss<Order, Payment>> why = unpaid.nearMissesLeft();
            assertThat(why.getType().getTypeClass()).isEqualTo(NearMiss.class);
            return unpaid;
        })) {
            join.left(FIRST, 0).right(PAYMENT, HOUR / 2).watermark(HOUR).expect(FIRST);
            assertThat(join.watermark(2 * HOUR).metric("left.nearMisses")).isOne();
        }
    }

    @Test
    void window() {
        try (var join = drive((orders, payments) -> {
            JoinResult<Order, Payment, Order> unpaidThatDay = WindowJoin.of(orders, payments)
                    .on(Order::id, Payment::orderId)
                    .size(Duration.ofDays(1))
                    .offset(Duration.ofHours(5))
                    .uid("unpaid")
                    .anti();
            return unpaidThatDay;
        })) {
            join.left(FIRST, 6 * HOUR).left(SECOND, 6 * HOUR).right(PAYMENT, 28 * HOUR);
            join.watermark(29 * HOUR).expect(SECOND);
        }
    }

    @Test
    void unbounded() {
        try (var join = drive((orders, payments) -> {
            JoinResult<Order, Payment, Receipt> paid = UnboundedJoin.of(orders, payments)
                    .on(Order::id, Payment::orderId)
                    .retainLeft(Retention.eventTime(Duration.ofDays(30)))
                    .retainRight(Retention.eventTime(Duration.ofHours(1)))
                    .oneToOne()
                    .uid("order-payments")
                    .inner(Receipt::new);
            return paid;
        })) {
            join.left(FIRST, 0).right(PAYMENT, 100 * HOUR).expect(new Receipt(FIRST, PAYMENT));
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    private static <O> JoinDriver<Order, Payment, O> drive(
            BiFunction<DataStream<Order>, DataStream<Payment>, JoinResult<Order, Payment, O>> join) {
        return JoinDriver.start(
                TypeInformation.of(Order.class),
                TypeInformation.of(Payment.class),
                DriverOptions.defaults(),
                join::apply);
    }
}
