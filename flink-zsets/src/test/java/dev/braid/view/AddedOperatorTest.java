package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.step.StepClock;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;

/** A typed view that changes between a checkpoint and its restore. */
class AddedOperatorTest {
    private static final Inlet<Long> OLD = new Inlet<>("old", Types.LONG);
    private static final Inlet<Long> NEW = new Inlet<>("new", Types.LONG);
    private static final Outlet<Weighted<Long>> TOTAL = new Outlet<>("total");
    private static final Outlet<Weighted<Long>> ADDED = new Outlet<>("added");
    private static final DriverOptions OPTIONS =
            DriverOptions.defaults().parallelism(2).restoreBetweenInputs(false);

    /** The first version of the job, for a later one to add to. */
    private record Parts(StepClock clock, ZStream<Long> rows, ZStream<Long> total) {}

    @Test
    void anOperatorOnASourceThatHasBeenReadIsRefused() {
        assertRefused(
                (wiring, parts) -> wiring.output(ADDED, sum(parts.rows.filter(n -> n > 0), "late").stream()), "old");
    }

    @Test
    void anOperatorOnAnEarlierOneIsRefused() {
        assertRefused((wiring, parts) -> wiring.output(ADDED, parts.total.distinct("late").stream()), "");
    }

    @Test
    void oneOldInputAmongNewOnesIsEnough() {
        assertRefused(
                (wiring, parts) ->
                        wiring.output(ADDED, fresh(wiring, parts).join(parts.rows).uid("late").semi().stream()),
                "old");
    }

    @Test
    void anOperatorOnANewSourceStartsWithAllOfItAndIsThenKnown() {
        try (PipelineDriver job = started()) {
            job.upgrade(version((wiring, parts) -> wiring.output(ADDED, sum(fresh(wiring, parts), "late").stream())));
            job.restore(options -> options.parallelism(3));
            job.send(NEW, 7L, 0).send(OLD, 1L, 0);
            assertThat(inserted(job, ADDED)).containsExactly(7L);
            assertThat(inserted(job, TOTAL)).containsExactly(5L, 6L);
        }
    }

    @Test
    void stepsWithoutAClockAreWatchedToo() {
        Inlet<Weighted<Long>> stepped = new Inlet<>("stepped", Weighted.type(Types.LONG));
        try (var job = PipelineDriver.start(
                OPTIONS, wiring -> wiring.output(TOTAL, sum(ZStream.of(wiring.input(stepped)), "total").stream()))) {
            job.send(stepped, Weighted.of(5L, 1), 1).watermark(stepped, 1);
            job.restore(options -> options.parallelism(3));
            assertThatThrownBy(() -> job.upgrade(wiring -> {
                        ZStream<Long> rows = ZStream.of(wiring.input(stepped));
                        wiring.output(TOTAL, sum(rows, "total").stream());
                        wiring.output(ADDED, sum(rows, "late").stream());
                    }))
                    .hasStackTraceContaining("\"late\" did not read");
        }
    }

    @Test
    void aSumThatOverflowsNamesItsGroupAndResumesAsAWiderOne() {
        try (PipelineDriver job = PipelineDriver.start(OPTIONS, wiring -> summing(wiring, Aggregate.sumLong(n -> n)))) {
            job.send(OLD, 5L, 0).checkpoint();
            assertThatThrownBy(() -> job.send(OLD, Long.MAX_VALUE, 0))
                    .hasStackTraceContaining(
                            "JobStoppedException: A sum of \"sum\" does not fit in a long for the group all")
                    .hasStackTraceContaining("sumWhole()");
        }
        try (PipelineDriver job = PipelineDriver.start(OPTIONS, wiring -> summing(wiring, Aggregate.sumLong(n -> n)))) {
            job.send(OLD, 5L, 0).upgrade(wiring -> summing(wiring, Aggregate.sumWhole(n -> n)));
            job.send(OLD, Long.MAX_VALUE, 0).send(OLD, -6L, 0);
            assertThat(inserted(job, new Outlet<Weighted<String>>("sum")))
                    .containsExactly("5", "9223372036854775812", "9223372036854775806");
        }
    }

    private static <N> void summing(Wiring wiring, Aggregate<Long, N> sum) {
        DataStream<Long> input = wiring.input(OLD);
        StepClock clock =
                StepClock.create(input.getExecutionEnvironment(), "clock").atMost(1);
        wiring.output(
                new Outlet<>("sum"),
                ZStream.inserts(clock.stamp(input))
                        .groupBy(n -> "all", Types.STRING)
                        .uid("sum")
                        .aggregate(sum, (key, total) -> total.toString(), Types.STRING)
                        .stream());
    }

    private static void assertRefused(BiConsumer<Wiring, Parts> addition, String origin) {
        try (PipelineDriver job = started()) {
            assertThatThrownBy(() -> job.upgrade(version(addition)))
                    .satisfies(fault -> assertThat(ExceptionUtils.findThrowable(fault, JobStoppedException.class)
                                    .orElseThrow())
                            .hasMessageStartingWith("\"late\" did not read")
                            .hasMessageContainingAll(origin, "has missed the earlier steps", "with new uids"));
        }
    }

    private static PipelineDriver started() {
        return PipelineDriver.start(OPTIONS, version((wiring, parts) -> {})).send(OLD, 5L, 0);
    }

    private static Consumer<Wiring> version(BiConsumer<Wiring, Parts> addition) {
        return wiring -> {
            DataStream<Long> input = wiring.input(OLD);
            StepClock clock =
                    StepClock.create(input.getExecutionEnvironment(), "clock").atMost(1);
            ZStream<Long> rows = ZStream.inserts(clock.stamp(input));
            ZStream<Long> total = sum(rows, "total");
            wiring.output(TOTAL, total.stream());
            addition.accept(wiring, new Parts(clock, rows, total));
        };
    }

    private static ZStream<Long> fresh(Wiring wiring, Parts parts) {
        return ZStream.inserts(parts.clock.stamp(wiring.input(NEW)));
    }

    private static ZStream<Long> sum(ZStream<Long> rows, String uid) {
        return rows.groupBy(n -> 0, Types.INT)
                .uid(uid)
                .aggregate(Aggregate.<Long, Long>sumLong(n -> n), (key, sum) -> sum, Types.LONG);
    }

    private static <T> List<T> inserted(PipelineDriver job, Outlet<Weighted<T>> outlet) {
        return job.take(outlet).stream()
                .filter(change -> change.value().weight() > 0)
                .map(change -> change.value().row())
                .toList();
    }
}
