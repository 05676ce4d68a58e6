package dev.braid.view.sql.internal.code;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.engine.operator.Warnings;
import dev.braid.view.sql.SqlRow;
import java.io.Serializable;
import java.util.Objects;

/**
 * What one query does with a value that cannot be computed. It is no part of any operator's uid, so a job that has
 * stopped can resume with another choice. A change to the query itself would orphan its state.
 */
public final class ComputeErrors implements Serializable {
    /** The script's setting, which is {@code stop} or {@code null}. */
    public static final String SETTING = "compute.errors";

    private static final long serialVersionUID = 1L;

    private final String owner;
    private final boolean giveNull;
    private transient boolean warned;

    /** The owner is the name of the view or stream, for messages. */
    public ComputeErrors(String owner, boolean giveNull) {
        this.owner = owner;
        this.giveNull = giveNull;
    }

    /**
     * Returns if the value is to be null, and otherwise stops the job.
     *
     * @param unit "row" or "group"
     */
    public void report(String expression, String unit, SqlRow row, RuntimeException cause) {
        if (giveNull && warned) {
            return;
        }
        String problem = owner + " cannot compute " + expression
                + (row.size() == 0 ? "" : " for the " + unit + " " + JobStoppedException.quote(row)) + ": "
                + JobStoppedException.quote(Objects.requireNonNullElse(cause.getMessage(), cause));
        if (!giveNull) {
            throw new InputException(
                    problem + ". To take NULL for such values, put SET '" + SETTING + "' = 'null'; before this query"
                            + " and resume the job",
                    cause);
        }
        warned = true;
        Warnings.RESULTS.warn("{}. This and any later such value is NULL", problem);
    }
}
