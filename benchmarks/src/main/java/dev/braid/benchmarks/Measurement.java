package dev.braid.benchmarks;

import dev.braid.benchmarks.job.Delays;
import dev.braid.benchmarks.job.Usage;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One timed window. CPU figures are microseconds a row, which is also seconds for a million rows.
 *
 * @param flushMillis each flush of one of Braid's operators before a barrier
 */
record Measurement(
        long rows,
        int checkpoints,
        Usage usage,
        long checkpointBytes,
        long restoreMillis,
        List<Long> flushMillis,
        @Nullable Delays delays)
        implements Serializable {
    Measurement with(Delays timed) {
        return new Measurement(rows, checkpoints, usage, checkpointBytes, restoreMillis, flushMillis, timed);
    }

    double taskThreadCpu() {
        return usage.taskThread() / 1e3 / rows;
    }

    double processCpu() {
        return usage.process() / 1e3 / rows;
    }

    double rowsPerSecond() {
        return rows * 1e9 / usage.wall();
    }

    @Override
    public String toString() {
        return "%.2f us a row; %,d rows and %d checkpoint(s) in %.1f s, with the JIT busy for %.1f s"
                .formatted(taskThreadCpu(), rows, checkpoints, usage.wall() / 1e9, usage.compiler() / 1e9);
    }
}
