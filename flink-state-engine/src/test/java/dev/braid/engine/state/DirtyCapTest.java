package dev.braid.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import dev.braid.engine.memory.Pool;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.junit.jupiter.api.Test;

class DirtyCapTest {
    private static final int MEGABYTE = 1 << 20;
    private static final long MILLISECOND = 1_000_000;

    private long now = -5_000;
    private final DirtyCap cap = new DirtyCap(() -> now);

    @Test
    void itStaysHighUntilThereIsAGapToGoBy() {
        assertThat(megabytesAfter(1_000_000)).isEqualTo(48);
    }

    @Test
    void itFallsGraduallyAsABarrierComesDueAndStaysLowUntilItArrives() {
        barrierAfter(10_000);

        assertThat(megabytesAfter(8_990)).isEqualTo(48);
        assertThat(cap.takeFlush()).isFalse();
        assertThat(megabytesAfter(135)).isEqualTo(37);
        assertThat(cap.takeFlush()).isTrue();
        assertThat(megabytesAfter(125)).isEqualTo(26);
        assertThat(megabytesAfter(250)).isEqualTo(4);
        assertThat(megabytesAfter(1_400)).isEqualTo(4);

        cap.barrierArrived();
        assertThat(cap.callsForWork(DirtyCap.HIGH)).isFalse();
    }

    @Test
    void itGoesByTheLastGapAndRisesAgainIfTheBarrierDoesNotCome() {
        barrierAfter(60_000);
        assertThat(megabytesAfter(58_000)).isEqualTo(48);
        barrierAfter(0);
        barrierAfter(2_000);

        assertThat(megabytesAfter(1_950)).isEqualTo(4);
        assertThat(megabytesAfter(300)).isEqualTo(48);
    }

    @Test
    void barriersThatComeCloseTogetherAreNotWorkedTowards() {
        barrierAfter(500);

        assertThat(megabytesAfter(499)).isEqualTo(48);
    }

    @Test
    void theCacheWritesPagesBackToMeetIt() throws Exception {
        var backend = HeapStorage.backend();
        PageCache cache = new PageCache(
                new Pool(64 * MEGABYTE), Long.MAX_VALUE, HeapStorage.NO_MAIL, 3_000, HeapStorage.spill(0), cap);
        PagedState<byte[]> state =
                HeapStorage.open(backend, cache).pagedState("rows", BytePrimitiveArraySerializer.INSTANCE);
        now += 2_000 * MILLISECOND;
        cache.barrierArrived();
        for (int key = 0; key < 40; key++) {
            try (Cursor<byte[]> at = state.open(Key.of(new byte[] {(byte) key}))) {
                at.put(0, Cursor.NO_ID, 0, 0, state.encode(new byte[MEGABYTE]));
            }
        }
        assertThat(backend.numKeyValueStateEntries()).isZero();

        now += 2_000 * MILLISECOND;
        for (int read = 0; read < 100; read++) {
            state.open(Key.of(new byte[] {0})).close();
        }

        assertThat(backend.numKeyValueStateEntries()).isBetween(37, 39);
    }

    private void barrierAfter(long millis) {
        now += millis * MILLISECOND;
        cap.barrierArrived();
    }

    /** The most whole megabytes that are allowed, once it has been asked often enough to read the clock. */
    private int megabytesAfter(long millis) {
        now += millis * MILLISECOND;
        IntStream.range(0, 100).forEach(question -> cap.callsForWork(0));
        return (int) IntStream.rangeClosed(1, 100)
                .filter(megabytes -> !cap.isExceededBy((long) megabytes * MEGABYTE))
                .count();
    }
}
