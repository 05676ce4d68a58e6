package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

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
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;

/** The examples of docs/testing.md. */
public class TestingManualTest {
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
        try (var join = JoinDriver.start(orders, payments, DriverOptions.defaults(), (l, r) -> settle(l, r))) {
            join.left(new Order("o1"), 1_000).left(new Order("o2"), 2_000);
            join.right(new Payment("o1"), 4_000).expect("o1 paid");
            join.restore(options -> options.parallelism(2).onRocksDb());
            join.watermark(20_000).expect("o2 unpaid");
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void wordsAreAppendedByTheirFirstLetter() {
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

    @Test
    void theManualShowsTheCodeThatRunsHere() throws IOException {
        String source = Files.readString(Path.of("src/test/java/dev/braid/join/TestingManualTest.java"));
        List<String> examples = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/testing.md")))
                .results()
                .map(block -> block.group(1))
                .toList();

        assertThat(examples).hasSize(2).allSatisfy(example -> assertThat(source).containsIgnoringWhitespaces(example));
    }
}
