package dev.braid.join;

import dev.braid.ttl.Retention;
import org.jspecify.annotations.Nullable;

/**
 * One input of a {@link KeyedJoinFunction}. Braid alone implements it. All calls but {@link #closedTime()} and {@link
 * #setAside} belong in {@code open}, and a table's input takes only the first of those.
 */
public interface JoinInput<T> {
    /**
     * Declares the input's one buffer. It holds each row until the time of its last possible partner has closed.
     *
     * @param bounds where the partners of this input's rows lie
     */
    RowBuffer<T> buffer(JoinBounds bounds) throws Exception;

    /**
     * As {@link #buffer(JoinBounds)}, and tells the listener of each row that expires without having been marked. That
     * is the unmatched row of an outer join.
     */
    RowBuffer<T> buffer(JoinBounds bounds, RowBuffer.ExpiryListener<T> onUnmarkedExpiry) throws Exception;

    /** Declares the input's one buffer, which holds each row for as long as the retention says. */
    RowBuffer<T> buffer(Retention retention) throws Exception;

    /**
     * Declares a schedule of this input's rows, each of which is held until a time of its own has closed. An input may
     * have any number, beside its buffer.
     *
     * @param name of its state and of its group of metrics. A buffer's name is "left" or "right"
     * @param handler does the work for due rows. With null they are just freed, after all other due work
     */
    default RowSchedule<T> schedule(String name, RowSchedule.@Nullable Handler<T> handler) throws Exception {
        throw new UnsupportedOperationException("Only a stream's rows can be scheduled, and this input is a table");
    }

    /**
     * Whether this run, or one that it was restored from, has declared a schedule of this name. A schedule that is no
     * longer declared keeps its rows, so declare it without a handler to have them freed.
     */
    default boolean hasSchedule(String name) {
        return false;
    }

    /** Declares a history of rows of this input's type, which the function fills with {@link VersionedRows#put}. */
    VersionedRows<T> versions() throws Exception;

    /**
     * Holds each of this input's rows back, in state, until the other input's time has closed through its own. The
     * function then has seen all that the other input says of that time, whichever input runs ahead.
     */
    void holdUntilClosed(JoinInput<?> other) throws Exception;

    /**
     * Holds this input's rows back, in state and in their order, until the table has loaded. From then on the output
     * follows this input's watermark alone. A table has loaded at its end if all its sources are bounded, and otherwise
     * at its first watermark.
     */
    void holdUntilLoaded(JoinInput<? extends TableChange<?>> table) throws Exception;

    /** As {@link #holdUntilLoaded(JoinInput)}, for a table that has loaded once its watermark has reached this. */
    void holdUntilLoaded(JoinInput<? extends TableChange<?>> table, long watermark) throws Exception;

    /** Lets late rows through to the function. They are still counted, and {@link JoinRuntime#isLate()} tells them. */
    void acceptLate();

    /** Lets rows without a timestamp through to the function. Otherwise one stops the job. */
    void acceptUntimed();

    /**
     * The time through which this input is to bring no more rows. It is ahead of {@link JoinRuntime#closedTime()} while
     * the other input trails.
     */
    long closedTime();

    /**
     * Sends a row that the function cannot use the way of this input's late rows: to the late output, or else the job
     * stops.
     *
     * @param fault goes on from "a left row at 09:00", such as "has no price"
     * @param advice a sentence on how to have fewer such rows
     */
    void setAside(T row, String fault, String advice);
}
