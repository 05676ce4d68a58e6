package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.rocksdb.CompressionType;

class RocksDbSetupTest {
    private static final String DIRECTORY = "execution.checkpointing.dir";

    @Test
    void theSubmittedJobGetsRocksDbAndIncrementalRetainedExactlyOnceCheckpoints() throws Exception {
        StreamExecutionEnvironment env = setUp(Map.of(DIRECTORY, "file:///checkpoints"));
        env.fromSequence(0, 1).sinkTo(new DiscardingSink<>());
        JobGraph job = env.getStreamGraph().getJobGraph();

        Configuration submitted = job.getJobConfiguration();
        assertThat(StateBackendLoader.loadStateBackendFromConfig(
                        submitted, getClass().getClassLoader(), null))
                .isInstanceOfSatisfying(
                        EmbeddedRocksDBStateBackend.class,
                        backend -> assertThat(backend.isIncrementalCheckpointsEnabled())
                                .isTrue());
        assertThat(submitted.get(RocksDBConfigurableOptions.USE_BLOOM_FILTER)).isTrue();
        assertThat(submitted.get(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL))
                .containsExactly(CompressionType.LZ4_COMPRESSION);
        var checkpoints = job.getCheckpointingSettings().getCheckpointCoordinatorConfiguration();
        assertThat(checkpoints.getCheckpointInterval()).isEqualTo(60_000);
        assertThat(checkpoints.isExactlyOnce()).isTrue();
        assertThat(checkpoints.getCheckpointRetentionPolicy()).hasToString("RETAIN_ON_CANCELLATION");
    }

    @Test
    void keepsWhatTheConfigurationHasSet() {
        Map<String, String> given = Map.of(
                DIRECTORY,
                "file:///checkpoints",
                "state.backend.type",
                "hashmap",
                "state.backend.rocksdb.use-bloom-filter",
                "false",
                "execution.checkpointing.incremental",
                "false",
                "execution.checkpointing.externalized-checkpoint-retention",
                "NO_EXTERNALIZED_CHECKPOINTS",
                "execution.checkpointing.mode",
                "AT_LEAST_ONCE",
                "execution.checkpointing.interval",
                "5 s");

        assertThat(setUp(given).getConfiguration().toMap()).containsAllEntriesOf(given);
    }

    @Test
    void keepsWhatIsSetUnderFlinksOlderKeys() {
        StreamExecutionEnvironment env = setUp(Map.of(
                "state.backend",
                "hashmap",
                "state.backend.incremental",
                "false",
                "state.checkpoints.dir",
                "file:///c"));

        assertThat(env.getConfiguration().get(StateBackendOptions.STATE_BACKEND))
                .isEqualTo("hashmap");
        assertThat(env.getConfiguration().get(CheckpointingOptions.INCREMENTAL_CHECKPOINTS))
                .isFalse();
        assertThat(env.getCheckpointConfig().isCheckpointingEnabled()).isTrue();
    }

    @Test
    void keepsWhatTheProgramHasSet() {
        StreamExecutionEnvironment env =
                new StreamExecutionEnvironment(Configuration.fromMap(Map.of(DIRECTORY, "file:///checkpoints")));
        env.enableCheckpointing(250, CheckpointingMode.AT_LEAST_ONCE);
        CheckpointConfig checkpoints = env.getCheckpointConfig();
        checkpoints.setExternalizedCheckpointRetention(ExternalizedCheckpointRetention.DELETE_ON_CANCELLATION);

        RocksDbSetup.apply(env);

        assertThat(checkpoints.getCheckpointInterval()).isEqualTo(250);
        assertThat(checkpoints.getCheckpointingConsistencyMode()).isEqualTo(CheckpointingMode.AT_LEAST_ONCE);
        assertThat(checkpoints.getExternalizedCheckpointRetention())
                .isEqualTo(ExternalizedCheckpointRetention.DELETE_ON_CANCELLATION);
    }

    @Test
    void leavesCheckpointsOffWhenTheyHaveNowhereToGo() {
        StreamExecutionEnvironment env = setUp(Map.of());

        assertThat(env.getCheckpointConfig().isCheckpointingEnabled()).isFalse();
        assertThat(env.getConfiguration().get(StateBackendOptions.STATE_BACKEND))
                .isEqualTo("rocksdb");
    }

    @Test
    void aChosenStorageNeedsNoDirectory() {
        StreamExecutionEnvironment env = setUp(Map.of("execution.checkpointing.storage", "jobmanager"));

        assertThat(env.getCheckpointConfig().isCheckpointingEnabled()).isTrue();
    }

    @Test
    void setsOnlyTheKeysThatALockedClusterAllows() {
        StreamExecutionEnvironment env = setUp(Map.of(
                DIRECTORY,
                "file:///checkpoints",
                "execution.program-config.enabled",
                "false",
                "execution.program-config.wildcards",
                "state.backend.type"));

        assertThat(env.getConfiguration().toMap())
                .containsEntry("state.backend.type", "rocksdb")
                .doesNotContainKeys("execution.checkpointing.interval", "execution.checkpointing.incremental");
    }

    private static StreamExecutionEnvironment setUp(Map<String, String> given) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(Configuration.fromMap(given));
        RocksDbSetup.apply(env);
        return env;
    }
}
