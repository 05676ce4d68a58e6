package dev.braid.join;

/**
 * Why a {@link TemporalJoin} or a {@link LookupJoin} has found no row of the table for a row of the stream, which is
 * called a fact.
 */
public enum Miss {
    /** The fact's key is null or has a null part, or its value for a range is null. */
    NULL_KEY,
    /** The table has had no row for the key, or lost it longer ago than {@link Enrichment#rememberDeletes}. */
    NO_VERSION_YET,
    /** The key's row has been deleted, or has moved to another column value or range. */
    DELETED,
    /** The key's row is older than {@link TemporalJoin#maxAge}, or than the table's TTL. */
    TOO_OLD,
    /** The fact found a row, and the two failed the join's {@linkplain Enrichment#where condition}. */
    CONDITION_FAILED,
    /** Several rows answer to the fact, and nothing chooses among them. */
    AMBIGUOUS
}
