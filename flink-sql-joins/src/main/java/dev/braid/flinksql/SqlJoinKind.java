package dev.braid.flinksql;

/** The kinds of join that Flink SQL plans, as {@link JoinReport} and {@link FlinkSqlOptions#SKIP} name them. */
public enum SqlJoinKind {
    /** A join of two streams whose condition bounds the difference of their event times or processing times. */
    INTERVAL,
    /**
     * A join of each row with the version of a table {@code FOR SYSTEM_TIME AS OF} the row's time. Braid replaces it if
     * that is an event time.
     */
    TEMPORAL,
    /** A join of two tables without bounds on time, including what Flink makes of {@code IN} and {@code EXISTS}. */
    REGULAR,
    /**
     * The {@code ChangelogNormalize} that Flink puts behind a source of upserts, to find the old row of each change.
     * Braid replaces it if it feeds a join that is replaced.
     */
    NORMALIZE,
    /** A join that Braid has no operator for, such as a lookup, window, delta or multi-way join. */
    OTHER
}
