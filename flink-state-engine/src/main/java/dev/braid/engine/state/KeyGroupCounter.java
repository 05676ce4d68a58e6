package dev.braid.engine.state;

import java.util.Arrays;

/** A checkpointed long for each key group of the subtask, so it follows the groups when the job rescales. */
public final class KeyGroupCounter {
    final long initial;
    private final long[] values;

    KeyGroupCounter(int groups, long initial) {
        this.initial = initial;
        this.values = new long[groups];
        Arrays.fill(values, initial);
    }

    public long get(int group) {
        return values[group];
    }

    public void set(int group, long value) {
        values[group] = value;
    }

    public void add(int group, long change) {
        values[group] += change;
    }

    public void fill(long value) {
        Arrays.fill(values, value);
    }

    /** Raises every group that is below the value to it. */
    public void raise(long value) {
        Arrays.setAll(values, group -> Math.max(values[group], value));
    }

    /** Lowers every group that is above the value to it. */
    public void lower(long value) {
        Arrays.setAll(values, group -> Math.min(values[group], value));
    }

    public long sum() {
        return Arrays.stream(values).sum();
    }

    public long min() {
        return Arrays.stream(values).min().orElse(initial);
    }

    public long max() {
        return Arrays.stream(values).max().orElse(initial);
    }
}
