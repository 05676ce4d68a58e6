package dev.braid.join;

import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.stamped;
import static dev.braid.join.Words.unbounded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A join's settings change across a savepoint: each change works, or is refused at the restore. */
class JoinUpgradeTest {

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void anotherTypeOrKindOfJoinIsRefused(String backend) {
        try (var join = drive(Words.on(backend), (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            join.left("a", 100);
            assertRefused(join, (l, r) -> interval(l, r, 0, 10).left(Words::pair), "INNER", "LEFT", "new uid");
            assertRefused(
                    join,
                    (l, r) -> unbounded(l, r).keepForever().inner(Words::pair),
                    "interval join",
                    "unbounded join");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void anotherTypeOfKeyIsRefused(String backend) {
        try (var join = drive(Words.on(backend), (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            join.left("a", 100);
            assertRefused(
                    join,
                    (l, r) -> interval(l, r, 0, 10)
                            .on(String::length, String::length)
                            .inner(Words::pair),
                    "key");
        }
    }

    @Test
    void theOldJoinsMetricsCanBeReadAfterAnotherUidIsRefused() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            join.left("a", 100);
            assertThatThrownBy(() -> join.upgrade(
                            (l, r) -> interval(l, r, 0, 10).uid("renamed").inner(Words::pair)))
                    .hasMessageContaining("keep each uid the same");

            assertThat(join.metric("left.rowsHeld")).isOne();
        }
    }

    @Test
    void otherBoundsUnderDeadlinesAreRefused() {
        try (var join = drive(
                (l, r) -> interval(l, r, 0, 100).outputTime(OutputTime.DEADLINE).anti())) {
            join.left("a", 100);
            assertRefused(
                    join,
                    (l, r) -> interval(l, r, 0, 10)
                            .outputTime(OutputTime.DEADLINE)
                            .anti(),
                    "100ms",
                    "10ms");
        }
    }

    private static void assertRefused(
            JoinDriver<String, String, String> join, Words.Definition changed, String... words) {
        assertThatThrownBy(() -> join.upgrade(changed))
                .satisfies(failure -> assertThat(Words.messagesOf(failure)).contains(words));
    }

    @Test
    void widerBoundsApplyToStoredRows() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.left("a", 100).left("other:b", 100).watermark(105);
            join.upgrade((l, r) -> interval(l, r, 0, 50).left(Words::pair));
            join.watermark(closing(149)).right("x", 150).expect("(a,x)");
            join.watermark(closing(150)).expect("(other:b,-)");
            assertThat(join.watermark(500).stateEntries()).isEmpty();
        }
    }

    @Test
    void narrowerBoundsReleaseOverdueRowsAheadOfTheWatermark() {
        try (var join = drive((l, r) -> interval(l, r, 0, 50).left(Words::pair))) {
            join.left("a", 100).watermark(closing(140)).expect();
            join.upgrade((l, r) -> interval(l, r, 0, 10).left(Words::pair));
            assertThat(join.take()).containsExactly(new Emitted<>("(a,-)", 100, 90));
            assertThat(join.outputWatermark()).isEqualTo(130);
        }
    }

    @Test
    void widerBoundsDoNotReviveARowThatTheWatermarkHasPassed() {
        assertNotRevived(
                (l, r) -> interval(l, r, 0, 160).semi(),
                (l, r) -> interval(l, r, 0, 1000).semi());
        assertNotRevived(
                (l, r) -> interval(l, r, 0, 160).outputTime(OutputTime.LEFT).inner((a, x) -> a),
                (l, r) -> interval(l, r, 0, 1000).outputTime(OutputTime.LEFT).inner((a, x) -> a));
    }

    private static void assertNotRevived(Words.Definition narrow, Words.Definition wide) {
        try (var join = drive(narrow)) {
            join.left("settled", 101).left("open", 102).watermark(closing(261));
            assertThat(join.outputWatermark()).isEqualTo(101);
            join.upgrade(wide).right("x", 300).expect("open");
            assertThat(join.watermark(2000).stateEntries()).isEmpty();
        }
    }

    @Test
    void moreGraceDoesNotReopenClosedTime() {
        try (var join = drive((l, r) -> interval(l, r, 0, 10).left(Words::pair))) {
            join.watermark(closing(200))
                    .upgrade((l, r) -> interval(l, r, 0, 10).grace(ms(100)).left(Words::pair));
            join.watermark(closing(210)).left("a", 200).left("b", 201);
            assertThat(stamped(join.takeLateLeft())).containsExactly("a@200");
        }
    }
}
