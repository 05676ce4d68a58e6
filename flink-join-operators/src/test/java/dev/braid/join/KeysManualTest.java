package dev.braid.join;

import static dev.braid.join.UnstartedJobs.sinksOf;
import static dev.braid.join.UnstartedJobs.sourceOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.JoinDriver;
import java.math.BigDecimal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the example of docs/keys.md. */
class KeysManualTest {
    public record Invoice(int number, String customer) {}

    public record Transfer(BigDecimal invoice, long cents) {}

    @Test
    void theJobBuilds() {
        var env = StreamExecutionEnvironment.createLocalEnvironment(1);
        var invoiceSource = sourceOf(Invoice.class);
        var transferSource = sourceOf(Transfer.class);
        DataStream<Invoice> invoices = env.fromSource(invoiceSource, WatermarkStrategy.noWatermarks(), "invoices");
        DataStream<Transfer> transfers = env.fromSource(transferSource, WatermarkStrategy.noWatermarks(), "transfers");
        var settled = join(invoices, transfers);
        settled.output().print();

        assertThat(sinksOf(env)).isOne();
    }

    @Test
    void anIntMatchesAnEqualDecimalAndNoOther() {
        try (var join = JoinDriver.start(
                TypeInformation.of(Invoice.class),
                TypeInformation.of(Transfer.class),
                DriverOptions.defaults(),
                KeysManualTest::join)) {
            join.left(new Invoice(10, "Ann"), 0).expect();
            join.right(new Transfer(new BigDecimal("10.00"), 500), 0).expect("Ann paid 500");
            join.right(new Transfer(new BigDecimal("10.5"), 70), 0).expect();
            join.right(new Transfer(null, 30), 0).expect();
        }
    }

    private static JoinResult<Invoice, Transfer, String> join(
            DataStream<Invoice> invoices, DataStream<Transfer> transfers) {
        JoinResult<Invoice, Transfer, String> settled = UnboundedJoin.of(invoices, transfers)
                .on(Invoice::number, Transfer::invoice)
                .keepForever()
                .uid("settled")
                .inner((invoice, transfer) -> invoice.customer() + " paid " + transfer.cents());
        return settled;
    }
}
