package dev.braid.ttl.spi;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.ttl.Retention;
import java.util.List;

/**
 * A {@link Retention} at work in one subtask. Rows carry a stamp, the time of their last write or access, and never a
 * deadline, so a changed TTL applies to stored rows at once.
 */
public final class Expiry {
    private static final long LONGEST_SLICE = 600_000;
    private static final long PROMPT_SLICE = 100;

    /** A clock is stored as its place in this list. */
    private static final List<Retention.Clock> STORED_CLOCKS =
            List.of(Retention.Clock.NONE, Retention.Clock.EVENT_TIME, Retention.Clock.PROCESSING_TIME);

    private final OperatorContext<?> context;
    private final Retention.Clock clock;
    private final long ttl;
    private final boolean refreshesOnAccess;

    public Expiry(OperatorContext<?> context, Retention retention) {
        this.context = context;
        this.clock = retention.clock();
        this.ttl = retention.ttl().toMillis();
        this.refreshesOnAccess = retention.refreshesOnAccess();
    }

    /** Clean-up that nobody waits for comes once a slice, so that it visits a key once for many rows. */
    public static long sliceOf(long span) {
        return Math.max(1, Math.min(span / 16, LONGEST_SLICE));
    }

    /** The slice of a side whose partners lie within these bounds. Its rows may live far less than the other's. */
    public static long sliceOf(long lower, long upper) {
        return sliceOf(Math.min(Times.minus(upper, lower), upper));
    }

    public boolean byEventTime() {
        return clock == Retention.Clock.EVENT_TIME;
    }

    public boolean byClock() {
        return clock == Retention.Clock.PROCESSING_TIME;
    }

    public boolean refreshesOnAccess() {
        return refreshesOnAccess;
    }

    public long ttl() {
        return ttl;
    }

    /** The stamp of a write or an access by a row of this time. */
    public long stamp(long rowTime) {
        return byClock() ? context.clock() : rowTime;
    }

    /** The event time that a stamp stands for, if any. */
    public long timeOf(long stamp) {
        return byClock() ? Times.START : stamp;
    }

    /** The least stamp that is still alive for a row of this time. */
    public long oldestAlive(long rowTime) {
        return switch (clock) {
            case NONE -> Times.START;
            case EVENT_TIME -> Times.minus(rowTime, ttl);
            case PROCESSING_TIME -> Times.minus(context.clock(), ttl - 1);
        };
    }

    /** The greatest stamp that no row to come can find alive, when event time is closed through the given time. */
    public long deadThrough(long closed) {
        return switch (clock) {
            case NONE -> Times.START;
            case EVENT_TIME -> closed == Times.END ? Times.END : Times.minus(closed, ttl);
            case PROCESSING_TIME -> Times.minus(context.clock(), ttl);
        };
    }

    /** {@link #deadThrough}, a slice at a time. */
    public long cleanThrough(long closed) {
        return Times.floor(deadThrough(closed), sliceOf(ttl));
    }

    /** No watermark announces that the clock has moved, so this asks to be woken when a stamp is due. */
    public void wakeFor(long earliestStamp) {
        wakeFor(earliestStamp, sliceOf(ttl));
    }

    /** As {@link #wakeFor}, for rows whose expiry is a result, and so does not wait for the end of a slice. */
    public void wakePromptlyFor(long earliestStamp) {
        wakeFor(earliestStamp, Math.min(sliceOf(ttl), PROMPT_SLICE));
    }

    private void wakeFor(long earliestStamp, long slice) {
        if (byClock() && earliestStamp != Times.END) {
            context.advanceAt(Times.plus(Times.floor(Times.plus(earliestStamp, slice - 1), slice), ttl));
        }
    }

    /** Whether a row with this stamp is dead to a row of this time, whether or not clean-up has come. */
    public boolean hasOutlived(long stamp, long rowTime) {
        return stamp != Times.START && stamp < oldestAlive(rowTime);
    }

    /** Records the clock of the named state's stamps from now on, and returns the one that they had. */
    public Retention.Clock takeOver(String state) {
        KeyGroupCounter stored = context.storage().counters().counter(state + ".clock", -1);
        long before = stored.max();
        stored.fill(STORED_CLOCKS.indexOf(clock));
        return before == -1 ? clock : STORED_CLOCKS.get((int) before);
    }

    /** Whether stamps of that clock mean something else. Rows that are kept for ever have event times for stamps. */
    public boolean restamps(Retention.Clock before) {
        return (before == Retention.Clock.PROCESSING_TIME) != byClock();
    }

    public Retention.Clock clock() {
        return clock;
    }
}
