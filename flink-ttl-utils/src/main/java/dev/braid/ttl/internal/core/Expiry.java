package dev.braid.ttl.internal.core;

import dev.braid.ttl.Retention;
import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.pages.Column;

/**
 * A {@link Retention} at work in one subtask. Rows carry a stamp, the time of their last write or access, and never a
 * deadline, so a changed TTL applies to stored rows at once.
 */
public final class Expiry {
    private static final long LONGEST_SLICE = 600_000;

    private final Core<?> core;
    private final Retention.Clock clock;
    private final long ttl;
    private final boolean refreshesOnAccess;

    public Expiry(Core<?> core, Retention retention) {
        this.core = core;
        this.clock = retention.clock();
        this.ttl = retention.ttl().toMillis();
        this.refreshesOnAccess = retention.refreshesOnAccess();
    }

    /** Clean-up that nobody waits for comes once a slice, so that it visits a key once for many rows. */
    public static long sliceOf(long span) {
        return Math.max(1, Math.min(span / 16, LONGEST_SLICE));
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
        return byClock() ? core.clock() : rowTime;
    }

    /** The least stamp that is still alive for a row of this time. */
    public long oldestAlive(long rowTime) {
        return switch (clock) {
            case NONE -> Times.START;
            case EVENT_TIME -> Times.minus(rowTime, ttl);
            case PROCESSING_TIME -> Times.minus(core.clock(), ttl - 1);
        };
    }

    /** The greatest stamp that no row to come can find alive, when event time is closed through the given time. */
    public long deadThrough(long closed) {
        return switch (clock) {
            case NONE -> Times.START;
            case EVENT_TIME -> closed == Times.END ? Times.END : Times.minus(closed, ttl);
            case PROCESSING_TIME -> Times.minus(core.clock(), ttl);
        };
    }

    /** {@link #deadThrough}, a slice at a time. */
    public long cleanThrough(long closed) {
        return Times.floor(deadThrough(closed), sliceOf(ttl));
    }

    /** No watermark announces that the clock has moved, so this asks to be woken when a stamp is due. */
    public void wakeFor(long earliestStamp) {
        if (byClock() && earliestStamp != Times.END) {
            long slice = sliceOf(ttl);
            core.advanceAt(Times.plus(Times.floor(Times.plus(earliestStamp, slice - 1), slice), ttl));
        }
    }

    /**
     * Records which kind of stamp the named state has from now on.
     *
     * @return whether it held another kind, so that its rows need new stamps
     */
    public boolean changesStamps(String state, boolean foreverHasEventStamps) {
        long kind = byClock() ? 2 : byEventTime() || foreverHasEventStamps ? 1 : 0;
        Column stored = core.storage().ledger().column(state + ".stamps", -1);
        boolean changed = stored.max() != -1 && (stored.min() != kind || stored.max() != kind);
        stored.fill(kind);
        return changed;
    }
}
