package dev.braid.ttl;

import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets a job up for large state in one call: RocksDB with bloom filters and LZ4 compression, and an incremental
 * checkpoint each minute that is retained when the job is cancelled.
 *
 * <pre>{@code
 * env.configure(new Configuration().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:///var/checkpoints"));
 * RocksDbSetup.apply(env);
 * }</pre>
 */
public final class RocksDbSetup {
    private static final Logger LOG = LoggerFactory.getLogger(RocksDbSetup.class);

    private static final Duration CHECKPOINT_INTERVAL = Duration.ofMinutes(1);

    /** Declared by its key, so that a job need not compile against the RocksDB backend. */
    private static final ConfigOption<Boolean> BLOOM_FILTER = ConfigOptions.key(
                    "state.backend.rocksdb.use-bloom-filter")
            .booleanType()
            .noDefaultValue();

    /** Flink's default, Snappy, takes several times the CPU in every flush and compaction. */
    private static final ConfigOption<List<String>> COMPRESSION = ConfigOptions.key(
                    "state.backend.rocksdb.compression.per.level")
            .stringType()
            .asList()
            .noDefaultValue();

    private RocksDbSetup() {}

    /**
     * Switches on RocksDB and incremental checkpoints, where the environment's configuration leaves these settings
     * open. Whatever the program, its command line or {@code config.yaml} has set stays, and the program may still
     * change anything afterwards. Checkpoints are exactly-once, which is Flink's default.
     *
     * <p>Set {@code execution.checkpointing.dir} first. With neither that nor {@code execution.checkpointing.storage},
     * this logs a warning and does not switch checkpoints on, because Flink would keep them in the JobManager's heap
     * and fail the job once its state passed 5 MB. A setting that the cluster does not let programs change is skipped
     * with a warning.
     *
     * @param env the job's environment, before the job is executed
     */
    public static void apply(StreamExecutionEnvironment env) {
        ReadableConfig given = env.getConfiguration();
        Configuration added = new Configuration();
        fillIn(given, added, StateBackendOptions.STATE_BACKEND, "rocksdb");
        fillIn(given, added, BLOOM_FILTER, true);
        fillIn(given, added, COMPRESSION, List.of("LZ4_COMPRESSION"));
        fillIn(given, added, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
        fillIn(
                given,
                added,
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        if (hasCheckpointStorage(given)) {
            fillIn(given, added, CheckpointingOptions.CHECKPOINTING_INTERVAL, CHECKPOINT_INTERVAL);
        } else {
            warnOfMissingDirectory(given);
        }
        env.configure(added);
    }

    private static boolean hasCheckpointStorage(ReadableConfig given) {
        return given.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY).isPresent()
                || given.getOptional(CheckpointingOptions.CHECKPOINT_STORAGE).isPresent();
    }

    private static void warnOfMissingDirectory(ReadableConfig given) {
        boolean checkpointsAreOn =
                given.getOptional(CheckpointingOptions.CHECKPOINTING_INTERVAL).isPresent();
        LOG.warn(
                "{} is not set, so {}. Set it to a directory that every machine of the cluster can reach.",
                CheckpointingOptions.CHECKPOINTS_DIRECTORY.key(),
                checkpointsAreOn
                        ? "checkpoints go to the JobManager's heap and will fail once state passes 5 MB"
                        : "checkpoints stay off and a failure will lose the job's state");
    }

    private static <T> void fillIn(ReadableConfig given, Configuration added, ConfigOption<T> option, T value) {
        if (given.getOptional(option).isPresent()) {
            return;
        }
        if (programMaySet(given, option)) {
            added.set(option, value);
        } else {
            LOG.warn("This cluster does not let a program set {}; set it to {} in the cluster.", option.key(), value);
        }
    }

    /** A cluster can forbid programs to change the configuration, and then refuses any job that does. */
    private static boolean programMaySet(ReadableConfig given, ConfigOption<?> option) {
        List<String> exceptions = given.get(DeploymentOptions.PROGRAM_CONFIG_WILDCARDS);
        return given.get(DeploymentOptions.PROGRAM_CONFIG_ENABLED) || exceptions.contains(option.key());
    }
}
