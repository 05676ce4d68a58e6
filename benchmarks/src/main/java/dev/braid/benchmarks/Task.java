package dev.braid.benchmarks;

import dev.braid.benchmarks.job.RunningJob;
import dev.braid.benchmarks.job.Schedule;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** The work of one JVM. */
public interface Task<R extends Serializable> extends Serializable {
    R run(Path directory) throws Exception;

    default String classPath() {
        return System.getProperty("java.class.path");
    }

    default String heap() {
        return "2g";
    }

    record Fill(String workload, Engine engine) implements Task<Filled> {
        @Override
        public Filled run(Path directory) throws Exception {
            Workload definition = Workloads.named(workload);
            return Filled.run(definition, engine, definition.fill(), directory);
        }
    }

    /**
     * Times an engine from its filled checkpoint. The floor has no state, so it needs no checkpoint and less time.
     *
     * @param profile the file for a flight recording
     */
    record Measure(
            String workload,
            Engine engine,
            Target target,
            Duration window,
            @Nullable String checkpoint,
            @Nullable String profile)
            implements Task<Measurement> {
        private static final Duration FLOOR_WINDOW = Duration.ofSeconds(2);

        @Override
        public Measurement run(Path directory) throws Exception {
            Workload definition = Workloads.named(workload);
            Schedule schedule = target.paced()
                    ? Schedule.paced(definition.fill(), Measurer.CHECKPOINT_INTERVAL)
                    : Schedule.replay(definition.fill());
            boolean floor = engine == Engine.FLOOR;
            // The recorder's first start throws compiled code away, so it must come before the warm-up.
            try (Recording early = profile == null ? null : Measurer.startRecording();
                    RunningJob job = RunningJob.start(
                            definition.job(engine, target.parallelism()), schedule, directory, checkpoint)) {
                Measurer measurer = new Measurer(job, target.paced(), floor ? FLOOR_WINDOW : window);
                measurer.warmUp(floor ? FLOOR_WINDOW : target.warmUp());
                Measurement timed = measurer.measure(profile == null ? null : Path.of(profile));
                return target.timesDelay() && engine != Engine.SQL && !floor
                        ? timed.with(job.delaysAt(timed.rowsPerSecond() / 2, Measurer.CHECKPOINT_INTERVAL))
                        : timed;
            }
        }
    }
}
