package dev.braid.join;

/** The timestamp of a time-bounded join's results. An earlier stamp holds the output watermark further back. */
public enum OutputTime {
    /** A pair has the later of its two times; an unmatched or semi row has its own. The default. */
    LATER,
    /** As {@link #LATER}, but a pair has its left row's time. */
    LEFT,
    /** As {@link #LATER}, but a pair has its right row's time. */
    RIGHT,
    /**
     * A pair has the later of its two times; an unmatched or semi row has its deadline, the time of its last possible
     * partner, or its own time if that is later. The watermark is not held back.
     */
    DEADLINE
}
