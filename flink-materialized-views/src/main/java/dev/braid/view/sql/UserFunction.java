package dev.braid.view.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A scalar function of your own, which a script calls by the name that {@link SqlScript.Parser#function} gives it.
 *
 * <p>It must give the same result whenever it gets the same arguments, also after a restore, since a view takes a row
 * back by computing it again. It may be called more than once for a row, on any of the cluster's machines.
 */
@FunctionalInterface
public interface UserFunction extends Serializable {
    /**
     * Computes one result.
     *
     * @param arguments each is null or of the class that {@link SqlRow} states for its declared type. Do not change
     *     them
     * @return null, or a value of the class for the declared type
     * @throws Exception if there is no result. That stops the job, naming the row, unless the script has set
     *     {@code compute.errors} to {@code null}
     */
    @Nullable
    Object apply(SqlRow arguments) throws Exception;
}
