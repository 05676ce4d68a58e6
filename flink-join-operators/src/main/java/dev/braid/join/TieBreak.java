package dev.braid.join;

import java.io.Serializable;

/** Orders right rows that have the same event time, for {@link IntervalJoin#tieBreak}. The least is picked. */
@FunctionalInterface
public interface TieBreak<R> extends Serializable {
    /**
     * As {@link java.util.Comparator#compare}. The rows must not be changed.
     *
     * @return less than zero to prefer {@code one}, more than zero to prefer {@code other}, and zero for neither
     */
    int compare(R one, R other) throws Exception;
}
