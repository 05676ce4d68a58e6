package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Rows of one input of a {@link KeyedJoinFunction}, by key and time, each held until a due time of its own has closed,
 * which means that the watermarks have passed it. The function declares it with {@link JoinInput#schedule}. Braid alone
 * implements it.
 *
 * <p>A {@link RowBuffer} serves a join that answers as rows arrive, and this serves one that answers as time closes.
 * Its rows can be walked in either direction, and the work for a due row may be of any length, since checkpoints pass
 * between its steps.
 *
 * <p>For each key, work is done in order of due time, a wake-up before the rows of the same time. Timers, the expiry of
 * buffers and the output watermark wait for it. Each call costs about the logarithm of the key's rows.
 *
 * @param <T> the rows
 */
public interface RowSchedule<T> {
    /**
     * Adds a copy of a row of this input that has the current key.
     *
     * @param row the row
     * @param time the time by which the row is found, in epoch milliseconds
     * @param due the time whose closing ends the row's stay. If it has closed already, the row is due at once
     * @param note any figure, which {@link Held#note()} gives back
     * @throws IOException if the state cannot be read or written
     * @throws JobStoppedException if the row's time is {@link Times#START} or {@link Times#END}
     */
    void add(T row, long time, long due, long note) throws IOException;

    /**
     * Has {@link Handler#woken} called for the current key when a time has closed. It is called once, however often
     * that time is asked for.
     *
     * @param time the time, in epoch milliseconds
     * @throws IOException if the state cannot be read or written
     * @throws JobStoppedException if the schedule has no handler
     */
    void wakeAt(long time) throws IOException;

    /**
     * Finds the current key's earliest row within a span of time.
     *
     * @param from the earliest time to look at
     * @param through the latest time to look at
     * @return the row, or null if there is none
     * @throws IOException if the state cannot be read or written
     */
    @Nullable
    Held<T> first(long from, long through) throws IOException;

    /**
     * Finds the current key's latest row within a span of time.
     *
     * @param from the earliest time to look at
     * @param through the latest time to look at
     * @return the row, or null if there is none
     * @throws IOException if the state cannot be read or written
     */
    @Nullable
    Held<T> last(long from, long through) throws IOException;

    /**
     * A row in a {@link RowSchedule}. It is valid until the call, or the {@link Work}, that found it has ended.
     *
     * @param <T> the rows
     */
    interface Held<T> {
        /**
         * Decodes the row. Changing the object does not change the schedule.
         *
         * @return a new copy of the row
         * @throws IOException if the row cannot be decoded
         */
        T row() throws IOException;

        /** {@return the time with which the row was added, in epoch milliseconds} */
        long time();

        /** {@return the figure with which the row was added or last rescheduled} */
        long note();

        /**
         * Finds the key's row after this one. It works on a removed row too.
         *
         * @param through the latest time to look at
         * @return the row, or null if there is none
         * @throws IOException if the state cannot be read or written
         */
        @Nullable
        Held<T> next(long through) throws IOException;

        /**
         * Finds the key's row before this one. It works on a removed row too.
         *
         * @param from the earliest time to look at
         * @return the row, or null if there is none
         * @throws IOException if the state cannot be read or written
         */
        @Nullable
        Held<T> previous(long from) throws IOException;

        /**
         * Gives the row another due time and another note. A row that is due then stays in the schedule.
         *
         * @param due the new due time
         * @param note the new figure
         * @throws IOException if the state cannot be read or written
         * @throws JobStoppedException if the row has been removed
         */
        void reschedule(long due, long note) throws IOException;

        /**
         * Removes the row from the schedule, without telling the handler.
         *
         * @throws IOException if the state cannot be read or written
         */
        void remove() throws IOException;
    }

    /**
     * Says what to do as the due times in a {@link RowSchedule} close. Both methods, and the work, run under the key.
     * {@link JoinRuntime#time()} is the due time, and {@link JoinRuntime#closedTime()} may be far beyond it.
     *
     * @param <T> the rows
     */
    @FunctionalInterface
    interface Handler<T> {
        /**
         * Starts the work for a row whose due time has closed. When that ends the row is removed, unless it has been
         * rescheduled.
         *
         * @param row the due row
         * @return the work, which is run step by step
         * @throws Exception to fail the job
         */
        Work due(Held<T> row) throws Exception;

        /**
         * Starts the work for a time that {@link RowSchedule#wakeAt} was given.
         *
         * @param time that time
         * @return the work, which is run step by step
         * @throws Exception to fail the job
         * @throws IllegalStateException if it is not overridden
         */
        default Work woken(long time) throws Exception {
            throw new IllegalStateException("wakeAt was called on a schedule whose handler does not override woken");
        }
    }

    /**
     * The work for a due row or a wake-up, in short steps between which rows may arrive and checkpoints may be taken.
     * Its fields are not checkpointed, and after a restore the handler is asked again. So emit a row's result in the
     * step that removes or reschedules the row, or in the last one.
     */
    @FunctionalInterface
    interface Work {
        /**
         * Does one short piece of the work.
         *
         * @return true if there is more to do
         * @throws Exception to fail the job
         */
        boolean step() throws Exception;
    }
}
