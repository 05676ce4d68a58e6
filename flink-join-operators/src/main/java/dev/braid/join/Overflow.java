package dev.braid.join;

/** What becomes of a row whose key already holds as many as the cap allows. */
public enum Overflow {
    /** It goes, unjoined, to its side's overflow output. If the job does not read that output, it stops. */
    DIVERT,
    /** The job stops. */
    FAIL,
    /** It is counted in the metric {@code rowsOverflowed}, and is in no output. */
    DROP
}
