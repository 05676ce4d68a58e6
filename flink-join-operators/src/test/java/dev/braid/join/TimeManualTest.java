package dev.braid.join;

import static dev.braid.join.UnstartedJobs.sinksOf;
import static dev.braid.join.UnstartedJobs.sourceOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.JoinDriver;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the example of docs/time.md, whose metrics docs/metrics.md shows. */
class TimeManualTest {
    private static final TypeInformation<Order> ORDERS = TypeInformation.of(Order.class);
    private static final TypeInformation<Payment> PAYMENTS = TypeInformation.of(Payment.class);

    public record Order(String id, long placedAt) {}

    public record Payment(String orderId, long paidAt) {}

    @Test
    void theJobBuilds() {
        var env = StreamExecutionEnvironment.createLocalEnvironment(1);
        var orderSource = sourceOf(Order.class);
        var paymentSource = sourceOf(Payment.class);
        DataStream<Order> orders = env.fromSource(
                orderSource,
                WatermarkStrategy.<Order>forBoundedOutOfOrderness(Duration.ofSeconds(5))
                        .withTimestampAssigner((order, stamp) -> order.placedAt()),
                "orders");
        DataStream<Payment> payments = env.fromSource(
                paymentSource,
                WatermarkStrategy.<Payment>forBoundedOutOfOrderness(Duration.ofSeconds(5))
                        .withTimestampAssigner((payment, stamp) -> payment.paidAt()),
                "payments");
        var paid = join(orders, payments);
        paid.output().print();
        paid.lateLeft().print("late order");
        paid.lateRight().print("late payment");

        assertThat(sinksOf(env)).isEqualTo(3);
    }

    @Test
    void theRowsGiveTheResultsAndMetricsThatThePagesShow() throws IOException {
        try (var join = JoinDriver.start(ORDERS, PAYMENTS, DriverOptions.defaults(), TimeManualTest::join)) {
            join.left(new Order("o1", at("10:00:00")), at("10:00:00")).expect();
            join.left(new Order("o2", at("10:01:00")), at("10:01:00")).expect();
            join.right(new Payment("o1", at("10:05:00")), at("10:05:00")).expect("o1 paid");
            join.watermark(at("10:17:00"));
            assertThat(join.take()).singleElement().satisfies(unpaid -> {
                assertThat(unpaid.value()).isEqualTo("o2 unpaid");
                assertThat(unpaid.timestamp()).isEqualTo(at("10:01:00"));
            });
            Payment late = new Payment("o2", at("10:10:00"));
            join.right(late, late.paidAt()).expect();
            assertThat(join.takeLateRight()).map(Emitted::value).containsExactly(late);
            join.left(new Order("o3", at("10:16:45")), at("10:16:45")).expect();
            join.right(new Payment("o3", at("10:17:00")), at("10:17:00")).expect("o3 paid");

            assertThat(Pattern.compile("(?m)^braid\\.(\\S+) +(\\d+)$")
                            .matcher(page("metrics.md"))
                            .results())
                    .hasSize(6)
                    .allSatisfy(shown -> assertThat(join.metric(shown.group(1)))
                            .as(shown.group(1))
                            .isEqualTo(Long.parseLong(shown.group(2))));
        }
    }

    @Test
    void withoutASinkTheLatePaymentStopsTheJob() throws IOException {
        String message = page("time.md")
                .lines()
                .filter(line -> line.startsWith("In \"order-payments\""))
                .findFirst()
                .orElseThrow()
                .replace(" …", "");
        var orders = new Inlet<>("orders", ORDERS);
        var payments = new Inlet<>("payments", PAYMENTS);
        try (var job = PipelineDriver.start(
                DriverOptions.defaults(),
                wiring -> wiring.output(
                        new Outlet<>("out"),
                        join(wiring.input(orders), wiring.input(payments)).output()))) {
            job.watermark(orders, at("10:17:00")).watermark(payments, at("10:17:00"));

            assertThatThrownBy(() -> job.send(payments, new Payment("o2", at("10:10:00")), at("10:10:00")))
                    .hasStackTraceContaining(message);
        }
    }

    private static JoinResult<Order, Payment, String> join(DataStream<Order> orders, DataStream<Payment> payments) {
        JoinResult<Order, Payment, String> paid = IntervalJoin.of(orders, payments)
                .on(Order::id, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .grace(Duration.ofSeconds(30))
                .uid("order-payments")
                .left((order, payment) -> order.id() + (payment == null ? " unpaid" : " paid"));
        return paid;
    }

    private static long at(String time) {
        return Instant.parse("2026-03-01T" + time + "Z").toEpochMilli();
    }

    private static String page(String name) throws IOException {
        return Files.readString(Path.of("../docs", name));
    }
}
