package dev.braid.engine;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The settings that the operator reads. Users find them, with their documentation, in {@code BraidOptions}. */
public final class EngineOptions {
    public static final ConfigOption<MemorySize> CACHE_SIZE = ConfigOptions.key("braid.cache.size")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(64))
            .withDescription("The heap that each subtask of each Braid operator uses to cache and index its state.");

    public static final ConfigOption<MemorySize> PAGE_SIZE = ConfigOptions.key("braid.cache.page-size")
            .memoryType()
            .defaultValue(new MemorySize(3 * 1024))
            .withDescription("The size at which a page of rows splits in two. A page is one value in Flink's state.");

    public static final ConfigOption<MemorySize> SPILL_SIZE = ConfigOptions.key("braid.cache.spill-size")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(512))
            .withDescription("The temporary disk space that each subtask of each Braid operator may use for copies of"
                    + " the pages that its cache evicts. They are read back faster than from RocksDB.");

    public static final ConfigOption<String> REOPEN_TIME_AT = ConfigOptions.key("braid.time.reopen-at")
            .stringType()
            .noDefaultValue()
            .withDescription("An ISO 8601 instant from which a restored job takes rows again, though its state says"
                    + " that their time has closed. Each instant applies at one restore only.");

    private EngineOptions() {}
}
