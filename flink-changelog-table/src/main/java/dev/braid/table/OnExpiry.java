package dev.braid.table;

/** What a table's readers see when a row's time to live is over. Pass it to {@link TableBuilder#retain}. */
public enum OnExpiry {
    /** They see a delete, so everything that was made from the row goes with it. */
    DELETE,
    /**
     * They see nothing. The row's state is freed, and results that were emitted stand. Since the table can no longer
     * tell which keys it has had, it passes on deletes of keys that it does not know. Aggregates and {@code rekey}
     * refuse such a table, because they could not take its old values back.
     */
    FORGET
}
