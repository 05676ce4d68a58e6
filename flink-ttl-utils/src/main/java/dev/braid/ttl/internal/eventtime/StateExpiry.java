package dev.braid.ttl.internal.eventtime;

import dev.braid.common.Times;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.ExpiryHost;
import java.io.IOException;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;

/**
 * The rules of one state: what a call sees, when an entry is due for deletion, and the timer that deletes it.
 *
 * <p>A key with entries has one timer, at or before the first of them is due. A refresh leaves the timer alone: it
 * fires early, and is set again. Reads never delete, for a row with an earlier time may still need the entry.
 *
 * @param <E> what the callback is given
 */
final class StateExpiry<E> {
    /** Fires with the next watermark, whatever it is. */
    private static final long NEXT_WATERMARK = Times.START + 1;

    /** Runs the user's callback. */
    interface Listener<E> {
        void expired(E entry, long refreshedAt, long due) throws Exception;
    }

    private final String name;
    private final Retention retention;
    private final long ttl;
    private final long slice;
    private final CallClock clock;
    private final ExpiryHost.Timers timers;
    private final LongSupplier firingWatermark;
    private final ValueState<Long> timerTime;
    private final @Nullable Listener<E> listener;
    private final Counter deleted;

    /** Entries come due on multiples of {@code slice}, which bounds how often a key is swept. */
    StateExpiry(
            String name,
            Retention retention,
            long slice,
            CallClock clock,
            ExpiryHost.Timers timers,
            LongSupplier firingWatermark,
            ValueState<Long> timerTime,
            Counter deleted,
            @Nullable Listener<E> listener) {
        this.name = name;
        this.retention = retention;
        this.ttl = retention.ttl().toMillis();
        this.slice = slice;
        this.clock = clock;
        this.timers = timers;
        this.firingWatermark = firingWatermark;
        this.timerTime = timerTime;
        this.deleted = deleted;
        this.listener = listener;
    }

    long ttl() {
        return ttl;
    }

    boolean expires() {
        return retention.clock() != Retention.Clock.NONE;
    }

    boolean callsBack() {
        return listener != null && expires();
    }

    long now() {
        return clock.now(name);
    }

    boolean isAlive(Stamped<?> entry, long now) {
        return !expires() || hasNoTime(entry.time()) || now <= Times.plus(entry.time(), ttl);
    }

    /** Whether reading this live entry moves its time on. */
    boolean isRefreshedByRead(Stamped<?> entry, long now) {
        return retention.refreshesOnAccess() && entry.time() < now;
    }

    /** What to store in place of {@code old}. */
    <T> Stamped<T> written(T value, @Nullable Stamped<T> old, long now) throws IOException {
        if (old == null) {
            added(now);
            return new Stamped<>(value, now);
        }
        return new Stamped<>(value, Math.max(old.time(), now));
    }

    void added(long time) throws IOException {
        if (expires()) {
            sweepBy(due(time));
        }
    }

    /** The user is replacing or removing an entry. If it had expired, it gets the callback its timer would give. */
    void displaced(Stamped<?> old, E entry, long now) {
        Listener<E> callback = listener;
        if (callback != null && !isAlive(old, now)) {
            clock.afterCall(() -> callback.expired(entry, old.time(), due(old.time())));
        }
    }

    void sweepAtNextWatermark() throws IOException {
        sweepBy(NEXT_WATERMARK);
        // The recorded timer may be gone, if it fired in a run that did not declare this state.
        timers.register(NEXT_WATERMARK);
    }

    /** Starts the sweep for the timer that has just fired. */
    Sweep sweep() {
        timerTime.clear();
        return new Sweep(firingWatermark.getAsLong());
    }

    private void sweepBy(long time) throws IOException {
        Long current = timerTime.value();
        if (current != null) {
            if (current <= time) {
                return;
            }
            timers.delete(current);
        }
        timers.register(time);
        timerTime.update(time);
    }

    /** After the last time that sees the entry, since a row stamped exactly at the watermark is still on time. */
    private long due(long time) {
        return hasNoTime(time) ? NEXT_WATERMARK : Times.plus(Times.floor(Times.plus(time, ttl), slice), slice);
    }

    /** Written by a processing-time timer before the first watermark. Its life starts with that watermark. */
    private static boolean hasNoTime(long time) {
        return time == Times.START;
    }

    /** One pass over a key's entries. */
    final class Sweep {
        private final long watermark;
        private boolean keptAny;
        private long oldestKept = Times.END;

        private Sweep(long watermark) {
            this.watermark = watermark;
        }

        /** What to keep in the entry's place: the same object if it is unchanged, and null if it is due. */
        <T> @Nullable Stamped<T> visit(Stamped<T> stored, E entry) throws Exception {
            Stamped<T> timed = hasNoTime(stored.time()) ? stored.at(watermark) : stored;
            long due = due(timed.time());
            if (due > watermark) {
                keptAny = true;
                oldestKept = Math.min(oldestKept, timed.time());
                return timed;
            }
            deleted.inc();
            if (listener != null) {
                listener.expired(entry, timed.time(), due);
            }
            return null;
        }

        boolean keptAny() {
            return keptAny;
        }

        void finish() throws IOException {
            if (keptAny) {
                added(oldestKept);
            }
        }
    }
}
