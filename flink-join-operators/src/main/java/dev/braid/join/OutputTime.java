package dev.braid.join;

/**
 * Chooses the timestamp of the results of an {@link IntervalJoin} or a {@link WindowJoin}. An earlier stamp holds the
 * output watermark further back.
 */
public enum OutputTime {
    /** A pair has the later of its two times; an unmatched or semi row has its own. The default. */
    LATER,
    /** A pair has its left row's time, and an unmatched or semi row has its own. */
    LEFT,
    /** A pair has its right row's time, and an unmatched or semi row has its own. */
    RIGHT,
    /**
     * A pair has the later of its two times; an unmatched or semi row has its deadline, the time of its last possible
     * partner, or its own time if that is later. The watermark is not held back.
     */
    DEADLINE
}
