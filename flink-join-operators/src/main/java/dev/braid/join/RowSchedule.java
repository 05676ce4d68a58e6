package dev.braid.join;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Rows of one input of a {@link KeyedJoinFunction}, by key and time, each held until a due time of its own has closed.
 * Where a {@link RowBuffer} serves a join that answers as rows arrive, this serves one that answers as time closes: its
 * rows can be walked in either direction, and the work for a due row may be of any length, since checkpoints pass
 * between its steps. Braid alone implements it.
 *
 * <p>For each key, work is done in order of due time, a wake-up before the rows of the same time. Timers, the expiry of
 * buffers and the output watermark wait for it. Each call costs about the logarithm of the key's rows.
 */
public interface RowSchedule<T> {
    /**
     * Adds a copy of a row of this input that has the current key.
     *
     * @param due the time whose closing ends the row's stay. If it has closed already, the row is due at once
     * @param note any figure, which {@link Held#note()} gives back
     */
    void add(T row, long time, long due, long note) throws IOException;

    /** Has {@link Handler#woken} called for the current key once this time has closed, however often it is asked. */
    void wakeAt(long time) throws IOException;

    /** The current key's earliest row from one time through another, both included, or null if it has none. */
    @Nullable
    Held<T> first(long from, long through) throws IOException;

    /** The current key's latest row from one time through another, both included, or null if it has none. */
    @Nullable
    Held<T> last(long from, long through) throws IOException;

    /** A row in a schedule. It is valid until the call, or the {@link Work}, that found it has ended. */
    interface Held<T> {
        /** Decodes the row. Changing the object does not change the schedule. */
        T row() throws IOException;

        long time();

        long note();

        /** The row after this one, if it is not after the given time. It works on a removed row too. */
        @Nullable
        Held<T> next(long through) throws IOException;

        /** The row before this one, if it is not before the given time. It works on a removed row too. */
        @Nullable
        Held<T> previous(long from) throws IOException;

        /** Gives the row another due time and another note. A row that is due then stays. */
        void reschedule(long due, long note) throws IOException;

        /** Removes the row, without telling the handler. */
        void remove() throws IOException;
    }

    /**
     * Says what to do as times close. Both methods, and the work, run under the key. {@link JoinRuntime#time()} is the
     * due time, and {@link JoinRuntime#closedTime()} may be far beyond it.
     */
    @FunctionalInterface
    interface Handler<T> {
        /** The work for a row that is due. When it ends the row is removed, unless it has been rescheduled. */
        Work due(Held<T> row) throws Exception;

        /** The work for a time that {@link #wakeAt} was given. */
        default Work woken(long time) throws Exception {
            throw new IllegalStateException("wakeAt was called on a schedule whose handler does not override woken");
        }
    }

    /**
     * Work in short steps, between which rows may arrive and checkpoints may be taken. Its fields are not checkpointed:
     * after a restore the handler is asked again. So emit a row's result in the step that removes or reschedules the
     * row, or in the last one.
     */
    @FunctionalInterface
    interface Work {
        /** Returns whether there is more to do. */
        boolean step() throws Exception;
    }
}
