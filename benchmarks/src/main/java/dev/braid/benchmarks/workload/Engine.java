package dev.braid.benchmarks.workload;

import java.util.Locale;

/** A way to run a workload. */
public enum Engine {
    BRAID("Braid"),
    /** Flink's {@code intervalJoin}, or its {@code connect().process()} for a function of the user's. */
    DATASTREAM("DataStream"),
    /** Flink SQL. */
    SQL("SQL"),
    /** Flink SQL in mini-batches, for a workload that is timed both with and without them. */
    SQL_MINI_BATCH("SQL mini-batch"),
    /** Flink SQL with its operator for joins of many tables. */
    SQL_MULTI("SQL multi-join"),
    /** The workload's peer, on the newest Flink. */
    NEWEST("The peer"),
    /** The join with async state on ForSt, on the newest Flink. */
    FORST("ForSt"),
    /** A keyed operator that only passes rows on: what any join pays for its input and output. */
    FLOOR("The floor");

    private final String label;

    Engine(String label) {
        this.label = label;
    }

    /** Its name in a report. */
    public String label() {
        return label;
    }

    public boolean isOnNewestFlink() {
        return this == NEWEST || this == FORST;
    }

    public boolean isPeer() {
        return this != BRAID && this != FLOOR;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
