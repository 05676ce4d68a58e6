package dev.braid.join;

/** What becomes of a row whose key already holds as many rows as {@link StreamJoin#maxRowsPerKey} allows. */
public enum Overflow {
    /** The row goes, unjoined, to its side's overflow output. If the job does not read that output, it stops. */
    DIVERT,
    /** The row stops the job. */
    FAIL,
    /** The row is counted in the metric {@code rowsOverflowed}, and is in no output. */
    DROP
}
