package dev.braid.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.common.JobStoppedException;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
    private static final long MEGABYTE = 1 << 20;

    @TempDir
    File folder;

    @ParameterizedTest
    @CsvSource({"384m, 512, 1, 128", "384m, 512, 4, 32", "9000m, 9128, 2, 1500", "1t, 512, 1, 128"})
    void cachesGetAThirdOfTheSlotsTaskHeap(String taskHeap, long jvmHeap, int slots, long expected) {
        Sizes sizes = new Sizes(new Configuration(), taskManager(taskHeap, slots), jvmHeap * MEGABYTE);

        assertThat(sizes.heapOfSlot()).isEqualTo(expected * MEGABYTE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "-1", "0.81", "33", "NaN"})
    void aFractionThatCannotFitIsRefused(String fraction) {
        assertThatThrownBy(() -> sizes("braid.memory.heap-fraction", fraction).heapOfSlot())
                .isInstanceOf(JobStoppedException.class)
                .hasMessageContainingAll("braid.memory.heap-fraction", "384 MB of task heap", "up to 307 MB");
    }

    @Test
    void cachesOfAStatedSizeMustFitTogether() {
        Sizes sizes = sizes("braid.cache.size", "64m");

        sizes.requireRoom(4, 1, folder);
        sizes.requireRoom(1, 100, folder);
        assertThatThrownBy(() -> sizes.requireRoom(8, 100, folder))
                .isInstanceOf(JobStoppedException.class)
                .hasMessageContainingAll(
                        "64 MB x 8 operators x 4 slots = 2048 MB", "can have 307 MB", "lower it to 9 MB");
        assertThatThrownBy(() -> sizes.requireRoom(6, 1, folder)).hasMessageContaining("= 384 MB");
    }

    @ParameterizedTest
    @CsvSource({
        "braid.disk.size, 10GiB, such as 512mb or 10gb",
        "braid.cache.size, 1.5g, a whole number",
        "braid.memory.heap-fraction, 33%, such as 0.25",
        "braid.cache-size, 64mb, braid.cache.size",
        "braid.cahce.size, 64mb, braid.cache.size",
        "briad.disk.size, 1gb, braid.disk.size",
        "Braid.Cache.Size, 64mb, braid.cache.size",
        "braid.memory.fraction, 0.5, braid.memory.heap-fraction"
    })
    void aMistypedSettingStopsTheJobForGood(String key, String value, String remedy) {
        assertThatThrownBy(() -> BudgetSettings.check(Configuration.fromMap(Map.of(key, value))))
                .isInstanceOf(JobStoppedException.class)
                .hasMessageContainingAll(key, remedy);
    }

    @Test
    void aJobsOwnKeysAreLeftAlone() {
        Map<String, String> own = Map.of("grid.cache.size", "9", "braid.chunk.size", "9", "braid.visits.ttl", "2h");

        assertThatNoException().isThrownBy(() -> BudgetSettings.check(Configuration.fromMap(own)));
    }

    @Test
    void aPageForEachSubtaskMustFit() {
        assertThatThrownBy(() -> sizes("braid.cache.page-size", "3g").requireRoom(1, 1, folder))
                .hasMessageContainingAll("braid.cache.page-size", "3072 MB", "384 MB");
    }

    @Test
    void theDiskIsSharedAmongSlotsAndMustExist() {
        assertThat(sizes("braid.disk.size", "40m").diskOfSlot(folder)).isEqualTo(10 * MEGABYTE);
        assertThat(sizes("unrelated", "").diskOfSlot(folder)).isBetween(1L, 2048 * MEGABYTE);
        assertThatThrownBy(() -> sizes("braid.disk.size", "100000t").diskOfSlot(folder))
                .hasMessageContainingAll("braid.disk.size", "io.tmp.dirs");
        assertThatThrownBy(() -> sizes("braid.cache.spill-size", "100000t").requireRoom(1, 1, folder))
                .hasMessageContainingAll("braid.cache.spill-size", "x 1 operator x 1 slot");
    }

    private static Sizes sizes(String key, String value) {
        return new Sizes(Configuration.fromMap(Map.of(key, value)), taskManager("384m", 4), 512 * MEGABYTE);
    }

    private static Configuration taskManager(String taskHeap, int slots) {
        Map<String, String> settings = new HashMap<>();
        settings.put("taskmanager.memory.task.heap.size", taskHeap);
        settings.put("taskmanager.numberOfTaskSlots", String.valueOf(slots));
        return Configuration.fromMap(settings);
    }
}
