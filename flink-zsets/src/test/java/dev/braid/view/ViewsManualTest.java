package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.step.StepClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** The examples of docs/views.md, and of this module's Javadoc. */
public class ViewsManualTest {
    private static final Inlet<Transfer> TRANSFERS = new Inlet<>("transfers", Types.POJO(Transfer.class));
    private static final Outlet<Weighted<Entry>> CHANGES = new Outlet<>("changes");
    private static final Configuration LOOPBACK = Configuration.fromMap(Map.of(
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1",
            "rest.bind-address", "127.0.0.1"));

    public record Transfer(int from, int to, long cents) {}

    public record Entry(int account, long cents) {}

    public record Paid(int account, long time, long cents) {}

    public record Owner(int account, String name) {}

    public record Statement(String name, long cents) {}

    @Test
    void theJavadocsJoinAndOrderGiveTheirRows() {
        Inlet<Entry> input = new Inlet<>("entries", Types.POJO(Entry.class));
        Inlet<Owner> names = new Inlet<>("owners", Types.POJO(Owner.class));
        Outlet<Weighted<Statement>> joined = new Outlet<>("statements");
        try (var job = PipelineDriver.start(DriverOptions.defaults().restoreBetweenInputs(false), wiring -> {
            DataStream<Entry> entries = wiring.input(input);
            StreamExecutionEnvironment env = entries.getExecutionEnvironment();
            StepClock clock = StepClock.create(env, "clock").every(Duration.ofMillis(50));
            ZStream<Entry> ledger = ZStream.inserts(clock.stamp(entries));
            ZStream<Owner> owners = ZStream.inserts(clock.stamp(wiring.input(names)));

            ZStream<Statement> statements = ledger.join(owners)
                    .on(Entry::account, Owner::account)
                    .uid("statements")
                    .inner((entry, owner) -> new Statement(owner.name(), entry.cents()));
            Order<Entry> largestFirst = Order.by(Entry::cents).descending().then(Order.by(Entry::account));
            ZStream<Entry> largest = ledger.groupAll().uid("largest").top(2, largestFirst);

            wiring.output(joined, statements.inStepOrder("joined"));
            wiring.output(CHANGES, largest.inStepOrder("top"));
        })) {
            job.send(input, new Entry(3, 5), 0).send(input, new Entry(2, 5), 0).send(input, new Entry(1, 9), 0);
            job.send(names, new Owner(1, "Ann"), 0).processingTime(1_000);

            assertThat(job.take(joined)).map(Emitted::value).containsExactly(Weighted.of(new Statement("Ann", 9), 1));
            assertThat(job.take(CHANGES))
                    .map(Emitted::value)
                    .containsExactlyInAnyOrder(Weighted.of(new Entry(1, 9), 1), Weighted.of(new Entry(2, 5), 1));
        }
    }

    @Test
    void theOpeningExampleGivesTheChangesThatThePageShows() throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1, LOOPBACK);
        DataStream<Transfer> transfers = env.fromData(new Transfer(1, 2, 30), new Transfer(2, 3, 10));

        DataStream<Weighted<Entry>> changes = define(transfers);
        changes.print();

        List<String> printed =
                changes.executeAndCollect(100).stream().map(Weighted::toString).toList();
        List<String> shown = Files.readString(Path.of("../docs/views.md"))
                .split("```text\n|```", -1)[3]
                .lines()
                .toList();
        assertThat(printed).hasSameSizeAs(shown);
        assertThat(printed.subList(0, 2)).hasSameElementsAs(shown.subList(0, 2));
        assertThat(printed.subList(2, 5)).hasSameElementsAs(shown.subList(2, 5));
    }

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
        StepClock clock = StepClock.create(env, "clock").atMost(1);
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
