package dev.braid.join;

import java.io.Serializable;

/**
 * Orders right rows that have the same event time, for {@link IntervalJoin#tieBreak}. The least is picked.
 *
 * @param <R> the right rows
 */
@FunctionalInterface
public interface TieBreak<R> extends Serializable {
    /**
     * Says which of two rows of the same time is the better partner. The rows must not be changed.
     *
     * @param one a right row
     * @param other another right row of the same key and time
     * @return less than zero to prefer {@code one}, more than zero to prefer {@code other}, and zero for neither
     * @throws Exception to fail the job
     */
    int compare(R one, R other) throws Exception;
}
