package dev.braid.join;

import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.stamped;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of retention, and changes of retention across a savepoint. */
class UnboundedJoinTest {
    private static final Retention FOREVER = Retention.forever();
    private static final long HOUR = 3_600_000;

    private static Words.Definition retaining(Retention left, Retention right) {
        return (l, r) -> unbounded(l, r).retainLeft(left).retainRight(right).inner(Words::pair);
    }

    private static Words.Definition retaining(Retention both) {
        return retaining(both, both);
    }

    private static Retention eventTime(long ttl) {
        return Retention.eventTime(ms(ttl));
    }

    private static Retention clock(long ttl) {
        return Retention.processingTime(ms(ttl));
    }

    @ParameterizedTest
    @CsvSource({"live, true", "live, false", "replayed, true", "replayed, false", "stopped, true", "stopped, false"})
    void anEventTimeTtlGivesOneAnswerAtAnySpeedWheneverCleanUpRuns(String speed, boolean watermarks) {
        long[] times = {9 * HOUR, 9 * HOUR + HOUR / 2, 11 * HOUR};
        try (var join =
                drive((l, r) -> unbounded(l, r).expireAfter(Duration.ofHours(1)).inner(Words::pair))) {
            for (int row = 0; row < times.length; row++) {
                join.processingTime(
                        speed.equals("live") ? times[row] : row * (speed.equals("stopped") ? 48 * HOUR : 300));
                if (watermarks) {
                    join.watermark(times[row]);
                }
                if (row == 0) {
                    join.left("a", times[row]);
                } else {
                    join.right(row == 1 ? "x" : "y", times[row]);
                }
            }
            join.expect("(a,x)");
        }
    }

