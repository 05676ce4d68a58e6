package dev.braid.benchmarks;

import dev.braid.benchmarks.job.RunningJob;
import dev.braid.benchmarks.job.RunningJob.Checkpoint;
import dev.braid.benchmarks.job.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** Warms a running job up, then times it from one checkpoint to a later one, so that it pays for whole cycles. */
final class Measurer {
    /** Of event time when paced, and of the clock in a replay. */
    static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(10);

    private static final Duration WARM_UP_STEP = Duration.ofSeconds(1);
    private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(15);

    /** The JIT has settled when it is busy for less than this share of a step. */
    private static final double SETTLED = 0.25;

    private final RunningJob job;
    private final boolean paced;
    private final Duration window;
    private final Duration interval;

    /** When a replay's next checkpoint is due. They keep one beat from the first on, as Flink's own do. */
    private long due = System.nanoTime() + WARM_UP_STEP.toNanos();

    Measurer(RunningJob job, boolean paced, Duration window) {
        this.job = job;
        this.paced = paced;
        this.window = window;
        this.interval = window.compareTo(CHECKPOINT_INTERVAL) < 0 ? window : CHECKPOINT_INTERVAL;
    }

    void warmUp(Duration atLeast) throws Exception {
        long start = System.nanoTime();
        // The first checkpoint after a restore copies all of the state, so it must come before the window.
        nextCheckpoint();
        boolean settled = false;
        while (since(start) < atLeast.toNanos() || (!settled && since(start) < LONGEST_WARM_UP.toNanos())) {
            long stepStart = System.nanoTime();
            long compiled = Usage.compilerNanos();
            while (since(stepStart) < WARM_UP_STEP.toNanos()) {
                if (paced || untilDue().compareTo(WARM_UP_STEP) < 0) {
                    nextCheckpoint();
                } else {
                    job.runFor(WARM_UP_STEP);
                }
            }
            settled = Usage.compilerNanos() - compiled < SETTLED * since(stepStart);
        }
    }

    /** Times about the window, and records the same span to {@code profile} if there is one. */
    Measurement measure(@Nullable Path profile) throws Exception {
        if (profile == null) {
            return measure();
        }
        try (Recording recording = startRecording()) {
            Measurement measurement = measure();
            recording.dump(profile);
            return measurement;
        }
    }

    static Recording startRecording() throws IOException, ParseException {
        Recording recording = new Recording(Configuration.getConfiguration("profile"));
        recording.start();
        return recording;
    }

    private Measurement measure() throws Exception {
        long start = paced ? System.nanoTime() : due;
        Checkpoint first = nextCheckpoint();
        Checkpoint last;
        int checkpoints = 0;
        List<Long> flushes = new ArrayList<>();
        do {
            checkpoints++;
            last = nextCheckpoint();
            flushes.addAll(job.gauges("lastFlushMillis"));
        } while (since(start) < window.toNanos());
        return new Measurement(
                last.rows() - first.rows(),
                checkpoints,
                last.usage().since(first.usage()),
                job.checkpointSize(),
                job.restoreMillis(),
                flushes,
                null);
    }

    /** When it is due in a replay, and where the source holds when paced. */
    private Checkpoint nextCheckpoint() throws Exception {
        if (paced) {
            job.awaitHold();
        } else {
            job.runFor(untilDue());
            due = System.nanoTime() + interval.toNanos();
        }
        return job.checkpoint();
    }

    private Duration untilDue() {
        return Duration.ofNanos(due - System.nanoTime());
    }

    private static long since(long nanoTime) {
        return System.nanoTime() - nanoTime;
    }
}
