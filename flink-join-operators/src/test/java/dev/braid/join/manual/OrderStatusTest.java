package dev.braid.join.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.IntervalJoin;
import dev.braid.join.JoinResult;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** An example that docs/testing.md shows whole. */
public class OrderStatusTest {
    public record Order(String id) {}

    public record Payment(String orderId) {}

    static JoinResult<Order, Payment, String> settle(DataStream<Order> orders, DataStream<Payment> payments) {
        return IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofSeconds(10))
                .uid("settle")
                .left((order, payment) -> order.id() + (payment == null ? " unpaid" : " paid"));
    }

    @Test
    void anOrderWithoutAPaymentComesOutUnpaid() {
        var orders = TypeInformation.of(Order.class);
        var payments = TypeInformation.of(Payment.class);
        try (var join = JoinDriver.start(orders, payments, DriverOptions.defaults(), OrderStatusTest::settle)) {
            join.left(new Order("o1"), 1_000).left(new Order("o2"), 2_000);
            join.right(new Payment("o1"), 4_000).expect("o1 paid");

            join.restore(options -> options.parallelism(2).onRocksDb());
            join.watermark(12_000).expect(); // a payment at 12,000 could still come
            join.watermark(12_001).expect("o2 unpaid");

            join.right(new Payment("o2"), 5_000).expect();
            assertThat(join.takeLateRight()).extracting(Emitted::value).containsExactly(new Payment("o2"));

            join.endLeft().endRight();
            assertThat(join.stateEntries()).isEmpty();
        }
    }
}