    @Test
    void eachSideHasItsOwnTtl() {
        try (var join = drive(retaining(eventTime(100), FOREVER))) {
            join.right("x", 0).watermark(5000).left("a", 5000).expect("(a,x)");
            join.right("y", 5100).right("z", 5101).expect("(a,y)");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void aTtlSwitchedOnFreesOldRowsWithoutTheirBeingTouched(String backend) {
        try (var join = drive(Words.on(backend), retaining(FOREVER))) {
            join.left("k:a", 100).upgrade(retaining(eventTime(50))).watermark(closing(149));
            assertThat(join.metric("left.rowsHeld")).isOne();
            join.watermark(closing(150 + 50 / 16));
            assertThat(join.stateEntries()).isEmpty();
            assertThat(join.metric("left.rowsExpired")).isOne();
        }
    }

    @Test
    void aTtlSwitchedOnFreesWhatIsAlreadyOverdueWithNoFurtherInput() {
        try (var join = drive(retaining(FOREVER))) {
            join.left("a", 100).watermark(1000).upgrade(retaining(eventTime(50)));
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aTtlRaisedOrSwitchedOffDeletesNothingEarly() {
        try (var join = drive(retaining(eventTime(50)))) {
            join.left("a", 100).watermark(120).upgrade(retaining(eventTime(500)));
            join.watermark(600).right("x", 600).expect("(a,x)");
            join.upgrade(retaining(FOREVER))
                    .watermark(1_000_000)
                    .right("y", 1_000_000)
                    .expect("(a,y)");
        }
    }

    @Test
    void aTtlLoweredAppliesToStoredRows() {
        try (var join = drive(retaining(eventTime(500)))) {
            join.left("a", 100)
                    .upgrade(retaining(eventTime(50)))
                    .right("x", 150)
                    .right("y", 151)
                    .expect("(a,x)");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void aProcessingTimeTtlFollowsTheClockAndFreesRowsWithNoInput(String backend) {
        try (var join = drive(Words.on(backend), retaining(clock(1600)))) {
            join.processingTime(10_000).left("a", 1).restore();
            join.processingTime(11_599).right("x", 2).expect("(a,x)");
            join.processingTime(11_600).right("y", 3).expect();
            assertThat(join.metric("left.rowsHeld")).isZero();
            assertThat(join.restore().stateEntries()).isNotEmpty();
            assertThat(join.processingTime(13_200).stateEntries()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void rowsKeepTheirEventTimesThroughAChangeToTheClockAndBack(String backend) {
        DriverOptions paging = Words.on(backend).set(BraidOptions.PAGE_SIZE, MemorySize.parse("64b"));
        try (var join = drive(paging, retaining(eventTime(50)))) {
            for (int time = 100; time < 140; time++) {
                join.left("a" + time, time);
            }
            join.processingTime(9000).upgrade(retaining(clock(1000))).restore(options -> options.parallelism(2));
            join.processingTime(9999).right("far", 5000);
            assertThat(join.take()).hasSize(40).allMatch(pair -> pair.timestamp() == 5000);

            join.upgrade(retaining(eventTime(50))).processingTime(99_999).right("x", 188);
            join.expect("(a138,x)", "(a139,x)");
            assertThat(join.watermark(6000).stateEntries()).isEmpty();
        }
    }

    @Test
    void aClockTtlSwitchedOnCountsFromTheRestore() {
        try (var join = drive(retaining(FOREVER))) {
            join.left("a", 100).processingTime(50_000).upgrade(retaining(clock(1600)));
            assertThat(join.processingTime(51_599).metric("left.rowsHeld")).isOne();
            assertThat(join.processingTime(51_600).stateEntries()).isEmpty();
        }
    }

    @Test
    void aClockTtlSwitchedOffKeepsTheRows() {
        try (var join = drive(retaining(clock(1000)))) {
            join.left("a", 100)
                    .upgrade(retaining(FOREVER))
                    .processingTime(50_000)
                    .right("x", 7);
            assertThat(stamped(join.take())).containsExactly("(a,x)@100");
        }
    }

    @Test
    void sinceLastAccessAMatchExtendsLifeInEventTime() {
        try (var join = drive(retaining(eventTime(50).sinceLastAccess(), eventTime(1)))) {
            join.left("a", 100).left("other:b", 100).right("x", 150).expect("(a,x)");
            join.watermark(200).right("y", 200).right("other:y", 200).expect("(a,y)");
            join.right("z", 251).expect();
            assertThat(join.watermark(300).stateEntries()).isEmpty();
        }
    }

    @Test
    void sinceLastAccessAMatchExtendsLifeByTheClockAndAFailedPredicateDoesNot() {
        try (var join = drive((l, r) -> unbounded(l, r)
                .retainLeft(clock(100).sinceLastAccess())
                .retainRight(clock(1))
                .where((a, x) -> !x.equals("unsuited"))
                .inner(Words::pair))) {
            join.left("a", 1)
                    .processingTime(99)
                    .right("x", 1)
                    .processingTime(198)
                    .right("y", 1);
            join.expect("(a,x)", "(a,y)");
            join.processingTime(290)
                    .right("unsuited", 1)
                    .processingTime(298)
                    .right("z", 1)
                    .expect();
            assertThat(join.processingTime(400).stateEntries()).isEmpty();
        }
    }

    @Test
    void oneProbeRefreshesAnyNumberOfRowsAndPairsEachOnce() {
        try (var join = drive(STEADY, retaining(eventTime(50).sinceLastAccess(), eventTime(1)))) {
            for (int row = 0; row < 10_000; row++) {
                join.left("a" + row, 100);
            }
            for (long time : new long[] {150, 200}) {
                List<Emitted<String>> pairs =
                        join.watermark(time).right("x", time).take();
                assertThat(pairs.size()).isEqualTo(10_000);
                assertThat(pairs.stream().distinct().count()).isEqualTo(10_000);
            }
            assertThat(join.metric("left.rowsHeld")).isEqualTo(10_000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"forever", "1h processing-time"})
    void anEventTimeTtlIsRefusedForStoredRowsWithoutATimestamp(String before) {
        try (var join = drive(STEADY, retaining(Retention.parse(before)))) {
            join.left("a", Long.MIN_VALUE);

            Throwable refusal = catchThrowable(() -> join.upgrade(retaining(eventTime(50))));

            assertThat(Words.messagesOf(refusal)).contains("left rows of \"join\"", "without a timestamp");
            join.right("x", 7).expect("(a,x)");
        }
    }

    @Test
    void rowsNeedNoTimestampsWithoutAnEventTimeTtl() {
        Inlet<String> left = new Inlet<>("left", Types.STRING);
        Inlet<String> right = new Inlet<>("right", Types.STRING);
        Outlet<String> out = new Outlet<>("out");
        try (PipelineDriver job = PipelineDriver.start(
                RESTORING,
                wiring -> wiring.output(
                        out,
                        retaining(FOREVER, clock(100))
                                .apply(wiring.input(left), wiring.input(right))
                                .output()))) {
            for (int row = 0; row < 5; row++) {
                job.sendUntimed(left, "a" + row);
            }
            job.sendUntimed(right, "x").processingTime(100).sendUntimed(left, "b");
            assertThat(job.take(out)).hasSize(5).allMatch(pair -> pair.timestamp() == Long.MIN_VALUE);
        }
    }
}
