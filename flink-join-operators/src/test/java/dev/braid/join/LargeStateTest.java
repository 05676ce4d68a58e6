package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.closing;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.interval;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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
    void aRestoreFindsSparseRowsAgainWithoutReadingThem() {
        DriverOptions oneGroup = STEADY.set(PipelineOptions.MAX_PARALLELISM, 1);
        try (var join = drive(oneGroup, (l, r) -> interval(l, r, 0, 20_000).inner(Words::pair))) {
            for (int key = 0; key < 20_000; key++) {
                join.left(key + ":" + "x".repeat(200), key);
            }
            join.watermark(closing(25_000));

            // The rows that are left fill a thousand pages.
            assertThat(join.restore().metric("cacheMisses")).isBetween(1L, 60L);
            for (int key = 0; key < 20_000; key++) {
                join.right(key + ":y", 25_001);
            }
            assertThat(join.take()).hasSize(20_000 - 5_001);
        }
    }

    @Test
    void rowsThatAMatchHasFreedStayGoneAcrossARestore() {
        try (var join =
                drive(STEADY, (l, r) -> interval(l, r, 0, 10_000).oneToOne().inner(Words::pair))) {
            for (int key = 0; key < 3_000; key++) {
                join.left(key + ":a", key);
                if (key % 3 == 1) {
                    join.right(key + ":x", key);
                }
            }
            assertThat(join.take()).hasSize(1_000);

            join.restore();
            for (int key = 0; key < 3_000; key++) {
                join.left(key + ":b", key).right(key + ":y", key).right(key + ":z", key);
            }

            assertThat(join.take()).hasSize(5_000);
            assertThat(join.watermark(closing(20_000)).stateEntries()).isEmpty();
        }
    }

    @Test
    void rowsThatMatchesFreeLeaveNoTraceBesideOneThatStaysForEver() {
        DriverOptions oneGroup = STEADY.set(PipelineOptions.MAX_PARALLELISM, 1);
        try (var join = drive(
                oneGroup,
                (l, r) -> UnboundedJoin.of(l, r)
                        .on(Words::key, Words::key)
                        .retainLeft(Retention.forever())
                        .retainRight(Retention.forever())
                        .oneToOne()
                        .uid(Words.UID)
                        .inner(Words::pair))) {
            join.left("waits:a", 0);
            for (int key = 0; key < 20_000; key++) {
                join.left(key + ":a", key).right(key + ":x", key);
            }

            // One page holds the row, and one says where it is.
            assertThat(join.restore().stateEntries()).containsOnly(Map.entry("braid.left", 2L));
            assertThat(join.right("waits:x", 20_000).take()).hasSize(20_001);
        }
    }

    @ParameterizedTest
    @CsvSource({"rocksdb, 1mb, true", "rocksdb, 0b, false", "hashmap, 1mb, false"})
    void stateBeyondTheCacheIsReadBackFromTheSpillIfThereIsOne(String backend, String size, boolean spills) {
        DriverOptions small = Words.on(backend)
                .set(PipelineOptions.MAX_PARALLELISM, 1)
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse("256kb"))
                .set(BraidOptions.SPILL_SIZE, MemorySize.parse(size));
        try (var join = drive(small, (l, r) -> interval(l, r, 0, 10_000).inner(Words::pair))) {
            for (int key = 0; key < 5_000; key++) {
                join.left(key + ":" + "x".repeat(100), key);
            }
            for (int key = 0; key < 5_000; key++) {
                join.right(key * 7_919 % 5_000 + ":y", 5_000);
            }

            assertThat(join.take()).extracting(Emitted::value).hasSize(5_000).doesNotHaveDuplicates();
            assertThat(join.metric("cacheMisses")).isGreaterThan(2_000);
            assertThat(join.metric("spillReads")).isBetween(spills ? 2_000L : 0L, spills ? 6_000L : 0L);
        }
    }

    /** The smaller cache moves the key's packed rows, which the fan-out has seen, among those that it has not. */
    @Test
    void aRestoreInsideTheLastOfSeveralFanOutsRepeatsNoPair() {
        try (var join = drive(STEADY, (l, r) -> interval(l, r, 0, 10_000).inner(Words::pair))) {
            for (int time = 5_000; time > 0; time--) {
                join.right("x" + time, time);
            }
            join.pipeline().checkpoint();
            join.left("a", 0).left("b", 0).left("c", 0).take();
            join.pipeline().holdMail();

            join.left("d", 0).restore(options -> options.set(BraidOptions.CACHE_SIZE, MemorySize.parse("1b")));
            join.pipeline().release();

            assertThat(join.take().size()).isEqualTo(5_000);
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
