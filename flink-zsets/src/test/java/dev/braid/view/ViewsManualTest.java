package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.step.StepClock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The examples of docs/views.md. */
public class ViewsManualTest {
    private static final Inlet<Transfer> TRANSFERS = new Inlet<>("transfers", Types.POJO(Transfer.class));
    private static final Outlet<Weighted<Entry>> CHANGES = new Outlet<>("changes");

    public record Transfer(int from, int to, long cents) {}

    public record Entry(int account, long cents) {}

    public record Paid(int account, long time, long cents) {}

    @Test
    void anHourHasItsRowOnceItHasClosed() {
        Outlet<Weighted<Paid>> hours = new Outlet<>("hours");
        try (var job = PipelineDriver.start(
                DriverOptions.defaults(), wiring -> wiring.output(hours, hourly(wiring.input(TRANSFERS)).stream()))) {
            job.send(TRANSFERS, new Transfer(1, 2, 30), 3_599_999).send(TRANSFERS, new Transfer(3, 2, 12), 5);
            job.send(TRANSFERS, new Transfer(1, 2, 7), 3_600_000)
                    .watermark(TRANSFERS, 3_599_999)
                    .processingTime(1_000);
            assertThat(job.take(hours)).isEmpty();

            job.watermark(TRANSFERS, 3_600_000).processingTime(2_000);
            assertThat(job.take(hours)).map(change -> change.value().row()).containsExactly(new Paid(2, 0, 42));
        }
    }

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

    private static ZStream<Paid> hourly(DataStream<Transfer> transfers) {
        StepClock clock = StepClock.create(transfers.getExecutionEnvironment(), "clock");
        TypeInformation<Paid> type = Types.POJO(Paid.class);
        ZStream<Paid> paid = ZStream.inserts(clock.stampArrivals(
                transfers, (transfer, time, sequence) -> new Paid(transfer.to(), time, transfer.cents()), type));
        ZWindows<Integer, Paid> hours = paid.groupBy(Paid::account)
                .uid("hours")
                .window(
                        Windows.tumbling(Duration.ofHours(1)).emitFinal(),
                        Paid::time,
                        clock.stampWatermarks(transfers));
        ZStream<Paid> hourly = hours.aggregate(
                List.of(Aggregate.sumLong(Paid::cents)),
                (account, start, end, sums) -> new Paid(account, start, (Long) sums.get(0)),
                type);
        return hourly;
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
