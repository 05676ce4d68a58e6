package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.messagesOf;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.join.internal.functions.UnmatchedSide;
import dev.braid.join.testing.Emitted;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PickJoinTest {
    private static final AtomicLong TESTS = new AtomicLong();

    @ParameterizedTest
    @EnumSource
    void aHotKeyCostsAFewTestsForEachRow(Pick pick) {
        int rows = 1_500;
        TESTS.set(0);
        try (var join = drive(
                STEADY,
                (l, r) -> interval(l, r, -10_000, 10_000)
                        .where((left, right) -> TESTS.incrementAndGet() > 0)
                        .pick(pick)
                        .inner(Words::pair))) {
            for (int row = rows; row > 0; row--) {
                join.left("l" + row, 4L * row).right("r" + row, 4L * row + 1);
            }
            assertThat(join.endLeft().endRight().take()).hasSize(rows);
            assertThat(TESTS.get()).isBetween((long) rows, 3L * rows);
        }
    }

    @ParameterizedTest
    @EnumSource
    void checkpointsAndRestoresPassThroughALongSearch(Pick pick) {
        try (var join = drive(
                STEADY,
                (l, r) -> interval(l, r, -10, 10)
                        .where((left, right) -> TESTS.incrementAndGet() > 0 && right.equals("r2500"))
                        .pick(pick)
                        .left(Words::pair))) {
            join.left("a", 5).left("b", 6);
            IntStream.range(0, 5_000).forEach(row -> join.right("r" + row, 7));
            TESTS.set(0);
            join.pipeline().holdMail();
            join.watermark(100).expect();
            assertThat(TESTS.get()).isBetween(1L, 2_048L);
            assertThat(join.outputWatermark()).isLessThan(5);

            join.pipeline().checkpoint();
            IntStream.range(0, 2).forEach(turn -> join.pipeline().step());
            assertThat(join.metric("pairs")).isOne();
            join.restore(options -> options.parallelism(2)).watermark(100);
            join.pipeline().release();
            assertThat(join.take())
                    .noneMatch(Emitted::trailsWatermark)
                    .extracting(Emitted::value)
                    .containsExactlyInAnyOrder("(a,r2500)", "(b,r2500)");
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aRowThatComesAmidPendingWorkStillGetsItsFirstPartner() {
        try (var join = drive(
                STEADY, (l, r) -> interval(l, r, -10_000, 0).pick(Pick.FIRST).inner(Words::pair))) {
            IntStream.range(0, 5_000).forEach(row -> join.right("r" + row, row));
            join.pipeline().holdMail();
            join.watermark(6_000).left("a", 6_000).left("b", 14_000);
            join.pipeline().release();
            join.expect("(a,r0)", "(b,r4000)");
        }
    }

    @Test
    void aReasonSurvivesAPausedScanAndAnExplanationWaitsForIt() {
        Words.Definition refusing = (l, r) -> interval(l, r, 0, 10)
                .where((left, right) -> false)
                .explain(ms(5))
                .anti();
        try (var join = drive(STEADY, refusing)) {
            IntStream.range(0, 3_000).forEach(row -> join.right("r" + row, 7));
            join.pipeline().holdMail();
            join.left("a", 5).watermark(100);
            assertThat(join.metric("rowsWaiting")).isOne();
            join.restore().watermark(100).pipeline().release();

            var output = new UnmatchedSide<>("left", Types.STRING, Types.STRING, 5).output();
            assertThat(join.expect("a").take(output))
                    .extracting(Emitted::value)
                    .containsExactly(new NearMiss<>("a", 5, UnmatchedReason.PREDICATE, "r0", 7L, 0));
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void withoutAPredicateOneRowIsKeptForEachTime() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).pick(Pick.FIRST).inner(Words::pair))) {
            join.left("a", 1)
                    .right("y", 3)
                    .right("x", 3)
                    .right("z", 3)
                    .watermark(closing(2))
                    .expect();
            assertThat(join.metric("right.rowsHeld")).isOne();
            assertThat(join.watermark(closing(3)).expect("(a,x)").outputWatermark())
                    .isEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource
    void boundsWithoutEndAreSettledByTheEndOfInput(Pick pick) {
        try (var join = drive((l, r) -> interval(l, r, Long.MIN_VALUE, Long.MAX_VALUE)
                .pick(pick)
                .explain(ms(Long.MAX_VALUE))
                .left(Words::pair))) {
            join.left("a", -5)
                    .left("q:b", 5)
                    .right("x", 9)
                    .watermark(7)
                    .left("c", 20)
                    .endLeft()
                    .endRight();
            join.expect("(a,x)", "(c,x)", "(q:b,-)");
            assertThat(join.metric("right.rowsHeld")).isZero();
        }
    }

    @Test
    void aRestoreRefusesAnotherPickOrOtherBounds() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).pick(Pick.FIRST).inner(Words::pair))) {
            join.left("a", 1);
            Words.Definition[] others = {
                (l, r) -> interval(l, r, 0, 10).pick(Pick.LAST).inner(Words::pair),
                (l, r) -> interval(l, r, 0, 11).pick(Pick.FIRST).inner(Words::pair),
                (l, r) -> interval(l, r, 0, 10).inner(Words::pair)
            };
            for (Words.Definition other : others) {
                assertThat(messagesOf(catchThrowable(() -> join.upgrade(other))))
                        .contains("pick FIRST", "new uid");
            }
        }
    }

    @Test
    void callsWithoutAMeaningAreRefused() {
        refused(join -> join.pick(Pick.FIRST).full(Words::pair), "inner() or left()");
        refused(join -> join.pick(Pick.FIRST).oneToOne().inner(Words::pair), "picked again");
        refused(join -> join.pick(Pick.LAST).maxRowsPerKey(5, Overflow.DROP).inner(Words::pair), "Leave the cap out");
        refused(join -> join.tieBreak(String::compareTo).inner(Words::pair), "Call pick(");
        refused(join -> join.explain(ms(1)).inner(Words::pair), "Use left(), right() or full()");
        refused(join -> join.explain(ms(-1)), "is negative");
        refused(join -> join.anti().nearMissesLeft(), "Call explain(margin)");
        refused(join -> join.explain(ms(1)).anti().nearMissesRight(), "right() or full()");
    }

    private static void refused(Function<IntervalJoin<String, String>, ?> calls, String remedy) {
        var rows = new StreamExecutionEnvironment().fromData("a");
        assertThat(catchThrowable(() -> calls.apply(interval(rows, rows, 0, 10))))
                .hasMessageContaining(remedy);
    }
}
