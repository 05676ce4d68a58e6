package dev.braid.join;

import org.apache.flink.api.common.functions.Function;

/**
 * A further condition that two rows of one key must meet to match. It acts as in SQL's {@code ON}: a row that fails it
 * with every partner is unmatched.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 */
@FunctionalInterface
public interface JoinPredicate<L, R> extends Function {
    /**
     * Says whether two rows match. The rows must not be changed.
     *
     * @param left the left row, or the stream's row in a join to a table
     * @param right the right row, or the table's row
     * @return true if they match
     * @throws Exception to fail the job
     */
    boolean test(L left, R right) throws Exception;
}
