package dev.braid.join;

/** Why a row of an interval or a window join has no partner. */
public enum UnmatchedReason {
    /** The row's key is null, or has a null part. */
    NULL_KEY,
    /** No row of its key lay within its bounds or window. In a one-to-one join, none that was still free. */
    NO_PARTNER,
    /** Rows of its key lay within its bounds or window, and the predicate refused them all. */
    PREDICATE
}
