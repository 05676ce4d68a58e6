package dev.braid.table;

/** What a table's readers see when a row expires. */
public enum OnExpiry {
    /** A delete, so that everything made from the row goes with it. */
    DELETE,
    /**
     * Nothing. State is freed, and results that were emitted stand. As the table can no longer tell which keys it has
     * had, it passes on deletes of keys that it does not know.
     */
    FORGET
}
