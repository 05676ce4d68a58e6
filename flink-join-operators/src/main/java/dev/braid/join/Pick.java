package dev.braid.join;

/**
 * Which one of its partners a left row takes in an {@link IntervalJoin#pick interval join}. The choice is by event
 * time, among the right rows that are within the bounds and meet the predicate.
 */
public enum Pick {
    /** The earliest partner. The result comes out when that partner's time has closed. */
    FIRST,
    /** The latest partner. The result comes out when the upper bound has closed. */
    LAST,
    /**
     * The partner whose time is nearest to the left row's, and the earlier of two that are equally near. The result
     * comes out when every time has closed at which a better partner could lie.
     */
    NEAREST
}
