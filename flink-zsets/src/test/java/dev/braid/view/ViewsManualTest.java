package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.step.StepClock;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The example of docs/views.md. */
public class ViewsManualTest {
    private static final Inlet<Transfer> TRANSFERS = new Inlet<>("transfers", Types.POJO(Transfer.class));
    private static final Outlet<Weighted<Entry>> CHANGES = new Outlet<>("changes");

    public record Transfer(int from, int to, long cents) {}

    public record Entry(int account, long cents) {}

    @Test
    void balancesAddUpToZeroAfterEveryStep() {
        Random random = new Random(3);
        DriverOptions options =
                DriverOptions.defaults().parallelism(3).interleaved(3).restoreBetweenInputs(false);
        try (var job =
                PipelineDriver.start(options, wiring -> wiring.output(CHANGES, define(wiring.input(TRANSFERS))))) {
            for (int sent = 1; sent <= 200; sent++) {
                job.send(TRANSFERS, new Transfer(random.nextInt(9), random.nextInt(9), 1 + random.nextInt(99)), 0);
                job.processingTime(sent * 25L);
            }
            Map<Long, Long> byStep = job.take(CHANGES).stream()
                    .collect(Collectors.groupingBy(
                            Emitted::timestamp,
                            Collectors.summingLong(change -> change.value().weight()
                                    * change.value().row().cents())));

            assertThat(byStep.values()).hasSizeGreaterThan(30).containsOnly(0L);
        }
    }

    private static DataStream<Weighted<Entry>> define(DataStream<Transfer> transfers) {
        StreamExecutionEnvironment env = transfers.getExecutionEnvironment();
        StepClock clock = StepClock.create(env, "clock");
        ZStream<Entry> ledger = ZStream.inserts(clock.stamp(transfers))
                .flatMap(
                        (transfer, out) -> {
                            out.collect(new Entry(transfer.from(), -transfer.cents()));
                            out.collect(new Entry(transfer.to(), transfer.cents()));
                        },
                        Types.POJO(Entry.class));
        ZStream<Entry> balances = ledger.groupBy(Entry::account)
                .uid("balances")
                .aggregate(Aggregate.sumLong(Entry::cents), Entry::new, Types.POJO(Entry.class));
        DataStream<Weighted<Entry>> changes = balances.inStepOrder("changes");
        return changes;
    }
}
