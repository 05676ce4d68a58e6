package dev.braid.e2e;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.e2e.recovery.Savepoints;
import java.time.Duration;
import org.apache.flink.FlinkVersion;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One MiniCluster for all tests, on loopback. {@link Job#start} submits to it. */
public final class LocalFlink {
    /** Enough for the matrix, which runs every join of the command at once. */
    private static final int SLOTS = 40;

    private static @Nullable MiniCluster cluster;

    private LocalFlink() {}

    /** Checkpoints every 200 ms, no restarts and no Kryo. */
    public static StreamExecutionEnvironment environment(int parallelism) {
        return environment(parallelism, new Configuration());
    }

    public static StreamExecutionEnvironment environment(int parallelism, Configuration overrides) {
        Configuration settings = new Configuration()
                .set(CoreOptions.DEFAULT_PARALLELISM, parallelism)
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(200))
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(PipelineOptions.GENERIC_TYPES, false);
        settings.addAll(overrides);
        return new StreamExecutionEnvironment(settings);
    }

    /** Overrides under which a failed job restarts at once, however often. */
    public static Configuration restarting() {
        return new Configuration()
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, Integer.MAX_VALUE)
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(10));
    }

    /** Skips a test that takes every checkpoint itself. On Flink 2.3 one comes unasked, however long the interval. */
    public static void assumeNoEarlyCheckpoint() {
        assumeFalse(FlinkVersion.current().toString().equals("2.3"), "Flink 2.3 takes an early first checkpoint");
    }

    static synchronized MiniCluster cluster() throws Exception {
        if (cluster == null) {
            Configuration settings = new Configuration()
                    .set(JobManagerOptions.BIND_HOST, Loopback.HOST)
                    .set(TaskManagerOptions.BIND_HOST, Loopback.HOST)
                    .set(RestOptions.BIND_ADDRESS, Loopback.HOST)
                    .set(RestOptions.BIND_PORT, "0")
                    .set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(16L * SLOTS))
                    .set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(128))
                    .set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(128));
            if (System.getProperty(Savepoints.WRITE) != null) {
                // Flink 1.20 takes this from the cluster alone.
                settings.set(CheckpointingOptions.FS_SMALL_FILE_THRESHOLD, MemorySize.ofMebiBytes(1));
            }
            MiniCluster started = new MiniCluster(new MiniClusterConfiguration.Builder()
                    .setConfiguration(settings)
                    .setCommonBindAddress(Loopback.HOST)
                    .setNumSlotsPerTaskManager(SLOTS)
                    .build());
            started.start();
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> started.closeAsync().join()));
            cluster = started;
        }
        return cluster;
    }
}
