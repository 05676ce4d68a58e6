package dev.braid.engine.state;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.memory.Mail;
import dev.braid.engine.memory.ManagedMemory;
import dev.braid.engine.memory.Pool;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.operators.testutils.DummyEnvironment;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;

/** The engine on Flink's heap backend, without an operator. */
public final class HeapStorage {
    /** For an owner that has its pool to itself, so that nothing is ever asked back. */
    static final Mail NO_MAIL = work -> {};

    private HeapStorage() {}

    /** With a cache that a small test does not fill. */
    public static Storage roomy() throws Exception {
        return open(backend(), cache(1 << 24, 4_096, spill(0)));
    }

    static Spill spill(long capacity) {
        return spill(Path.of(System.getProperty("java.io.tmpdir")), capacity);
    }

    static Spill spill(Path folder, long capacity) {
        return new Spill(folder, new Pool(capacity), NO_MAIL);
    }

    static PageCache cache(long size, int pageSize, Spill spill) {
        return new PageCache(new Pool(size), size, NO_MAIL, pageSize, spill);
    }

    static Storage open(AbstractKeyedStateBackend<Key> backend, PageCache cache) throws Exception {
        return open(backend, cache, new ManagedMemory(MemoryManager.create(0, MemoryManager.MIN_PAGE_SIZE)));
    }

    static Storage open(AbstractKeyedStateBackend<Key> backend, PageCache cache, ManagedMemory managed)
            throws Exception {
        return new Storage(
                backend,
                new KeyGroups(backend.getKeyGroupRange(), 4),
                cache,
                managed,
                new StateSignature("test", 1, ""),
                "test");
    }

    static AbstractKeyedStateBackend<Key> backend() throws Exception {
        return backend(new HashMapStateBackend(), new DummyEnvironment());
    }

    static AbstractKeyedStateBackend<Key> backend(StateBackend kind, Environment environment) throws Exception {
        return (AbstractKeyedStateBackend<Key>) kind.<Key>createKeyedStateBackend(new KeyedStateBackendParametersImpl<>(
                environment,
                new JobID(),
                "test",
                new KeySerializer(StringSerializer.INSTANCE),
                4,
                new KeyGroupRange(0, 3),
                environment.getTaskKvStateRegistry(),
                TtlTimeProvider.DEFAULT,
                new UnregisteredMetricsGroup(),
                List.of(),
                new CloseableRegistry()));
    }
}
