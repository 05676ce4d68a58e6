package dev.braid.cli.run;

import dev.braid.cli.run.CheckpointFolder.Checkpoint;
import dev.braid.cli.run.Destination.Start;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes a job go on from where an earlier run of the same command stopped. */
final class Checkpoints implements Closeable {
    private final String name;
    private final CheckpointFolder folder;
    private @Nullable ProcessLock lock;
    private @Nullable Checkpoint latest;

    Checkpoints(String name) {
        this.name = name;
        this.folder = new CheckpointFolder(name);
    }

    /**
     * Takes the folder for this process. Until it has a checkpoint, a run's settings may still change. After that, it
     * may only gain those that are {@code addable}.
     */
    Start open(Map<String, String> fixed, Map<String, String> addable) throws IOException {
        Folders.create(folder.root(), folder.toString());
        Optional<Path> local = Folders.local(name);
        if (local.isPresent()) {
            lock = ProcessLock.take(local.get().resolve(".lock"), folder.toString());
        }
        StoredSettings stored = new StoredSettings(folder);
        if (folder.isFinished()) {
            stored.require(fixed, addable, Long.MAX_VALUE);
            return Start.FINISHED;
        }
        latest = folder.latest();
        if (latest == null) {
            Map<String, String> all = new LinkedHashMap<>(fixed);
            all.putAll(addable);
            stored.write(all);
            return Start.FIRST;
        }
        stored.add(stored.require(fixed, addable, latest.id()), latest.id());
        return Start.RESUMED;
    }

    /** Names the checkpoint to resume from before the job is built, since a SQL view keeps the plan that it holds. */
    void announce(Flink flink) {
        try {
            Checkpoint newest = folder.isFinished() ? null : folder.latest();
            if (newest != null) {
                flink.env()
                        .configure(new Configuration()
                                .set(
                                        StateRecoveryOptions.SAVEPOINT_PATH,
                                        newest.folder().toString()));
            }
        } catch (IOException | Failure e) {
            // open() reports it, once it holds the lock.
            LoggerFactory.getLogger(Checkpoints.class).debug("Could not find the latest checkpoint", e);
        }
    }

    void attach(Flink flink, Duration every, DataStream<Result> results) throws IOException {
        folder.dropJobsOtherThan(latest);
        flink.checkpointTo(folder.jobs().toString(), folder.toString(), every);
        Configuration config = new Configuration()
                .set(CheckpointingOptions.CREATE_CHECKPOINT_SUB_DIR, true)
                .set(
                        CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                        ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        if (latest != null) {
            config.set(StateRecoveryOptions.SAVEPOINT_PATH, latest.folder().toString());
            // By name, since the enum has another in Flink 1.20.
            config.setString(StateRecoveryOptions.RESTORE_MODE.key(), "NO_CLAIM");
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
