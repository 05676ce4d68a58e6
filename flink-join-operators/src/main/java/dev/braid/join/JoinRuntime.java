package dev.braid.join;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link KeyedJoinFunction} gets from its operator: its two inputs, the current times, and the way to emit
 * results. The function is given it in {@code open}, and reaches it later as {@code join()}. Braid alone implements it.
 *
 * <p>A <em>call</em> is one run of the function's code: for a row, for a timer, or for a row that expires. Each call
 * has a key, and buffers and versions show the rows of that key.
 *
 * @param <L> the left rows
 * @param <R> the right rows
 * @param <O> the results
 */
public interface JoinRuntime<L, R, O> extends JoinOutput<O> {
    /** {@return the input whose rows go to {@code processElement1}} */
    JoinInput<L> left();

    /** {@return the input whose rows go to {@code processElement2}} */
    JoinInput<R> right();

    /**
     * Returns the time of the row or the timer that is being processed.
     *
     * @return epoch milliseconds, or {@link Times#START} for a row that has no timestamp
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    long time();

    /**
     * Returns the time through which neither input is to bring more rows, as it stood when the current row came.
     *
     * @return epoch milliseconds, or {@link Times#START} until some time has closed
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    long closedTime();

    /**
     * Says whether the current row came when the watermarks had already passed its time. Only
     * {@link JoinInput#acceptLate()} lets such a row through.
     *
     * @return true for a late row
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    boolean isLate();

    /**
     * Returns the timestamp that the collector and {@link #emit(Object)} give to results now. That is the time of the
     * current row or timer, or the {@link JoinBounds#deadline deadline} of a row that expires. If a watermark has
     * already covered that time, it is the first time that is still open.
     *
     * @return epoch milliseconds, or {@link Times#START} if results get no timestamp
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    long resultTime();

    /**
     * Emits a result stamped with {@link #resultTime()}, as the collector does. It also works where there is no
     * collector, as in an expiry listener.
     *
     * @param result the result
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    void emit(O result);

    /**
     * Says whether the function is being called again for a row whose {@link RowBuffer#scanOrPause} paused.
     *
     * @return true if the current row has been here before
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    boolean isResumed();

    /**
     * Returns the figure that {@link #setNote} was last given for the current row. It survives a paused scan and a
     * restore.
     *
     * @return the figure, or zero if none has been set
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    long note();

    /**
     * Remembers a figure for the row that is being processed, such as whether it has found a partner. Unlike a field,
     * it survives a paused scan and a restore. It is forgotten once the row has been processed.
     *
     * @param note any figure
     * @throws IllegalStateException if no row or timer has been processed yet, as in {@code open}
     */
    void setNote(long note);

    /**
     * Declares the history of the table in a {@link CoProcessTableJoin#ofHistory}, so that the function can ask for a
     * key's row as of an event time. Call it in {@code open}.
     *
     * @param table the function's right input
     * @param maxAge a version that is older than this at the time asked for is {@link Miss#TOO_OLD}; null for no limit
     * @param rememberDeletes for how much event time a deleted key is reported as {@link Miss#DELETED}, and not as
     *     {@link Miss#NO_VERSION_YET}
     * @param <V> the table's rows
     * @return the history, to which the function applies each change
     * @throws Exception if the state cannot be opened or restored
     * @throws IllegalArgumentException if {@code maxAge} is negative, or {@code rememberDeletes} is not positive
     * @throws JobStoppedException if it is called outside {@code open}, or the join was not built with
     *     {@code ofHistory}
     */
    <V> VersionedRows<V> versionsOf(
            JoinInput<TableChange<V>> table, @Nullable Duration maxAge, Duration rememberDeletes) throws Exception;

    /**
     * Declares the current rows of the table in a {@link CoProcessTableJoin#ofLatest}, so that the function can ask for
     * the row that a key has now. Call it in {@code open}.
     *
     * @param table the function's right input
     * @param rememberDeletes for how long by the clock a deleted key is reported as {@link Miss#DELETED}, and not as
     *     {@link Miss#NO_VERSION_YET}
     * @param <V> the table's rows
     * @return the rows, to which the function applies each change
     * @throws Exception if the state cannot be opened or restored
     * @throws IllegalArgumentException if {@code rememberDeletes} is not positive
     * @throws JobStoppedException if it is called outside {@code open}, or the join was not built with {@code ofLatest}
     */
    <V> LatestRows<V> latestRowsOf(JoinInput<TableChange<V>> table, Duration rememberDeletes) throws Exception;

    /**
     * Declares the versions of the table in a {@link CoProcessTableJoin}, so that the function can ask for the row that
     * is valid at a business time, such as a booking date. Call it in {@code open}.
     *
     * @param table the function's right input
     * @param validFrom gives the business time from which a row is valid
     * @param lookBack a version is freed once it holds at no business time within this span before the watermark
     * @param maxAge a version that has been valid for longer than this is {@link Miss#TOO_OLD}; null for no limit
     * @param rememberDeletes for how much event time a deleted key is reported as {@link Miss#DELETED}
     * @param <V> the table's rows
     * @return the versions, to which the function applies each change
     * @throws Exception if the state cannot be opened or restored
     * @throws IllegalArgumentException if {@code lookBack} or {@code maxAge} is negative, or {@code rememberDeletes} is
     *     not positive
     * @throws JobStoppedException if it is called outside {@code open}, if the input is not a table, if the table's
     *     rows expire by the clock or by access, or if a restore has lengthened the look back
     */
    <V> ValidVersions<V> validVersionsOf(
            JoinInput<TableChange<V>> table,
            KeySelector<V, Instant> validFrom,
            Duration lookBack,
            @Nullable Duration maxAge,
            Duration rememberDeletes)
            throws Exception;
}
