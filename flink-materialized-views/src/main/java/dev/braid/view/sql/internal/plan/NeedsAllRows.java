package dev.braid.view.sql.internal.plan;

/** A query cannot run on event time. It may still be planned as joins and groups of all the rows so far. */
final class NeedsAllRows extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NeedsAllRows() {
        super(null, null, false, false);
    }
}
