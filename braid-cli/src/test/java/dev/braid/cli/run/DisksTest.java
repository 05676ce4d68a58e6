package dev.braid.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import org.apache.flink.runtime.checkpoint.CheckpointFailureManager;
import org.apache.flink.util.FlinkRuntimeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DisksTest {
    @Test
    void aFullDiskAndAFailedCheckpointNameTheirPlace(@TempDir Path folder) {
        Disks disks = new Disks();
        disks.add("--out results", folder.toString());
        disks.add("--checkpoints state", folder.toString());
        disks.checkpointsIn("--checkpoints state");

        assertThat(disks.explain(new ExecutionException(new IOException("No space left on device"))))
                .hasMessage("cannot write to --out results or --checkpoints state: No space left on device");
        assertThat(disks.explain(new ExecutionException(new FlinkRuntimeException(
                        CheckpointFailureManager.EXCEEDED_CHECKPOINT_TOLERABLE_FAILURE_MESSAGE))))
                .hasMessageMatching("cannot write a checkpoint to --checkpoints state, whose disk has .* space left.*");
        Exception other = new ExecutionException(new IOException("Connection refused"));
        assertThat(disks.explain(other)).isSameAs(other);
    }
}
