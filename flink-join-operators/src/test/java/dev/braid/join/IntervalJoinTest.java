package dev.braid.join;

import static dev.braid.join.Words.RESTORING;
import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Emitted;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which rows pair, and when the others come out. The job is restored between every two inputs. */
class IntervalJoinTest {

    @Test
    void aMatchedRowStaysMatchedAfterItsPartnerIsGone() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).right("x", 100).expect("(a,x)").watermark(closing(105));
            assertThat(join.metric("right.rowsHeld")).isZero();
            join.restore().watermark(closing(120)).expect();
        }
    }

    @Test
    void aSemiJoinEmitsARowOnceHoweverManyPartnersItHas() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).semi())) {
            join.left("a", 100).right("x", 100).expect("a").right("y", 103).watermark(closing(105));
            join.restore().watermark(closing(120)).expect();
        }
    }

    @Test
    void aPartnerThatFailsThePredicateLeavesTheRowUnmatched() {
        try (var join = drive(
                (l, r) -> interval(l, r, 0, 10).where((a, b) -> !b.equals("x")).left(Words::pair))) {
            join.left("a", 100).right("x", 100).watermark(closing(105)).expect();
            join.restore().watermark(closing(120)).expect("(a,-)");
        }
    }

    @Test
    void anUnmatchedRowComesOutExactlyWhenItsLastPartnersTimeCloses() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).watermark(closing(109)).expect();
            join.watermark(closing(110)).expect("(a,-)");
        }
    }

    @Test
    void anUnmatchedRowComesOutAtTheEndOfInput() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).endLeft().expect().endRight().expect("(a,-)");
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void boundsAreInclusiveUnlessStatedOtherwise() {
        assertThat(partnersOfRowAt100((l, r) -> interval(l, r, 0, 10).inner(Words::pair)))
                .containsExactly("(a,100)", "(a,110)");
        assertThat(partnersOfRowAt100(
                        (l, r) -> interval(l, r, 0, 10).lowerBoundExclusive().inner(Words::pair)))
                .containsExactly("(a,110)");
        assertThat(partnersOfRowAt100(
                        (l, r) -> interval(l, r, 0, 10).upperBoundExclusive().inner(Words::pair)))
                .containsExactly("(a,100)");
        assertThat(partnersOfRowAt100((l, r) -> interval(l, r, 0, 10)
                        .lowerBoundExclusive()
                        .upperBoundExclusive()
                        .inner(Words::pair)))
                .isEmpty();
    }

    private static List<String> partnersOfRowAt100(Words.Definition definition) {
        try (var join = drive(definition)) {
            join.left("a", 100);
            for (long time : new long[] {99, 100, 110, 111}) {
                join.right(Long.toString(time), time);
            }
            return join.take().stream().map(Emitted::value).toList();
        }
    }

    @Test
    void negativeBoundsLookBack() {
        try (var join = drive((l, r) -> interval(l, r, -10, -5).full(Words::pair))) {
            join.right("x", 92).right("y", 97).left("a", 100).expect("(a,x)");
            join.watermark(closing(106)).expect().watermark(closing(107)).expect("(-,y)");
            join.endLeft().endRight().expect();
        }
    }

    @Test
    void swappedSidesMirrorTheResult() {
        try (var join = drive((l, r) -> interval(l, r, 5, 10).full(Words::pair))) {
            join.left("x", 92).left("y", 97).right("a", 100).expect("(x,a)");
            join.watermark(closing(106)).expect().watermark(closing(107)).expect("(y,-)");
            join.endLeft().endRight().expect();
        }
    }

    @Test
    void equalRowsAreSeparateRows() {
        try (var join = drive((l, r) -> interval(l, r, 0, 0).inner(Words::pair))) {
            join.left("a", 100).left("a", 100).right("x", 100).right("y", 100);
            join.expect("(a,x)", "(a,x)", "(a,y)", "(a,y)");
        }
    }

    @Test
    void aStreamJoinsItself() {
        try (var join = drive(
                RESTORING.parallelism(2), (l, unused) -> interval(l, l, 1, 10).full(Words::pair))) {
            join.left("a", 100).left("b", 105).left("c", 112).expect("(a,b)", "(b,c)");
            join.leftWatermark(closing(122)).expect("(-,a)", "(c,-)");
        }
    }

    @Test
    void aRowIsItsOwnPartnerInASelfJoinWhoseBoundsHoldZero() {
        try (var join = drive(
                RESTORING.objectReuse(true),
                (l, unused) -> interval(l, l, 0, 10).full(Words::pair))) {
            join.left("a", 100).left("b", 105).endLeft().expect("(a,a)", "(a,b)", "(b,b)");
        }
    }

    @Test
    void windowsTumbleFromTheirOffsetAlsoBefore1970() {
        try (var join = drive((l, r) -> WindowJoin.of(l, r)
                .on(Words::key, Words::key)
                .size(ms(10))
                .offset(ms(3))
                .uid(UID)
                .full(Words::pair))) {
            join.left("a", -7).right("x", 2).right("y", 3).right("z", -8).expect("(a,x)");
            join.watermark(closing(-9)).expect().watermark(closing(-8)).expect("(-,z)");
            join.watermark(closing(11)).expect().watermark(closing(12)).expect("(-,y)");
        }
    }
}
