package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.join.internal.JoinSide;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.Expiry;
import org.apache.flink.streaming.api.TimeDomain;

/**
 * A buffer whose rows lie in order of their stamp, the time of their last write or access. Whether a row is alive is
 * decided from its stamp at each scan, never from whether clean-up has run.
 */
final class RetainedBuffer<T> extends HostedBuffer<T> {
    private final Expiry expiry;

    RetainedBuffer(HostedRuntime<?, ?, ?> runtime, JoinSide<T> side, String name, Retention retention)
            throws Exception {
        super(runtime, side, name, KINDS.get(1));
        expiry = new Expiry(context, retention);
        String cannot = "Cannot restore the " + side.label() + " rows of \"" + context.uid()
                + "\" under the retention \"" + retention + "\": ";
        if (expiry.restamps(expiry.takeOver(name))) {
            if (runtime.pending.bookmark.isSetInAnyGroup()) {
                throw new JobStoppedException(cannot + "the snapshot was taken while a row was being paired with very"
                        + " many. Run on with the old retention until rowsWaiting is zero, and take another savepoint");
            }
            rows.retime(expiry::stamp);
        }
        if (expiry.byEventTime()) {
            if (rows.earliest() == Times.START) {
                throw new JobStoppedException(cannot + "some were stored without a timestamp, and would expire at"
                        + " once. Use a processing-time TTL until they are gone, or give the operator a new uid to"
                        + " start it empty");
            }
            context.growth().watch(rows.state()::rowsHeld);
        }
    }

    @Override
    long orderOf(long time) {
        if (time == Times.START && expiry.byEventTime()) {
            throw runtime.refusal("a row without a timestamp is added to a buffer that expires by event time");
        }
        return expiry.stamp(time);
    }

    @Override
    long orderOfTouched(long time) {
        return expiry.refreshesOnAccess() ? expiry.stamp(time) : Times.START;
    }

    /** A stamp of event time is never before its row's time. Expiries and clock timers act at the first open time. */
    @Override
    long firstOrder(Call call, long from) {
        boolean atClosedTime = call.expiry || call.domain == TimeDomain.PROCESSING_TIME;
        long oldest = expiry.oldestAlive(atClosedTime ? Times.plus(call.closed, 1) : call.time);
        return expiry.byClock() ? oldest : Math.max(from, oldest);
    }

    @Override
    long lastOrder(long through) {
        return Times.END;
    }

    @Override
    long deadThrough(long closed) {
        return expiry.deadThrough(closed);
    }

    @Override
    long cleanThrough(long closed, boolean endSettles) {
        return endSettles && closed == Times.END ? Times.END : expiry.cleanThrough(closed);
    }

    @Override
    void awaitExpiry(long order) {
        expiry.wakeFor(order);
    }
}
