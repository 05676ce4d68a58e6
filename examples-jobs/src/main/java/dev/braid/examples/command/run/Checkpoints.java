package dev.braid.examples.command.run;

import dev.braid.examples.command.run.CheckpointFolder.Checkpoint;
import dev.braid.examples.command.run.Destination.Start;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.core.execution.RecoveryClaimMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a job go on from where an earlier run of the same command stopped. */
final class Checkpoints implements Closeable {
    private final String name;
    private final CheckpointFolder folder;
    private @Nullable FileChannel lock;
    private @Nullable Checkpoint latest;

    Checkpoints(String name) {
        this.name = name;
        this.folder = new CheckpointFolder(name);
    }

    /** Takes the folder for this process. Until it has a checkpoint, a run's settings may still change. */
    Start open(Map<String, String> settings) throws IOException {
        Folders.create(folder.root(), "--checkpoints " + name);
        if ("file".equals(folder.root().toUri().getScheme())) {
            lock = FileChannel.open(
                    Paths.get(folder.root().getPath(), ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (lock.tryLock() == null) {
                throw new Failure("--checkpoints " + name + " is in use by a run that is still going");
            }
        }
        boolean finished = folder.isFinished();
        latest = finished ? null : folder.latest();
        if (!finished && latest == null) {
            folder.writeSettings(settings);
            return Start.FIRST;
        }
        folder.requireSettings(settings);
        return finished ? Start.FINISHED : Start.RESUMED;
    }

    void attach(Flink flink, Duration every, DataStream<Result> results) throws IOException {
        folder.dropJobsOtherThan(latest);
        flink.checkpointTo(folder.jobs().toString(), every);
        Configuration config = new Configuration()
                .set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, true)
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        if (latest != null) {
            config.set(StateRecoveryOptions.SAVEPOINT_PATH, latest.folder().toString())
                    .set(StateRecoveryOptions.RESTORE_MODE, RecoveryClaimMode.NO_CLAIM);
        }
        flink.env().configure(config);
        flink.addHook(new FinishMarker(folder));
        CheckpointMarker.follow(results, folder);
    }

    /** Such as "checkpoint 7 in state". Only for a resumed run. */
    String origin() {
        return (latest == null ? "the checkpoint" : "checkpoint " + latest.id()) + " in " + name;
    }

    /** Call when the job has ended well. Returns false if it was stopped, and so has more to do. */
    boolean finish() throws IOException {
        if (!folder.markFinishedUnlessStopped()) {
            return false;
        }
        try {
            folder.dropJobsOtherThan(null);
        } catch (IOException e) {
            // Flink is deleting its own checkpoints at this very time.
            LoggerFactory.getLogger(Checkpoints.class).debug("Could not delete old checkpoints", e);
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        if (lock != null) {
            lock.close();
        }
    }

    /** Flink deletes a finished job's checkpoints. This runs first, so that one or the other always exists. */
    private record FinishMarker(CheckpointFolder folder) implements JobStatusHook {
        @Override
        public void onFinished(JobID job) {
            try {
                folder.markFinishedUnlessStopped();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void onCreated(JobID job) {}

        @Override
        public void onFailed(JobID job, Throwable cause) {}

        @Override
        public void onCanceled(JobID job) {}
    }
}
