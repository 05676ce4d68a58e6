package dev.braid.e2e.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileOutput;
import dev.braid.connect.file.FileRows;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.join.IntervalJoin;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The opening example of docs/files.md. */
public class FilesManualTest {
    public record Order(String orderId, Instant placedAt) {}

    public record Payment(String orderId, long cents) {}

    @Test
    void joinsOrdersToTheirPayments(@TempDir Path folder) throws Exception {
        ManualPage page = new ManualPage("files.md");
        Files.writeString(folder.resolve("orders.csv"), page.firstBlock("csv"));
        Files.writeString(folder.resolve("payments.jsonl"), page.firstBlock("json"));
        StreamExecutionEnvironment env = LocalFlink.environment(1);

        FileInput<Order> orders =
                FileInput.of(folder + "/orders.csv", Order.class).time("Placed At");
        FileInput<Payment> payments =
                FileInput.of(folder + "/payments.jsonl", Payment.class).time("paid_at");
        FileRows files = FileRows.read(env, "shop-files", orders, payments);

        DataStream<String> report = IntervalJoin.of(files.rows(orders), files.rows(payments))
                .on(Order::orderId, Payment::orderId)
                .between(Duration.ZERO, Duration.ofMinutes(15))
                .uid("order-payments")
                .left((order, payment) -> order.orderId() + (payment == null ? " unpaid" : " paid " + payment.cents()))
                .output();
        FileOutput.toFile(report, folder + "/report.txt", "report");
        Job.run(env);

        assertThat(folder.resolve("report.txt")).hasContent(page.firstBlock("text"));
    }
}
