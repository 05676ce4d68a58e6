package dev.braid.join;

import org.apache.flink.api.common.functions.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes a join's result from two rows. For side outputs, the rows' times or a life cycle, extend {@link RichJoiner}.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <O> the results
 */
@FunctionalInterface
public interface Joiner<L extends @Nullable Object, R extends @Nullable Object, O> extends Function {
    /**
     * Makes the result for a pair of rows, or for one unmatched row of an outer join. The rows must not be changed.
     *
     * @param left the left row, or null if an outer join has none
     * @param right the right row, or null if an outer join has none
     * @return the result, or null for none
     * @throws Exception to fail the job
     */
    @Nullable
    O join(L left, R right) throws Exception;
}
