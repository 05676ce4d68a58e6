package dev.braid.join;

/** What becomes of a row whose key already holds as many as the cap allows. It is never dropped. */
public enum Overflow {
    /** It goes, unjoined, to its side's overflow output. */
    DIVERT,
    /** The job fails. */
    FAIL
}
