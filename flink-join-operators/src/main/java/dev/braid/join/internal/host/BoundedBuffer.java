package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.JoinBounds;
import dev.braid.join.internal.JoinSide;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A buffer whose rows lie in order of their time, and expire once their last partner's time has closed. */
final class BoundedBuffer<T> extends HostedBuffer<T> {
    private final JoinBounds bounds;
    private final @Nullable ExpiryListener<T> listener;

    /** Rows through this time are seen no more, even if clean-up has yet to come and a restore widens the bounds. */
    private final KeyGroupCounter retired;

    private long retiredInAllGroups = Times.START;
    private long expiredThrough = Times.START;

    BoundedBuffer(
            HostedRuntime<?, ?, ?> runtime,
            JoinSide<T> side,
            String name,
            JoinBounds bounds,
            @Nullable ExpiryListener<T> listener)
            throws Exception {
        super(runtime, side, name, KINDS.get(0));
        this.bounds = Objects.requireNonNull(bounds, "bounds");
        this.listener = listener;
        retired = context.time().stored(name + ".retired");
        context.growth().watch(rows.state()::rowsHeld);
    }

    @Override
    long orderOf(long time) {
        if (time == Times.START) {
            throw runtime.refusal("a row without a timestamp is added to a buffer with bounds; use buffer(retention)");
        }
        return time;
    }

    @Override
    long orderOfTouched(long time) {
        return Times.START;
    }

    @Override
    long firstOrder(Call call, long from) {
        if (call.expiry && hasListener()) {
            throw runtime.refusal(
                    "an expiry listener scans a buffer that has a listener too, whose rows may have expired"
                            + " first. Decide in a timer, which fires before any row of its time expires");
        }
        // One watermark may retire many times at once, and each listener sees the rows of its own.
        long gone = call.expiry ? bounds.settledThrough(call.closed) : retired.get(call.group);
        return Math.max(from, Times.plus(gone, 1));
    }

    @Override
    long lastOrder(long through) {
        return through;
    }

    @Override
    long deadThrough(long closed) {
        return bounds.settledThrough(closed);
    }

    @Override
    long cleanThrough(long closed, boolean endSettles) {
        expiredThrough = bounds.settledThrough(closed);
        return hasListener() ? expiredThrough : Times.floor(expiredThrough, bounds.cleanUpInterval());
    }

    /** A listener must hear of a row that is settled as it is added, though no further watermark may come. */
    @Override
    void awaitExpiry(long order) {
        if (hasListener() && order <= expiredThrough && order != Times.END) {
            context.advanceSoon();
        }
    }

    @Override
    boolean hasListener() {
        return listener != null;
    }

    @Override
    void tellListener(Key key, Cursor<T> row) throws Exception {
        ExpiryListener<T> told = listener;
        if (told != null && row.flags() != MARKED) {
            long time = row.order();
            Call call = runtime.call(
                    key, context.storage().groups().of(key), time, bounds.deadline(time) - 1, bounds.deadline(time));
            call.expiry = true;
            if (row.flags() == FLAGGED) {
                runtime.hosted.run(call, () -> told.expiredFlagged(row.row(), time));
            } else {
                runtime.hosted.run(call, () -> told.expired(row.row(), time));
            }
        }
    }

    /** A buffer with a listener needs none of this: the watermark waits for each row that it holds. */
    @Override
    void retire(long closed) {
        long settled = bounds.settledThrough(closed);
        long through = context.time().isFollowing() ? settled : Math.min(closed, settled);
        if (!hasListener() && through > retiredInAllGroups) {
            retiredInAllGroups = through;
            retired.raise(through);
        }
    }

    @Override
    long toldThrough() {
        long oldest = rows.earliest();
        return hasListener() && oldest != Times.END ? bounds.deadline(oldest) - 1 : Times.END;
    }
}
