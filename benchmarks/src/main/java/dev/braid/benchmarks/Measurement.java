package dev.braid.benchmarks;

import dev.braid.benchmarks.job.Usage;
import java.io.Serializable;

/** One timed window. CPU figures are microseconds a row, which is also seconds for a million rows. */
record Measurement(long rows, int checkpoints, Usage usage, long checkpointBytes) implements Serializable {
    double taskThreadCpu() {
        return usage.taskThread() / 1e3 / rows;
    }

    double processCpu() {
        return usage.process() / 1e3 / rows;
    }

    double rowsPerSecond() {
        return rows * 1e9 / usage.wall();
    }

    double checkpointMegabytes() {
        return checkpointBytes / (double) (1 << 20);
    }

    @Override
    public String toString() {
        return "%.2f us a row; %,d rows and %d checkpoint(s) in %.1f s, with the JIT busy for %.1f s"
                .formatted(taskThreadCpu(), rows, checkpoints, usage.wall() / 1e9, usage.compiler() / 1e9);
    }
}
