package dev.braid.benchmarks.workload;

import java.util.Locale;

/** A way to run a workload. */
public enum Engine {
    BRAID,
    /** Flink's {@code intervalJoin}. */
    DATASTREAM,
    /** Flink SQL. */
    SQL,
    /** A keyed operator that only passes rows on: what any join pays for its input and output. */
    FLOOR;

    public boolean isPeer() {
        return this == DATASTREAM || this == SQL;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
