package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Emitted;
import dev.braid.ttl.BraidOptions;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OneToOneTest {
    @Test
    void aMatchFreesBothRowsAndOthersStillComeOutUnmatched() {
        try (var join = drive((l, r) -> interval(l, r, -10, 10).oneToOne().full(Words::pair))) {
            join.left("1:a", 100).right("2:y", 100).right("1:x", 105).left("2:b", 95);
            join.expect("(1:a,1:x)", "(2:b,2:y)");
            assertThat(join.stateEntries()).isEmpty();

            join.right("1:again", 106).left("3:c", 100).watermark(closing(120));
            join.expect("(-,1:again)", "(3:c,-)");
            assertThat(join.metric("left.rowsMatched")).isEqualTo(2);
        }
    }

    @Test
    void semiAndAntiJoinsFreeTheRightRowToo() {
        try (var semi = drive((l, r) -> interval(l, r, 0, 10).oneToOne().semi());
                var anti = drive((l, r) -> interval(l, r, 0, 10).oneToOne().anti())) {
            semi.left("a", 100).right("x", 105).expect("a");
            anti.right("x", 105).left("a", 100).expect();

            assertThat(semi.stateEntries()).isEmpty();
            assertThat(anti.stateEntries()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"1b", "64mb"})
    void eachRowIsInOnePairAndAJoinThatKeepsRowsForEverEndsEmpty(String cache) {
        try (var join = drive(
                STEADY.set(BraidOptions.CACHE_SIZE, MemorySize.parse(cache)),
                (l, r) -> unbounded(l, r).keepForever().oneToOne().inner((a, x) -> a))) {
            for (int row = 0; row < 50; row++) {
                join.left("a" + row, 100 - row);
            }
            for (int row = 0; row < 50; row++) {
                join.right("x", row);
            }

            assertThat(join.take()).extracting(Emitted::value).hasSize(50).doesNotHaveDuplicates();
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aRowThatMatchedBeforeItWasSwitchedOnIsNotUnmatchedAfter() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).right("x", 105).expect("(a,x)");
            join.upgrade((l, r) -> interval(l, r, 0, 10).oneToOne().left(Words::pair));
            join.watermark(closing(200)).expect();
        }
    }
}
