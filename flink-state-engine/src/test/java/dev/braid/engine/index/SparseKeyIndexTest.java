package dev.braid.engine.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.HeapStorage;
import dev.braid.engine.state.Storage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SparseKeyIndexTest {
    /** A log that is cleaned for years numbers its entries beyond the 40 bits that the index has for them. */
    @Test
    void rowsAreFoundHoweverFarTheyHaveMoved() throws Exception {
        List<Key> keys = IntStream.range(0, 100)
                .mapToObj(key -> Key.of(new byte[] {(byte) key}))
                .toList();
        long stride = 1L << 37;
        try (Storage storage = HeapStorage.roomy()) {
            SparseKeyIndex index = new SparseKeyIndex(storage.indexMemory());
            for (int row = 0; row < keys.size(); row++) {
                assertThat(index.add(SparseKeyIndex.printOf(keys.get(row)), row))
                        .isTrue();
            }

            long[] times = new long[SparseKeyIndex.MOST_ROWS_PER_KEY];
            for (long start = stride; start < 40 * stride; start += stride) {
                for (int row = 0; row < keys.size(); row++) {
                    index.move(keys.get(row), start - stride + row, start + row);
                }
                for (int row = 0; row < keys.size(); row++) {
                    assertThat(index.find(keys.get(row), times)).isOne();
                    assertThat(times[0]).isEqualTo(start + row);
                }
            }
        }
    }
}
