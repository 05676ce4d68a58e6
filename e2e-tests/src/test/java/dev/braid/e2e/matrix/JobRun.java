package dev.braid.e2e.matrix;

import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A job in this process. It has Flink's settings for checkpoints, and none of Braid's. */
final class JobRun implements Run {
    enum Restart {
        /** From the last checkpoint of a job that was cancelled, at a greater parallelism. */
        CHECKPOINT,
        /** From a savepoint, at a lesser one. */
        SAVEPOINT
    }

    private final List<Cell> cells;
    private final Consumer<StreamExecutionEnvironment> build;
    private final Restart restart;
    private final Path folder;
    private @Nullable Job job;
    private @Nullable String state;

    JobRun(List<Cell> cells, Consumer<StreamExecutionEnvironment> build, Restart restart, Path folder) {
        this.cells = cells;
        this.build = build;
        this.restart = restart;
        this.folder = folder;
    }

    @Override
    public List<Cell> cells() {
        return cells;
    }

    @Override
    public void start() throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(
                state == null ? 2 : restart == Restart.CHECKPOINT ? 3 : 1,
                Configuration.fromMap(Map.of(
                        "execution.checkpointing.interval", "1s",
                        "execution.checkpointing.min-pause", "500ms",
                        "execution.checkpointing.dir", folder.toUri().toString(),
                        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION")));
        build.accept(env);
        job = state == null ? Job.start(env) : Job.resume(env, state);
    }

    @Override
    public void stop() throws Exception {
        if (restart == Restart.SAVEPOINT) {
            state = Objects.requireNonNull(job).stop(folder);
        } else {
            close();
            state = lastCheckpoint();
        }
    }

    @Override
    public void requireRunning() throws Exception {
        Objects.requireNonNull(job).await("nothing", () -> true);
    }

    @Override
    public void close() throws Exception {
        if (job != null) {
            job.close();
        }
    }

    private String lastCheckpoint() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.endsWith("_metadata"))
                    .map(file -> String.valueOf(file.getParent()))
                    .max(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                    .orElseThrow();
        }
    }
}
