package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.ttl.BraidOptions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.configuration.MemorySize;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many keys, one heavy key, and many rows that close at once. */
class LargeStateTest {
    private static final int MILLION = 1_000_000;

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void keysSeenOnceLeaveNothingBehind(String backend) {
        try (var join = drive(
                Words.on(backend).parallelism(2),
                (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            for (int key = 0; key < 1000; key++) {
                join.left(key + ":a", 100);
            }
            assertThat(join.stateEntries()).isNotEmpty();
            long slice = 1;
            join.watermark(closing(110 + slice));
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void aProbeOfAKeyWithAMillionRowsReadsOnlyThePagesOnItsWay() {
        try (var join =
                drive(Words.on("rocksdb"), (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            for (int time = 0; time < MILLION; time++) {
                join.right("x", time);
            }
            long missesBefore = join.restore().metric("cacheMisses");
            join.left("a", 500);

            assertThat(join.take())
                    .extracting(Emitted::timestamp)
                    .containsExactlyInAnyOrder(500L, 501L, 502L, 503L, 504L, 505L, 506L, 507L, 508L, 509L, 510L);
            // The key's root, an inner page, two leaves, and the pages that then take the left row and its expiry.
            assertThat(join.metric("cacheMisses") - missesBefore).isBetween(1L, 8L);
        }
    }

    @Test
    void rowsAtOneTimestampPageWithinTheCache() {
        DriverOptions small = STEADY.set(BraidOptions.CACHE_SIZE, MemorySize.parse("64kb"));
        try (var join = drive(small, (l, r) -> interval(l, r, 0, 10).inner(Words::pair))) {
            for (int row = 0; row < 50_000; row++) {
                join.right("x" + row, 100);
            }
            assertThat(join.metric("cacheBytes")).isLessThan(2 * 64 * 1024);
            assertThat(join.left("a", 100).take().stream()
                            .map(Emitted::value)
                            .distinct()
                            .count())
                    .isEqualTo(50_000);
            assertThat(join.metric("cacheBytes")).isLessThan(2 * 64 * 1024);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100, 30_000})
    void restoresInTheMiddleOfADrainEmitEachRowOnceAheadOfTheWatermark(int keys) {
        int rows = 30_000;
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 1000).anti())) {
            for (int row = 0; row < rows; row++) {
                join.left(row % keys + ":" + row, 100 + row % 7);
            }
            join.pipeline().holdMail();
            join.watermark(closing(5000));
            List<Emitted<String>> results = new ArrayList<>();
            for (int parallelism : new int[] {1, 3, 2}) {
                assertThat(join.pipeline().step())
                        .as("the drain has more to do")
                        .isTrue();
                join.restore(options -> options.parallelism(parallelism));
                results.addAll(join.take());
                assertThat(results.size()).isBetween(1, rows - 1);
            }
            join.pipeline().release();
            results.addAll(join.take());

            assertEachRowOnceAndInTime(results, rows);
            assertThat(join.outputWatermark()).isEqualTo(4000);
            assertThat(join.stateEntries()).isEmpty();
        }
    }

    @Test
    void theEndOfInputCompletesADrainWhoseMailHasNotRun() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10).anti())) {
            for (int row = 0; row < 30_000; row++) {
                join.left(row % 100 + ":" + row, 100);
            }
            join.pipeline().holdMail();
            assertEachRowOnceAndInTime(join.endLeft().endRight().take(), 30_000);
            assertThat(join.outputWatermark()).isEqualTo(Long.MAX_VALUE);
        }
    }

    private static void assertEachRowOnceAndInTime(List<Emitted<String>> results, int rows) {
        BitSet seen = new BitSet();
        results.forEach(result -> seen.set(Integer.parseInt(result.value().split(":")[1])));
        assertThat(results.size()).isEqualTo(rows);
        assertThat(seen.cardinality()).isEqualTo(rows);
        assertThat(results.stream().filter(Emitted::trailsWatermark).findFirst())
                .isEmpty();
    }
}
