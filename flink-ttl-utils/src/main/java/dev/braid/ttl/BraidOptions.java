package dev.braid.ttl;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** Settings that Braid's operators read from the job's configuration. Each may change across a restore. */
public final class BraidOptions {
    /** The heap that one subtask of one operator uses for its state, however large the state is. */
    public static final ConfigOption<MemorySize> CACHE_SIZE = ConfigOptions.key("braid.cache.size")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(64))
            .withDescription("The heap that each subtask of each Braid operator uses to cache and index its state.");

    /** The size at which a page of rows splits in two. */
    public static final ConfigOption<MemorySize> PAGE_SIZE = ConfigOptions.key("braid.cache.page-size")
            .memoryType()
            .defaultValue(new MemorySize(3 * 1024))
            .withDescription("The size at which a page of rows splits in two. A page is one value in Flink's state.");

    private BraidOptions() {}
}
