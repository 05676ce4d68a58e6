package dev.braid.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillTest {
    private static final int BLOCK = 64 * 1024;
    private static final Key KEY = Key.of(new byte[] {1});

    @TempDir
    Path folder;

    @Test
    void aCopyIsReadBackUntilTheRingOverwritesIt() throws IOException {
        List<Long> tickets = new ArrayList<>();
        try (Spill spill = HeapStorage.spill(folder, 3 * BLOCK)) {
            for (int page = 0; page < 100; page++) {
                tickets.add(spill.add(page(page)));
            }

            // Six pages fill a block. Three blocks are in the file, and the last four pages are in memory.
            for (int page = 0; page < 100; page++) {
                assertThat(spill.holds(tickets.get(page))).as("page %d", page).isEqualTo(page >= 78);
                byte[] read = spill.read(tickets.get(page), Page.NO_BYTES);
                assertThat(read == null ? null : Arrays.copyOf(read, page(page).length))
                        .isEqualTo(page >= 78 ? page(page) : null);
            }
            assertThat(spill.add(new byte[BLOCK])).isEqualTo(Spill.NO_TICKET);
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void bytesThatFailTheirChecksumAreNeverReturned() throws IOException {
        try (Spill spill = HeapStorage.spill(folder, 3 * BLOCK)) {
            long ticket = spill.add(page(0));
            IntStream.range(1, 7).forEach(page -> spill.add(page(page)));
            assertThat(spill.read(ticket, Page.NO_BYTES)).startsWith(page(0));

            // The file has no name by which to damage it, so this asks for one byte more than was written.
            assertThat(spill.read(ticket + 1, Page.NO_BYTES)).isNull();
            assertThat(spill.holds(ticket)).isFalse();
        }
    }

    @Test
    void aFullRingTakesEveryChangedPageAndFewOthers() throws IOException {
        try (Spill spill = HeapStorage.spill(folder, BLOCK)) {
            assertThat(IntStream.range(0, 160).filter(page -> spill.wants(false)))
                    .hasSize(160);
            IntStream.range(0, 13).forEach(page -> spill.add(page(page)));

            assertThat(IntStream.range(0, 160).filter(page -> spill.wants(false)))
                    .hasSize(10);
            assertThat(IntStream.range(0, 160).filter(page -> spill.wants(true)))
                    .hasSize(160);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {BLOCK, 100 * BLOCK})
    void pagesComeBackAsTheyLeftHoweverOftenTheyChange(int capacity) throws Exception {
        try (Spill spill = HeapStorage.spill(folder, capacity)) {
            changeAndReadAtRandom(spill, () -> {});

            assertThat(spill.reads()).isGreaterThan(1_000);
            assertThat(spill.wants(true)).as("no copy was found damaged").isTrue();
        }
    }

    @Test
    void aFileThatCannotBeMadeLosesNothing() throws Exception {
        try (Spill spill = HeapStorage.spill(folder.resolve("missing"), 100 * BLOCK)) {
            changeAndReadAtRandom(spill, () -> {});

            assertThat(spill.wants(true)).isFalse();
        }
    }

    /** An interrupt closes the file under its reader. */
    @Test
    void aFileThatFailsInUseLosesNothing() throws Exception {
        try (Spill spill = HeapStorage.spill(folder, 100 * BLOCK)) {
            changeAndReadAtRandom(spill, Thread.currentThread()::interrupt);

            assertThat(spill.reads()).isGreaterThan(1_000);
            assertThat(spill.wants(true)).isFalse();
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void rowsThatSpillOnDemandAreCopiedOnlyWhileSomeAreReadBack() throws Exception {
        try (Spill spill = HeapStorage.spill(folder, 1_000 * BLOCK)) {
            PagedState<String> state = HeapStorage.open(HeapStorage.backend(), HeapStorage.cache(1 << 23, 400, spill))
                    .pagedState("rows", StringSerializer.INSTANCE)
                    .spillingOnDemand();
            // Each row has a page to itself.
            String row = "x".repeat(300);
            int rows = 3 * SpillCredit.MOST;
            try (Cursor<String> at = state.open(KEY)) {
                for (int order = 0; order < rows; order++) {
                    at.put(order, Cursor.NO_ID, 0, 0, state.encode(row));
                }
            }
            assertThat(spill.bytes()).isLessThan(state.bytesHeld() / 2);

            Random random = new Random(20130208);
            for (int read = 0; read < 4 * rows; read++) {
                try (Cursor<String> at = state.open(KEY)) {
                    assertThat(at.find(random.nextInt(rows), Cursor.NO_ID)).isTrue();
                    assertThat(at.row()).isEqualTo(row);
                }
            }
            assertThat(spill.bytes()).isGreaterThan(state.bytesHeld() * 3 / 4);
            assertThat(spill.reads()).isGreaterThan(rows);
        }
    }

    private static void changeAndReadAtRandom(Spill spill, Runnable halfway) throws Exception {
        Random random = new Random(20130208);
        PageCache cache = HeapStorage.cache(30_000, 400, spill);
        PagedState<String> state =
                HeapStorage.open(HeapStorage.backend(), cache).pagedState("rows", StringSerializer.INSTANCE);
        TreeMap<Long, String> model = new TreeMap<>();
        for (int step = 0; step < 40_000; step++) {
            long order = random.nextInt(3_000);
            try (Cursor<String> at = state.open(KEY)) {
                boolean more = at.seek(order, Cursor.NO_ID);
                Long next = model.ceilingKey(order);
                assertThat(more ? at.row() : null).isEqualTo(next == null ? null : model.get(next));
                if (random.nextInt(4) == 0) {
                    model.put(order, step + "x".repeat(random.nextInt(60)));
                    at.put(order, Cursor.NO_ID, 0, 0, state.encode(model.get(order)));
                } else if (random.nextInt(100) == 0) {
                    for (int run = 0; more && run < 12; run++) {
                        assertThat(at.row()).isEqualTo(model.remove(at.order()));
                        more = at.remove();
                    }
                }
            }
            assertThat(cache.bytes()).isLessThanOrEqualTo(30_000);
            if (step == 20_000) {
                halfway.run();
            }
        }
    }

    private static byte[] page(int number) {
        byte[] page = new byte[10_000 + number];
        Arrays.fill(page, (byte) number);
        return page;
    }
}
