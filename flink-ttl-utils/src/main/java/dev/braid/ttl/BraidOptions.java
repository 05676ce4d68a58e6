package dev.braid.ttl;

import dev.braid.engine.EngineOptions;
import dev.braid.engine.keys.KeyParts;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/** Settings that Braid's operators read from the job's configuration. Sizes may change across a restore. */
public final class BraidOptions {
    /** The heap that one subtask of one operator uses for its state, however large the state is. */
    public static final ConfigOption<MemorySize> CACHE_SIZE = EngineOptions.CACHE_SIZE;

    /** The size at which a page of rows splits in two. */
    public static final ConfigOption<MemorySize> PAGE_SIZE = EngineOptions.PAGE_SIZE;

    /** The local disk that one subtask of one operator may use for copies of what its cache evicts. Zero for none. */
    public static final ConfigOption<MemorySize> SPILL_SIZE = EngineOptions.SPILL_SIZE;

    /**
     * An instant, such as {@code 2026-03-01T09:00:00Z}, from which a restored job takes rows again though its state
     * says that their time has closed. It is the way back after a watermark from the future, or a stop with {@code
     * --drain}. Each instant applies at one restore only, so the setting can stay.
     */
    public static final ConfigOption<String> REOPEN_TIME_AT = EngineOptions.REOPEN_TIME_AT;

    /**
     * The names of classes whose values, as keys or as parts of keys, are equal only if they serialize to the same
     * bytes. It admits a class that Kryo serializes, and keeps state whose keys were stored by their bytes. Unlike the
     * other settings it is read while the job is built, and a restore refuses a change that would lose a stored key.
     */
    public static final ConfigOption<List<String>> KEYS_BY_BYTES = KeyParts.BY_BYTES;

    private BraidOptions() {}
}
