package dev.braid.engine.report;

import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** What every stop for a row that would be lost has in common. */
public final class Stops {

    private Stops() {}

    /**
     * Has Flink keep the last checkpoint of a failed job, which by default it deletes, so that a stopped job can
     * resume. A retention that the user or the cluster has set stands. Whatever can stop a job calls this when added.
     */
    public static void keepLastCheckpoint(StreamExecutionEnvironment env) {
        var option = CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION;
        if (env.getConfiguration().getOptional(option).isEmpty()
                && env.getCheckpointConfig()
                        .toConfiguration()
                        .getOptional(option)
                        .isEmpty()) {
            env.getCheckpointConfig()
                    .setExternalizedCheckpointRetention(ExternalizedCheckpointRetention.DELETE_ON_CANCELLATION);
        }
    }
}
