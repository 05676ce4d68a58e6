package dev.braid.ttl;

import dev.braid.engine.EngineOptions;
import dev.braid.engine.keys.KeyParts;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/**
 * The settings that Braid's operators read from Flink's configuration. None is required, because memory and disk follow
 * from the TaskManager's own settings. Set them as any Flink option: in {@code config.yaml}, with {@code -D} on the
 * command line, or in the program.
 *
 * <pre>{@code
 * Configuration settings = new Configuration().set(BraidOptions.HEAP_FRACTION, 0.25);
 * env.configure(settings);
 * }</pre>
 *
 * <p>The sizes may change across a restore. A size that is mistyped, or that does not fit the TaskManager, is refused
 * with a {@link dev.braid.common.JobStoppedException}.
 */
public final class BraidOptions {
    /**
     * The part of the task heap in which Braid's operators cache their state, {@code braid.memory.heap-fraction}. It is
     * a third by default, and must be above 0 and at most 0.8. Lower it if your own code needs the heap.
     */
    public static final ConfigOption<Double> HEAP_FRACTION = EngineOptions.HEAP_FRACTION;

    /**
     * The temporary disk in which a TaskManager's Braid operators keep copies of state that has left their caches,
     * {@code braid.disk.size}. Reading a copy is faster than reading RocksDB. By default it is a tenth of the free
     * space, and at most 8 GB. Zero switches the copies off.
     */
    public static final ConfigOption<MemorySize> DISK_SIZE = EngineOptions.DISK_SIZE;

    /**
     * A fixed size for the cache of each subtask of each Braid operator, {@code braid.cache.size}. By default it is not
     * set, and the operators share {@link #HEAP_FRACTION} of the heap by need.
     */
    public static final ConfigOption<MemorySize> CACHE_SIZE = EngineOptions.CACHE_SIZE;

    /**
     * The size at which a page splits in two, {@code braid.cache.page-size}. A page is a group of rows that Braid
     * stores as one value in Flink's state. The default is 3 KB.
     */
    public static final ConfigOption<MemorySize> PAGE_SIZE = EngineOptions.PAGE_SIZE;

    /**
     * A fixed amount of temporary disk for each subtask of each Braid operator, {@code braid.cache.spill-size}. By
     * default it is not set, and the operators share {@link #DISK_SIZE} by need. Zero gives them none.
     */
    public static final ConfigOption<MemorySize> SPILL_SIZE = EngineOptions.SPILL_SIZE;

    /**
     * An instant from which a restored job takes rows again although its state says that they are late,
     * {@code braid.time.reopen-at}. Write it as in {@code 2026-03-01T09:00:00Z}. By default it is not set.
     *
     * <p>It is the way back after a watermark from the future, or after a stop with {@code --drain}. Each instant
     * applies at one restore only, so the setting can stay. Rows that have already expired or come out unmatched are
     * not brought back.
     */
    public static final ConfigOption<String> REOPEN_TIME_AT = EngineOptions.REOPEN_TIME_AT;

    /**
     * The names of classes whose values, as keys or parts of keys, are equal only if they serialize to the same bytes,
     * {@code braid.keys.by-bytes}. By default the list is empty, and keys are compared by value.
     *
     * <p>List a class to use it as a key although Kryo serializes it, or to keep state whose keys were stored by their
     * bytes. Unlike the other settings this one is read while the job is built. A restore refuses a change to it that
     * would lose a stored key.
     */
    public static final ConfigOption<List<String>> KEYS_BY_BYTES = KeyParts.BY_BYTES;

    private BraidOptions() {}
}
