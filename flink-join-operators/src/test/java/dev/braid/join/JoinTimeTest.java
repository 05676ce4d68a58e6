package dev.braid.join;

import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.stamped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Closed time, late rows, and the timestamps and watermarks that a join sends. */
class JoinTimeTest {
    private static final Words.Definition LEFT_JOIN =
            (l, r) -> interval(l, r, 0, 10).left(Words::pair);

    @Test
    void unmatchedRowsReachTheirWindowDownstream() {
        Inlet<String> left = new Inlet<>("left", Types.STRING);
        Inlet<String> right = new Inlet<>("right", Types.STRING);
        Outlet<String> results = new Outlet<>("results");
        Outlet<Integer> counts = new Outlet<>("counts");
        try (PipelineDriver job = PipelineDriver.start(RESTORING, wiring -> {
            DataStream<String> joined =
                    LEFT_JOIN.apply(wiring.input(left), wiring.input(right)).output();
            wiring.output(results, joined);
            wiring.output(
                    counts,
                    joined.map(row -> 1)
                            .windowAll(TumblingEventTimeWindows.of(ms(10)))
                            .reduce(Integer::sum));
        })) {
            job.watermark(left, closing(90)).watermark(right, closing(90));
            job.send(left, "a", 100).send(left, "b", 95).send(left, "c", 99);
            for (long time : new long[] {105, 109, 110}) {
                job.watermark(left, closing(time)).watermark(right, closing(time));
            }

            List<Emitted<String>> unmatched = job.take(results);
            assertThat(stamped(unmatched)).containsExactly("(b,-)@95", "(c,-)@99", "(a,-)@100");
            assertThat(unmatched).noneMatch(Emitted::trailsWatermark);
            assertThat(stamped(job.take(counts))).containsExactly("2@99");
        }
    }

    @Test
    void aPartnerThatComesTooLateGoesToTheLateOutput() {
        try (var join = drive(LEFT_JOIN)) {
            join.left("a", 100).watermark(closing(110)).right("x", 110).expect("(a,-)");
            assertThat(stamped(join.takeLateRight())).containsExactly("x@110");
            assertThat(join.takeLateLeft()).isEmpty();
        }
    }

