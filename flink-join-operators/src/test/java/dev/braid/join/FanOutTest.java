package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One row with more partners than a chunk of work takes. */
class FanOutTest {
    private static final int PARTNERS = 5_000;

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100})
    void restoresInTheMiddleGiveEachPairOnceAheadOfTheWatermark(int distinctTimes) {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 100).full(Words::pair))) {
            holdPartners(join, distinctTimes).left("a", 100).watermark(closing(5000));
            List<Emitted<String>> results = new ArrayList<>();
            // A cache of one byte has no room to locate packed rows, so they move in among the unseen ones.
            for (String cache : List.of("64mb", "1b", "8kb")) {
                join.restore(options ->
                        options.parallelism(cache.length() - 1).set(BraidOptions.CACHE_SIZE, MemorySize.parse(cache)));
                join.pipeline().step();
                results.addAll(join.take());
                assertThat(results.size()).isBetween(1, PARTNERS - 1);
                assertThat(join.metric("rowsWaiting")).isOne();
            }
            join.pipeline().release();
            results.addAll(join.take());

            assertEachOnce(results, PARTNERS);
            assertThat(results).allMatch(pair -> pair.value().startsWith("(a,x"));
            assertThat(join.outputWatermark()).isEqualTo(4900);
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void partnersThatAreRefreshedOnTheWayAreNotMetAgain() {
        Retention sinceAccess = Retention.eventTime(ms(100)).sinceLastAccess();
        try (var join = drive(STEADY, retaining(sinceAccess))) {
            holdPartners(join, 100).left("a", 150).restore();
            join.pipeline().release();
            assertEachOnce(join.take(), PARTNERS);

            assertEachOnce(join.watermark(250).left("b", 250).take(), PARTNERS);
            assertEachOnce(join.right("y", 299).take(), 2);
        }
    }

    @Test
    void theJoinStopsTakingRowsWhileTooManyWait() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            holdPartners(join, 1).left("a", 100);
            for (int row = 0; row < 1_500; row++) {
                join.right("y" + row, 101);
            }

            assertThat(join.metric("rowsWaiting")).isEqualTo(1_000);
            assertEachOnce(join.endLeft().endRight().take(), PARTNERS + 1_500);
        }
    }

    @Test
    void aChangeOfClockThatWouldLoseTheRowsPlaceIsRefused() {
        try (var join = drive(STEADY, retaining(Retention.forever()))) {
            holdPartners(join, 1).left("a", 100);

            Throwable refusal = catchThrowable(() -> join.upgrade(retaining(Retention.processingTime(ms(50)))));

            assertThat(Words.messagesOf(refusal)).contains("50ms processing-time", "rowsWaiting");
        }
    }

    private static Words.Definition retaining(Retention both) {
        return (l, r) -> unbounded(l, r).retainLeft(both).retainRight(both).inner(Words::pair);
    }

    private static JoinDriver<String, String, String> holdPartners(
            JoinDriver<String, String, String> join, int distinctTimes) {
        for (int row = 0; row < PARTNERS; row++) {
            join.right("x" + row, 100 + distinctTimes - 1 - row % distinctTimes);
        }
        join.pipeline().holdMail();
        return join;
    }

    private static void assertEachOnce(List<Emitted<String>> results, int expected) {
        assertThat(results.size()).isEqualTo(expected);
        assertThat(results.stream().map(Emitted::value).distinct().count()).isEqualTo(expected);
        assertThat(results.stream().filter(Emitted::trailsWatermark).findFirst())
                .isEmpty();
    }
}
