package dev.braid.view.sql.internal.plan.translate;

/** A query cannot run on event time. It may still be planned as joins and groups of all the rows so far. */
public final class NeedsAllRows extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public NeedsAllRows() {
        super(null, null, false, false);
    }
}
