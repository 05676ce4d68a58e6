package dev.braid.view.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A scalar function of your own, which a script calls by the name under which you register it with {@link
 * SqlScript.Parser#function}.
 *
 * <pre>{@code
 * SqlScript script = SqlScript.parser()
 *         .function("DOMAIN_OF", List.of("VARCHAR"), "VARCHAR", arguments ->
 *                 arguments.get(0) instanceof String email ? email.substring(email.indexOf('@') + 1) : null)
 *         .parse(text);
 * }</pre>
 *
 * <p>It must give the same result whenever it gets the same arguments, also after a restore, because a view takes a
 * deleted row's result back by computing it again. It may be called more than once for a row, on any of the cluster's
 * machines, so it and all that it holds must be serializable.
 */
@FunctionalInterface
public interface UserFunction extends Serializable {
    /**
     * Computes the function's result for one call.
     *
     * @param arguments the call's arguments in order, each null or of the class that {@link SqlRow} lists for its
     *     declared type. Do not change them
     * @return null, or a value of the class for the declared type of the result
     * @throws Exception if there is no result. That stops the job, naming the row, unless the script has set {@code
     *     compute.errors} to {@code null}
     */
    @Nullable
    Object apply(SqlRow arguments) throws Exception;
}
