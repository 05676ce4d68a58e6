package dev.braid.benchmarks;

import dev.braid.benchmarks.job.RunningJob;
import dev.braid.benchmarks.job.Schedule;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Mode;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** The work of one JVM. */
public interface Task<R extends Serializable> extends Serializable {
    R run(Path directory) throws Exception;

    default String classPath() throws IOException {
        return System.getProperty("java.class.path");
    }

    default List<String> memoryOptions() {
        return List.of("-Xms2g", "-Xmx2g");
    }

    /** Work on one engine, in a JVM with that engine's Flink. */
    interface OnEngine<R extends Serializable> extends Task<R> {
        Engine engine();

        @Override
        default String classPath() throws IOException {
            String own = Task.super.classPath();
            return engine().isOnNewestFlink() ? NewestFlink.inPlaceOf(own) : own;
        }
    }

    record Fill(String workload, Engine engine) implements OnEngine<Filled> {
        /** The fill that an engine's timed runs start from, which may be another workload's. */
        static Fill of(Workload workload, Engine engine) {
            Workload.Original original = workload.original(engine);
            return new Fill(original.workload().stateOf(), original.engine());
        }

        @Override
        public Filled run(Path directory) throws Exception {
            Workload definition = Workloads.named(workload);
            return Filled.run(definition, engine, definition.fill(), directory);
        }
    }

    /**
     * Times an engine. The floor has no state, so it needs less time.
     *
     * @param checkpoint the filled state; null for the floor and for a load
     * @param profile the file for a flight recording
     */
    record Measure(
            String workload,
            Engine engine,
            Duration window,
            @Nullable String checkpoint,
            @Nullable String profile) implements OnEngine<Measurement> {
        private static final Duration FLOOR_WINDOW = Duration.ofSeconds(2);

        @Override
        public Measurement run(Path directory) throws Exception {
            Workload definition = Workloads.named(workload);
            Mode mode = definition.mode();
            boolean floor = engine == Engine.FLOOR;
            // The recorder's first start throws compiled code away, so it must come before the warm-up.
            try (Recording early = profile == null ? null : Measurer.startRecording();
                    RunningJob job = RunningJob.start(
                            definition.job(engine, mode.parallelism()), schedule(definition), directory, checkpoint)) {
                Measurer measurer = new Measurer(job, mode.kind(), floor ? FLOOR_WINDOW : window);
                if (mode.kind() != Mode.Kind.LOAD) {
                    measurer.warmUp(floor ? FLOOR_WINDOW : mode.warmUp(), /* endsOnTheBeat= */ engine == Engine.BRAID);
                }
                Measurement timed = measurer.measure(profile == null ? null : Path.of(profile));
                if (engine == Engine.FORST && mode.kind() != Mode.Kind.LOAD) {
                    // Cancelling a job that is in the middle of a write to ForSt can crash the JVM.
                    job.comeToRest();
                }
                return mode.timesDelay() && (engine == Engine.BRAID || engine == definition.peer())
                        ? timed.with(measurer.delaysAt(timed.rowsPerSecond() / 2))
                        : timed;
            }
        }

        private static Schedule schedule(Workload workload) {
            return switch (workload.mode().kind()) {
                case PACED -> Schedule.paced(workload.fill(), Measurer.CHECKPOINT_INTERVAL);
                case LOAD -> Schedule.fill(workload.fill(), /* drains= */ false);
                case REPLAY, UNTIMED -> Schedule.replay(workload.fill());
            };
        }
    }
}
