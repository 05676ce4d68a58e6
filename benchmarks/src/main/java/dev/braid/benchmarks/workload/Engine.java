package dev.braid.benchmarks.workload;

import java.util.Locale;

/** A way to run a workload. */
public enum Engine {
    BRAID,
    /** Flink's {@code intervalJoin}, or its {@code connect().process()} for a function of the user's. */
    DATASTREAM,
    /** Flink SQL. */
    SQL,
    /** Flink SQL with its operator for joins of many tables. */
    SQL_MULTI,
    /** A keyed operator that only passes rows on: what any join pays for its input and output. */
    FLOOR;

    public boolean isPeer() {
        return this != BRAID && this != FLOOR;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
