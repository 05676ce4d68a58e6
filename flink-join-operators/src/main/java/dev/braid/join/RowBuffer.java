package dev.braid.join;

import dev.braid.ttl.Retention;
import java.io.IOException;

/**
 * The rows that one input of a {@link KeyedJoinFunction} holds for the current key, by time. They expire by themselves.
 * A key may hold more than fit on the heap. Braid alone implements it.
 *
 * <p>A buffer cannot be used from within its own scan or expiry listener. The other input's can, as can keyed state.
 */
public interface RowBuffer<T> {
    /**
     * Adds the row that is being processed, as it arrived and at its time. It is faster than {@link #add}, and lets a
     * restore notice that the key selector has changed.
     *
     * @param marked whether it starts out marked
     */
    void addCurrent(boolean marked) throws Exception;

    /** As {@link #addCurrent}, for a row that starts out unmarked and {@linkplain Entry#flag() flagged}. */
    void addCurrentFlagged() throws Exception;

    /**
     * Adds the row that is being processed, as one that was last accessed at a later event time. That matters only
     * under a retention {@linkplain Retention#sinceLastAccess() since the last access}.
     */
    void addCurrentAccessedAt(long time) throws Exception;

    /** Adds a copy of any row, unmarked, under the current key. */
    void add(T row, long time) throws Exception;

    /**
     * Shows the rows from one time through another, both included, in order of time. Under a {@link Retention} it shows
     * those that are alive for the current call, in the order in which they will expire.
     */
    void scan(long from, long through, Visitor<T> visitor) throws Exception;

    /**
     * As {@link #scan}, in no set order, for a key that may hold very many rows. After some thousands it pauses to let
     * a checkpoint through, and returns false. Return from the function at once then. It is called again for the same
     * row, with {@link JoinRuntime#isResumed()} true, and the same scan goes on where it paused. Later rows wait their
     * turn, so the results are those of one whole scan.
     *
     * <p>A row may start one such scan. It pauses only if both inputs have a buffer and neither is held back.
     *
     * @return whether the scan is complete
     */
    boolean scanOrPause(long from, long through, Visitor<T> visitor) throws Exception;

    /**
     * Sets the row that is being processed aside, or stops the job, if its key already holds so many rows here.
     *
     * @return whether the row has been set aside
     */
    boolean setAsideIfFull(long maxRowsPerKey, Overflow action) throws Exception;

    /** A row that a scan is showing. It is valid only during the visit. */
    interface Entry<T> {
        /** Decodes the row. Changing the object does not change the buffer. */
        T row() throws IOException;

        long time();

        boolean isMarked();

        /** Marks the row, as an outer join does one that has found a partner. */
        void mark();

        /** Flags a row that is not marked. It still reaches the expiry listener, which is told of the flag. */
        void flag();

        /** Removes the row, without telling the expiry listener. */
        void remove();

        /** Counts as an access, for a retention {@linkplain Retention#sinceLastAccess() since the last one}. */
        void touch();
    }

    /** Sees the rows of a scan. */
    @FunctionalInterface
    interface Visitor<T> {
        /** Returns whether the scan is to go on. */
        boolean visit(Entry<T> entry) throws Exception;
    }

    /**
     * Runs under the row's key, and emits through {@link JoinRuntime#emit(Object)}. It may scan the other input's
     * buffer unless that has a listener too, and finds the rows that were held when its own was due. Rows that expire
     * with one watermark come in no set order.
     */
    @FunctionalInterface
    interface ExpiryListener<T> {
        void expired(T row, long time) throws Exception;

        /** Called in place of {@link #expired} for a row that has been {@linkplain Entry#flag() flagged}. */
        default void expiredFlagged(T row, long time) throws Exception {
            expired(row, time);
        }
    }
}