    @Test
    void aRowAtTheWatermarkIsOnTimeAndGraceExtendsThat() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).grace(ms(5)).left(Words::pair))) {
            join.left("a", 100).watermark(115).right("x", 110).right("y", 109).expect("(a,x)");
            assertThat(stamped(join.takeLateRight())).containsExactly("y@109");
        }
    }

    @Test
    void aLateRowIsNeverPassedOffAsUnmatched() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).anti())) {
            join.watermark(closing(110))
                    .left("a", 110)
                    .left("null:b", 110)
                    .endLeft()
                    .endRight()
                    .expect();
            assertThat(stamped(join.takeLateLeft())).containsExactly("a@110", "null:b@110");
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 3, hashmap", "3, 2, hashmap", "2, 1, rocksdb"})
    void closedTimeSurvivesRescaling(int before, int after, String backend) {
        try (var join = drive(Words.on(backend).parallelism(before), LEFT_JOIN)) {
            join.left("a", 100).watermark(closing(120)).expect("(a,-)");
            join.restore(options -> options.parallelism(after)).left("b", 101);
            assertThat(stamped(join.takeLateLeft())).containsExactly("b@101");
            for (int key = 0; key < 20; key++) {
                join.left(key + ":never seen", 120);
            }
            assertThat(join.takeLateLeft()).hasSize(20);
            join.endLeft().endRight().expect();
        }
    }

    @Test
    void oneInputFinishedAndTheOtherIdleIsNotTheEndOfTime() {
        try (var join = drive(LEFT_JOIN)) {
            join.right("x", 105).endRight().left("a", 100).expect("(a,x)");
            join.leftIdle().left("b", 104).expect("(b,x)");
            assertThat(join.outputWatermark()).isEqualTo(Long.MIN_VALUE);
        }
    }

    @Test
    void anIdleInputIsLeftOutAndTwoIdleInputsStopTime() {
        try (var join = drive(LEFT_JOIN)) {
            join.left("a", 100).left("b", 200).leftWatermark(closing(110)).expect();
            join.rightIdle().expect("(a,-)");
            join.rightWatermark(closing(500))
                    .leftWatermark(closing(150))
                    .rightIdle()
                    .leftIdle()
                    .expect();
            assertThat(join.pipeline().isIdle(new Outlet<>("results"))).isTrue();
            join.left("c", 151);
            assertThat(join.takeLateLeft()).isEmpty();
        }
    }

    @Test
    void anEndlessBoundClampsAndTheFinalWatermarkPassesUnchanged() {
        try (var join = drive((l, r) -> interval(l, r, 0, Long.MAX_VALUE).full(Words::pair))) {
            join.left("a", 100).right("x", 200).expect("(a,x)");
            join.left("other:b", 300).watermark(Long.MAX_VALUE - 1).expect();
            join.endLeft().endRight();
            assertThat(join.take())
                    .singleElement()
                    .matches(b -> b.value().equals("(other:b,-)") && !b.trailsWatermark());
            assertThat(join.outputWatermark()).isEqualTo(Long.MAX_VALUE);
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aWatermarkNearTheStartOfTimeDoesNotWrapAround() {
        try (var join = drive((l, r) -> interval(l, r, -10, 10).grace(ms(100)).full(Words::pair))) {
            join.watermark(Long.MIN_VALUE + 2).left("early", Long.MIN_VALUE + 3).right("e", Long.MIN_VALUE + 5);
            join.left("a", -100).right("x", -95).right("y", -50).expect("(early,e)", "(a,x)");
            assertThat(join.outputWatermark()).isEqualTo(Long.MIN_VALUE);
            join.watermark(closing(-41) + 100)
                    .expect()
                    .watermark(closing(-40) + 100)
                    .expect("(-,y)");
        }
    }

    @Test
    void rowsNearTheEndOfTimeJoinAndDrain() {
        try (var join = drive((l, r) -> interval(l, r, -10, 10).full(Words::pair))) {
            join.left("a", Long.MAX_VALUE - 3).right("x", Long.MAX_VALUE - 1).left("other:b", Long.MAX_VALUE - 2);
            join.expect("(a,x)").endLeft().endRight().expect("(other:b,-)");
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"LATER, 104, 101", "LEFT, 100, 101", "RIGHT, 104, 101", "DEADLINE, 104, 111"})
    void resultsCarryTheChosenTime(OutputTime choice, long pairTime, long unmatchedTime) {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).outputTime(choice).left(Words::pair))) {
            join.left("a", 100)
                    .left("other:b", 101)
                    .watermark(closing(103))
                    .right("x", 104)
                    .watermark(closing(111));
            List<Emitted<String>> results = join.take();
            assertThat(stamped(results)).containsExactly("(a,x)@" + pairTime, "(other:b,-)@" + unmatchedTime);
            assertThat(results).noneMatch(Emitted::trailsWatermark);
        }
    }

    @Test
    void theWatermarkIsHeldBackOnlyWhereAResultNeedsIt() {
        assertThat(watermarkAt200((l, r) -> interval(l, r, 0, 10).inner(Words::pair)))
                .isEqualTo(200);
        assertThat(watermarkAt200(LEFT_JOIN)).isEqualTo(190);
        assertThat(watermarkAt200((l, r) ->
                        interval(l, r, 0, 10).outputTime(OutputTime.DEADLINE).left(Words::pair)))
                .isEqualTo(200);
    }

    private static long watermarkAt200(Words.Definition definition) {
        try (var join = drive(definition)) {
            return join.left("a", 191).watermark(closing(200)).outputWatermark();
        }
    }
}
