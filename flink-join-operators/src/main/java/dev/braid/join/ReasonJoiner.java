package dev.braid.join;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes the result for a row of a stream, called a fact, from either its row of a table or the reason why it has none.
 * {@link Enrichment#leftWithReason} takes one.
 *
 * @param <F> the facts
 * @param <V> the table's rows
 * @param <O> the results
 */
@FunctionalInterface
public interface ReasonJoiner<F, V, O> extends Function {
    /**
     * Makes one fact's result. Exactly one of {@code row} and {@code miss} is null. The fact and the row must not be
     * changed.
     *
     * @param fact the stream's row
     * @param row the table's row, or null if the fact has found none
     * @param miss why it has found none, or null if there is a row
     * @return the result, or null for none
     * @throws Exception to fail the job
     */
    @Nullable
    O join(F fact, @Nullable V row, @Nullable Miss miss) throws Exception;
}
