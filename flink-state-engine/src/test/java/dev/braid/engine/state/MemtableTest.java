package dev.braid.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.keys.Key;
import dev.braid.engine.memory.Pool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MemtableTest {
    private static final long SECOND = 1_000_000_000;

    private long now;

    @TempDir
    Path folder;

    @Test
    @Timeout(60)
    void pagesThatAreWrittenAheadOfABarrierReachAFileBeforeIt() throws Exception {
        var rocksDb = new EmbeddedRocksDBStateBackend();
        rocksDb.setDbStoragePath(folder.toString());
        try (var environment = MockEnvironment.builder().build()) {
            var backend = HeapStorage.backend(rocksDb, environment);
            PageCache cache = new PageCache(
                    new Pool(64 << 20),
                    Long.MAX_VALUE,
                    HeapStorage.NO_MAIL,
                    3_000,
                    HeapStorage.spill(0),
                    new DirtyCap(() -> now));
            PagedState<byte[]> state =
                    HeapStorage.open(backend, cache).pagedState("rows", BytePrimitiveArraySerializer.INSTANCE);
            now = 10 * SECOND;
            cache.barrierArrived();
            for (int key = 0; key < 20; key++) {
                try (Cursor<byte[]> at = state.open(Key.of(new byte[] {(byte) key}))) {
                    at.put(0, Cursor.NO_ID, 0, 0, state.encode(new byte[1 << 20]));
                }
            }
            assertThat(hasFile()).isFalse();

            now = 20 * SECOND;
            for (int read = 0; read < 100; read++) {
                state.open(Key.of(new byte[] {0})).close();
            }

            while (!hasFile()) {
                Thread.sleep(10);
            }
            backend.dispose();
        }
    }

    private boolean hasFile() throws Exception {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.anyMatch(file -> file.toString().endsWith(".sst"));
        }
    }
}
