package dev.braid.join;

/**
 * Which one of its partners a left row takes in an {@link IntervalJoin#pick interval join}. The choice is by event
 * time, among the right rows that are within the bounds and meet the predicate.
 */
public enum Pick {
    /** The earliest partner. The result comes out when the watermarks have passed that partner's time. */
    FIRST,
    /** The latest partner. The result comes out when the watermarks have passed the upper bound. */
    LAST,
    /**
     * The partner whose time is nearest to the left row's, and the earlier of two that are equally near. The result
     * comes out when the watermarks have passed every time at which a better partner could lie.
     */
    NEAREST
}
