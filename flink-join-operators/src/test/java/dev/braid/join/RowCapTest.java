package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.stamped;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.Emitted;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowCapTest {

    @Test
    void rowsBeyondTheCapAreDivertedUnjoinedForEachKeyAndSide() {
        try (var join = drive((l, r) ->
                interval(l, r, 0, 10).maxRowsPerKey(2, Overflow.DIVERT).full(Words::pair))) {
            join.left("a", 100).left("b", 100).left("c", 101).left("other:d", 100);
            join.right("x", 105).right("y", 120).right("z", 106).expect("(a,x)", "(b,x)");
            assertThat(stamped(join.takeOverflowLeft())).containsExactly("c@101");
            assertThat(stamped(join.takeOverflowRight())).containsExactly("z@106");
            assertThat(join.metric("left.rowsOverflowed")).isOne();
            join.endLeft().endRight().expect("(other:d,-)", "(-,y)");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 4, 50})
    void theCapIsExactAcrossARescale(int cap) {
        try (var join = drive(
                STEADY,
                (l, r) -> unbounded(l, r)
                        .keepForever()
                        .maxRowsPerKey(cap, Overflow.DIVERT)
                        .inner(Words::pair))) {
            for (int row = 0; row < cap + 5; row++) {
                join.left("a" + row, row);
            }
            join.restore(options -> options.parallelism(3)).left("last", 500);
            assertThat(join.takeOverflowLeft()).hasSize(6);
            assertThat(join.right("x", 0).take()).hasSize(cap);
        }
    }

    @Test
    void aRowThatCanGainNoPartnerMakesRoomBeforeCleanUpReachesIt() {
        try (var join = drive((l, r) ->
                interval(l, r, 0, 1600).maxRowsPerKey(1, Overflow.FAIL).inner(Words::pair))) {
            join.left("a", 101).watermark(closing(1701));
            assertThat(join.metric("left.rowsHeld")).isOne();
            join.left("b", 1702).right("x", 1702).expect("(b,x)");
        }
    }

    @Test
    void aRowThatMakesRoomInTheMiddleOfADrainStillComesOutOnce() {
        try (var join = drive(
                STEADY,
                (l, r) -> interval(l, r, 0, 10).maxRowsPerKey(1, Overflow.FAIL).anti())) {
            for (int key = 0; key < 1000; key++) {
                join.left(key + ":old", 100);
            }
            join.pipeline().holdMail();
            join.watermark(closing(110));
            for (int key = 0; key < 1000; key++) {
                join.left(key + ":new", 111);
            }
            join.pipeline().release();
            assertThat(join.take())
                    .hasSize(1000)
                    .noneMatch(Emitted::trailsWatermark)
                    .extracting(Emitted::value)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void aRowThatItsFirstPartnerSettlesNeedsNoRoom() {
        try (var semi = drive((l, r) ->
                        interval(l, r, 0, 10).maxRowsPerKey(1, Overflow.DIVERT).semi());
                var anti = drive((l, r) ->
                        interval(l, r, 0, 10).maxRowsPerKey(1, Overflow.DIVERT).anti());
                var once = drive((l, r) -> unbounded(l, r)
                        .keepForever()
                        .oneToOne()
                        .where((a, x) -> a.equals("b"))
                        .maxRowsPerKey(1, Overflow.DIVERT)
                        .inner((a, x) -> a))) {
            for (var join : List.of(semi, anti, once)) {
                join.left("a", 200).right("x", 105).left("b", 100).left("c", 300);
                assertThat(stamped(join.takeOverflowLeft())).containsExactly("c@300");
            }
            semi.expect("b");
            once.expect("b");
            anti.endLeft().endRight().expect("a");
        }
    }

    @Test
    void theCapCanFailTheJobInstead() {
        try (var join = drive(
                (l, r) -> interval(l, r, 0, 10).maxRowsPerKey(1, Overflow.FAIL).inner(Words::pair))) {
            join.left("a", 100);
            assertThatThrownBy(() -> join.left("b", 100))
                    .hasMessageContainingAll("\"join\"", "1 left rows", "maxRowsPerKey");
        }
    }
}
