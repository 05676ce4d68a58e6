package dev.braid.join.internal.host;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;

/** Keeps one input's rows in state until the other input is ready for them. */
public interface RowHold<T> {
    /** Takes the row, or returns false if it may go on at once. */
    boolean holds(Key key, T row, long time, boolean isLate) throws Exception;

    /** Lets the rows go that have waited enough, and returns whether none is left; otherwise the budget is spent. */
    boolean release(WorkBudget budget) throws Exception;

    /** The time that is closed for whatever comes after the hold, given the time that is closed before it. */
    long closed(long before);

    default boolean awaitsLoading() {
        return false;
    }

    /** Takes the rows that a hold lets go. */
    @FunctionalInterface
    interface Receiver<T> {
        void released(Key key, T row, long time, boolean isLate) throws Exception;
    }
}
