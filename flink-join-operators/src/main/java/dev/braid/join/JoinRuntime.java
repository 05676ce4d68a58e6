package dev.braid.join;

import dev.braid.common.Times;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * What the operator gives a {@link KeyedJoinFunction}. Braid alone implements it.
 *
 * <p>A <em>call</em> is one run of the function's code: for a row, for a timer, or for a row that expires. Each has a
 * key, and buffers and versions show the rows of that key.
 */
public interface JoinRuntime<L, R, O> extends JoinOutput<O> {
    /** The input of {@code processElement1}. */
    JoinInput<L> left();

    /** The input of {@code processElement2}. */
    JoinInput<R> right();

    /** The time of the call's row or timer, or {@link Times#START} for a row that has none. */
    long time();

    /**
     * The time through which neither input is to bring more rows, as it stood when the call's row came. It is {@link
     * Times#START} until some time has closed.
     */
    long closedTime();

    /** Whether the call's row came when its time had closed. Only {@link JoinInput#acceptLate()} lets one through. */
    boolean isLate();

    /**
     * The timestamp that the collector gives this call's results: its time, the last time at which an expiring row
     * could have had a partner or, if a watermark has covered that, the first time that is open.
     */
    long resultTime();

    /** Emits a result at {@link #resultTime()}, as the collector does. */
    void emit(O result);

    /** Whether the call's row has been here before, and {@link RowBuffer#scanOrPause} paused. */
    boolean isResumed();

    /** What {@link #setNote} was last given for the call's row, or zero. It survives a pause and a restore. */
    long note();

    /** Remembers a figure for the call's row, such as whether it has found a partner, in case its scan pauses. */
    void setNote(long note);

    /**
     * Declares the history of the table of {@link CoProcessTableJoin#ofHistory}. Call it in {@code open}.
     *
     * @param maxAge a version that is older than this for a time is {@link Miss#TOO_OLD}; null for no limit
     * @param rememberDeletes for how much event time a deleted key is {@link Miss#DELETED}, and not {@link
     *     Miss#NO_VERSION_YET}
     */
    <V> VersionedRows<V> versionsOf(
            JoinInput<TableChange<V>> table, @Nullable Duration maxAge, Duration rememberDeletes) throws Exception;

    /**
     * Declares the current rows of the table of {@link CoProcessTableJoin#ofLatest}. Call it in {@code open}.
     *
     * @param rememberDeletes for how long by the clock a deleted key is {@link Miss#DELETED}, and not {@link
     *     Miss#NO_VERSION_YET}
     */
    <V> LatestRows<V> latestRowsOf(JoinInput<TableChange<V>> table, Duration rememberDeletes) throws Exception;

    /**
     * Declares the versions of a {@link CoProcessTableJoin}'s table by business time. Call it in {@code open}.
     *
     * @param validFrom the business time from which a row is valid
     * @param lookBack a version is freed once it holds at no business time within this span before the watermark
     * @param maxAge a version that has been valid for longer than this is {@link Miss#TOO_OLD}; null for no limit
     * @param rememberDeletes for how much event time a deleted key is {@link Miss#DELETED}
     */
    <V> ValidVersions<V> validVersionsOf(
            JoinInput<TableChange<V>> table,
            KeySelector<V, Instant> validFrom,
            Duration lookBack,
            @Nullable Duration maxAge,
            Duration rememberDeletes)
            throws Exception;
}
