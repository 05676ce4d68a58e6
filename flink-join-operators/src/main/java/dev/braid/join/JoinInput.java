package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.ttl.Retention;
import org.jspecify.annotations.Nullable;

/**
 * One input of a {@link KeyedJoinFunction}, on which the function declares how that input's rows are stored and when
 * they reach it. Get it from {@link JoinRuntime#left()} or {@link JoinRuntime#right()}. Braid alone implements it.
 *
 * <p>All calls but {@link #closedTime()} and {@link #setAside} belong in {@code open}. A table's input takes only
 * {@link #closedTime()}, since its rows are stored through {@link JoinRuntime}.
 *
 * @param <T> the input's rows
 */
public interface JoinInput<T> {
    /**
     * Declares the input's one buffer, which holds each row until no partner of it can come.
     *
     * @param bounds where the partners of this input's rows lie
     * @return the buffer
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if the input has a buffer already or is a table, if it is called outside
     *     {@code open}, or if the restored buffer was declared with a retention
     */
    RowBuffer<T> buffer(JoinBounds bounds) throws Exception;

    /**
     * Declares the input's one buffer, which holds each row until no partner of it can come, and then tells a listener
     * if the row was never marked. That is how an outer join finds its unmatched rows.
     *
     * @param bounds where the partners of this input's rows lie
     * @param onUnmarkedExpiry is called for each row that expires unmarked
     * @return the buffer
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if the input has a buffer already or is a table, if it is called outside
     *     {@code open}, or if the restored buffer was declared with a retention
     */
    RowBuffer<T> buffer(JoinBounds bounds, RowBuffer.ExpiryListener<T> onUnmarkedExpiry) throws Exception;

    /**
     * Declares the input's one buffer, which holds each row for as long as a retention says.
     *
     * @param retention a TTL in event time or by the clock, or for ever
     * @return the buffer
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if the input has a buffer already or is a table, if it is called outside
     *     {@code open}, or if the restored buffer was declared with bounds
     */
    RowBuffer<T> buffer(Retention retention) throws Exception;

    /**
     * Declares a schedule of this input's rows, each of which is held until a due time of its own has closed. An input
     * may have any number of schedules, beside its buffer.
     *
     * @param name the name of its state and of its group of metrics. A buffer's name is "left" or "right"
     * @param handler does the work for due rows. With null they are just freed, after all other due work
     * @return the schedule
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if it is called outside {@code open}
     * @throws UnsupportedOperationException if this input is a table
     */
    default RowSchedule<T> schedule(String name, RowSchedule.@Nullable Handler<T> handler) throws Exception {
        throw new UnsupportedOperationException("Only a stream's rows can be scheduled, and this input is a table");
    }

    /**
     * Says whether this run, or one that it was restored from, has declared a schedule of this name. A schedule that is
     * no longer declared keeps its rows, so declare it without a handler to have them freed.
     *
     * @param name the schedule's name
     * @return true if it has been declared
     * @throws JobStoppedException if it is called on a stream's input outside {@code open}
     */
    default boolean hasSchedule(String name) {
        return false;
    }

    /**
     * Declares a history of rows of this input's type, which the function fills with {@link VersionedRows#put} and
     * reads as of any time.
     *
     * @return the history
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if it is called outside {@code open}, or on a table's input
     */
    VersionedRows<T> versions() throws Exception;

    /**
     * Holds each of this input's rows back, in state, until the other input can bring no more rows at or before that
     * row's time. The function has then seen all that the other input says of that time, whichever input runs ahead. By
     * default rows reach the function as they arrive.
     *
     * @param other the function's other input
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if it is called outside {@code open} or on a table's input, if an input is held back
     *     already, or if the argument is not the other input
     */
    void holdUntilClosed(JoinInput<?> other) throws Exception;

    /**
     * Holds this input's rows back, in state and in their order, until the table has loaded. From then on the output
     * follows this input's watermark alone. A table has loaded at its end if all its sources are bounded, and otherwise
     * at its first watermark.
     *
     * @param table the function's other input
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if it is called outside {@code open} or on a table's input, if an input is held back
     *     already, or if the argument is not the table of {@link CoProcessTableJoin#ofLatest}
     */
    void holdUntilLoaded(JoinInput<? extends TableChange<?>> table) throws Exception;

    /**
     * Holds this input's rows back, in state and in their order, until the table's watermark has reached a time. From
     * then on the output follows this input's watermark alone.
     *
     * @param table the function's other input
     * @param watermark the time at which the table counts as loaded, in epoch milliseconds
     * @throws Exception if the state cannot be opened or restored
     * @throws JobStoppedException if it is called outside {@code open} or on a table's input, if an input is held back
     *     already, or if the argument is not the table of {@link CoProcessTableJoin#ofLatest}
     */
    void holdUntilLoaded(JoinInput<? extends TableChange<?>> table, long watermark) throws Exception;

    /**
     * Lets this input's late rows through to the function. They are still counted, and {@link JoinRuntime#isLate()}
     * tells them from the others. By default a late row goes to the late output, or stops the job if nothing reads
     * that.
     *
     * @throws JobStoppedException if it is called outside {@code open}, or on a table's input
     */
    void acceptLate();

    /**
     * Lets this input's rows through to the function even if they have no timestamp. By default such a row stops the
     * job.
     *
     * @throws JobStoppedException if it is called outside {@code open}, or on a table's input
     */
    void acceptUntimed();

    /**
     * Returns the time through which this input is to bring no more rows. It is ahead of
     * {@link JoinRuntime#closedTime()} while the other input trails.
     *
     * @return epoch milliseconds, or {@link Times#START} until some time has closed
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    long closedTime();

    /**
     * Treats a row that the function cannot use like a late row of this input. It goes to the late output if the job
     * reads that, is only counted under {@code dropLate()}, and otherwise stops the job.
     *
     * @param row the row that is being processed
     * @param fault what is wrong, as it goes on from "a left row at 09:00", such as "has no price"
     * @param advice a sentence on how to have fewer such rows
     * @throws JobStoppedException if the job neither reads nor drops late rows, or this input is a table
     */
    void setAside(T row, String fault, String advice);
}
