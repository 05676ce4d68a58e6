package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;

/** Runs the Javadoc's examples of settings. No job is started. */
class TtlJavadocTest {
    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
            1, Configuration.fromMap(Map.of("visits.ttl", "2h event-time")));

    @Test
    void anOptionIsSetUnderItsDocumentedKey() {
        Configuration settings = new Configuration().set(BraidOptions.HEAP_FRACTION, 0.25);
        env.configure(settings);

        assertThat(env.getConfiguration().toMap()).containsEntry("braid.memory.heap-fraction", "0.25");
    }

    @Test
    void aRetentionComesFromCodeOrFromTheConfiguration() {
        Retention aWeek = Retention.eventTime(Duration.ofDays(7));
        Retention whileInUse = Retention.processingTime(Duration.ofHours(1)).sinceLastAccess();
        Retention configured = Retention.fromConfig(env.getConfiguration(), "visits.ttl", aWeek);

        assertThat(whileInUse).hasToString("1h processing-time since-access");
        assertThat(configured).isEqualTo(Retention.eventTime(Duration.ofHours(2)));
    }

    @Test
    void oneCallSwitchesRocksDbAndCheckpointsOn() {
        env.configure(new Configuration().set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:///var/checkpoints"));
        RocksDbSetup.apply(env);

        assertThat(env.getConfiguration().get(StateBackendOptions.STATE_BACKEND))
                .isEqualTo("rocksdb");
        assertThat(env.getCheckpointInterval()).isEqualTo(60_000);
    }
}
