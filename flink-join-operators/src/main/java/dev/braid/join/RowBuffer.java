package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.ttl.Retention;
import java.io.IOException;

/**
 * The rows that one input of a {@link KeyedJoinFunction} holds for the current key, by time. The function declares it
 * with {@link JoinInput#buffer(JoinBounds)}, and its rows expire by themselves. A key may hold more rows than fit on
 * the heap. Braid alone implements it.
 *
 * <p>A row can be <em>marked</em>, as an outer join marks one that has found a partner. An {@link ExpiryListener} hears
 * only of rows that were never marked.
 *
 * <p>A buffer cannot be used from within its own scan or expiry listener. The other input's can, and so can keyed
 * state.
 *
 * @param <T> the rows
 */
public interface RowBuffer<T> {
    /**
     * Adds the row that is being processed, as it arrived and at its own time. This is faster than {@link #add}, and
     * lets a restore notice that the key selector has changed.
     *
     * @param marked true if the expiry listener is not to hear of the row, as when it has found a partner already
     * @throws Exception if the state cannot be read or written
     * @throws JobStoppedException if no row of this buffer's input is being processed, or it is called within this
     *     buffer's own scan or listener, or after a scan has paused
     */
    void addCurrent(boolean marked) throws Exception;

    /**
     * Adds the row that is being processed, unmarked but {@linkplain Entry#flag() flagged}, so that its expiry calls
     * {@link ExpiryListener#expiredFlagged}.
     *
     * @throws Exception if the state cannot be read or written
     * @throws JobStoppedException if no row of this buffer's input is being processed, or it is called within this
     *     buffer's own scan or listener, or after a scan has paused
     */
    void addCurrentFlagged() throws Exception;

    /**
     * Adds the row that is being processed, unmarked, as one that was last accessed at a later event time. That time
     * matters only under a retention {@linkplain Retention#sinceLastAccess() since the last access}.
     *
     * @param time the time of that access, in epoch milliseconds
     * @throws Exception if the state cannot be read or written
     * @throws JobStoppedException if no row of this buffer's input is being processed, or it is called within this
     *     buffer's own scan or listener, or after a scan has paused
     */
    void addCurrentAccessedAt(long time) throws Exception;

    /**
     * Adds a copy of any row, unmarked, under the current key.
     *
     * @param row the row
     * @param time the time at which scans are to find it, in epoch milliseconds
     * @throws Exception if the state cannot be read or written
     * @throws JobStoppedException if the buffer needs a real time and this is none, or it is called within this
     *     buffer's own scan or listener, or after a scan has paused
     */
    void add(T row, long time) throws Exception;

    /**
     * Shows the current key's rows from one time through another, in order of time. Under a {@link Retention} it shows
     * those that are still alive, in the order in which they will expire.
     *
     * @param from the earliest time to show
     * @param through the latest time to show
     * @param visitor sees each row, and says whether to go on
     * @throws Exception if the state cannot be read or written, or the visitor throws
     * @throws JobStoppedException if an expiry listener calls it and this buffer has a listener too, or it is called
     *     within this buffer's own scan or listener, or after a scan has paused
     */
    void scan(long from, long through, Visitor<T> visitor) throws Exception;

    /**
     * Shows the current key's rows from one time through another, in no set order, and pauses after some thousands to
     * let a checkpoint through. If it returns false, return from the function at once. The function is called again for
     * the same row, with {@link JoinRuntime#isResumed()} true, and the same scan goes on where it paused. Later rows
     * wait their turn, so the results are those of one whole scan.
     *
     * <p>A row may start one such scan. It pauses only if both inputs have a buffer and neither is held back.
     *
     * @param from the earliest time to show
     * @param through the latest time to show
     * @param visitor sees each row, and says whether to go on
     * @return true if the scan is complete, and false if it has paused
     * @throws Exception if the state cannot be read or written, or the visitor throws
     * @throws JobStoppedException if it is called twice for one row, or within this buffer's own scan or listener
     */
    boolean scanOrPause(long from, long through, Visitor<T> visitor) throws Exception;

    /**
     * Applies a cap on the rows of one key to the row that is being processed. If this buffer already holds that many,
     * the row is diverted or dropped, or stops the job.
     *
     * @param maxRowsPerKey the most rows that a key may hold here
     * @param action what becomes of a row over the cap
     * @return true if the row has been diverted or dropped, so that the function should do no more with it
     * @throws Exception if the state cannot be read or written
     * @throws JobStoppedException if the key is full and the action is to fail, or to divert to an output that the job
     *     does not read; or if no row of this buffer's input is being processed
     */
    boolean setAsideIfFull(long maxRowsPerKey, Overflow action) throws Exception;

    /**
     * A row that a scan of a {@link RowBuffer} is showing. It is valid only during the visit, and stops the job if it
     * is used afterwards.
     *
     * @param <T> the rows
     */
    interface Entry<T> {
        /**
         * Decodes the row. Changing the object does not change the buffer.
         *
         * @return a new copy of the row
         * @throws IOException if the row cannot be decoded
         */
        T row() throws IOException;

        /** {@return the time at which the row was added, in epoch milliseconds} */
        long time();

        /** {@return whether the row has been marked, by {@link #mark()} or as it was added} */
        boolean isMarked();

        /**
         * Marks the row, so that the expiry listener does not hear of it. An outer join marks each row that has found a
         * partner.
         */
        void mark();

        /**
         * Flags the row, unless it is marked. It still reaches the expiry listener, but through
         * {@link ExpiryListener#expiredFlagged}.
         */
        void flag();

        /** Removes the row from the buffer, without telling the expiry listener. */
        void remove();

        /**
         * Counts as an access to the row, which prolongs its life under a retention
         * {@linkplain Retention#sinceLastAccess() since the last access}.
         */
        void touch();
    }

    /**
     * Sees the rows that a scan of a {@link RowBuffer} shows.
     *
     * @param <T> the rows
     */
    @FunctionalInterface
    interface Visitor<T> {
        /**
         * Sees one row, and may mark, flag or remove it.
         *
         * @param entry the row, which is valid only during this call
         * @return true to go on to the next row, and false to end the scan
         * @throws Exception to fail the job
         */
        boolean visit(Entry<T> entry) throws Exception;
    }

    /**
     * Hears of the rows of a {@link RowBuffer} that expire without having been marked. It runs under the row's key, and
     * emits through {@link JoinRuntime#emit(Object)}. It may scan the other input's buffer unless that has a listener
     * too, and finds the rows that were held when its own row was due. Rows that expire with one watermark come in no
     * set order.
     *
     * @param <T> the rows
     */
    @FunctionalInterface
    interface ExpiryListener<T> {
        /**
         * Takes a row that can gain no more partners, and was never marked.
         *
         * @param row the row, which is leaving the buffer
         * @param time the row's own time
         * @throws Exception to fail the job
         */
        void expired(T row, long time) throws Exception;

        /**
         * Takes an expiring row that has been {@linkplain Entry#flag() flagged}, in place of {@link #expired}, which it
         * calls by default.
         *
         * @param row the row, which is leaving the buffer
         * @param time the row's own time
         * @throws Exception to fail the job
         */
        default void expiredFlagged(T row, long time) throws Exception {
            expired(row, time);
        }
    }
}
