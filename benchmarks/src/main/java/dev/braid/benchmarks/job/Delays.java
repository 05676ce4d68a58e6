package dev.braid.benchmarks.job;

import java.io.Serializable;
import java.util.Arrays;

/** The time from input to result at a steady rate, in milliseconds. */
public record Delays(double rowsPerSecond, double median, double p99) implements Serializable {
    static Delays of(double rowsPerSecond, long[] nanos) {
        if (nanos.length == 0) {
            throw new IllegalStateException("no result came out while delays were timed");
        }
        Arrays.sort(nanos);
        return new Delays(rowsPerSecond, nanos[nanos.length / 2] / 1e6, nanos[(int) (nanos.length * 0.99)] / 1e6);
    }
}
