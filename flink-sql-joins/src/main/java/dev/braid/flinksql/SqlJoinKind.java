package dev.braid.flinksql;

/** The kinds of join that Flink SQL plans, as {@link JoinReport} and {@link FlinkSqlOptions#SKIP} name them. */
public enum SqlJoinKind {
    /** Two streams, with bounds on the difference of their event times or processing times. */
    INTERVAL,
    /** A stream and the version of a table {@code FOR SYSTEM_TIME AS OF} each row's time. */
    TEMPORAL,
    /** Two changelogs without bounds on time, also as {@code IN} and {@code EXISTS}. */
    REGULAR,
    /** The {@code ChangelogNormalize} that gives upserts their old rows. It is replaced if it feeds a join that is. */
    NORMALIZE,
    /** A join that Braid has no operator for, such as a lookup, window, delta or multi-way join. */
    OTHER
}
