package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;
import dev.braid.engine.types.InferredTypes;
import dev.braid.ttl.Retention;
import java.io.IOException;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.jspecify.annotations.Nullable;

/** Stores the current key's history for as long as its row lives, and for a day after its delete. */
final class Histories {
    private static final long REMEMBER_DELETES_MILLIS = 86_400_000;

    /** A history outlasts its row by this much, since the table gets each change and watermark a little later. */
    private static final long SLACK_MILLIS = 60_000;

    final ValueStateDescriptor<KeyHistory> descriptor =
            new ValueStateDescriptor<>("braid.debezium.history.v1", InferredTypes.of(KeyHistory.class));

    private final ValueState<KeyHistory> state;
    private final InternalTimerService<VoidNamespace> timers;
    private final Retention rows;
    private final boolean allKeys;

    Histories(KeyedStateStore store, InternalTimerService<VoidNamespace> timers, RowLifetime lifetime) {
        this.state = store.getState(descriptor);
        this.timers = timers;
        this.rows = lifetime.retention();
        this.allKeys = lifetime.needsAllKeys();
    }

    @Nullable
    KeyHistory find() throws IOException {
        return state.value();
    }

    KeyHistory get() throws IOException {
        KeyHistory history = state.value();
        return history == null ? new KeyHistory() : history;
    }

    /** Stores it after a write at this event time. A key has one timer, which is set again only when it fires. */
    void put(KeyHistory history, long time) throws IOException {
        boolean byClock = !isKept(history) || rows.clock() == Retention.Clock.PROCESSING_TIME;
        long expires = expiry(history, byClock, time);
        if (history.timer != Times.END
                && (history.byClock != byClock || expires == Times.END || expires < history.timer)) {
            if (history.byClock) {
                timers.deleteProcessingTimeTimer(VoidNamespace.INSTANCE, history.timer);
            } else {
                timers.deleteEventTimeTimer(VoidNamespace.INSTANCE, history.timer);
            }
            history.timer = Times.END;
        }
        history.byClock = byClock;
        history.expires = expires;
        if (history.timer == Times.END) {
            setTimer(history);
        }
        state.update(history);
    }

    /** Stores it and leaves its expiry as it is. */
    void update(KeyHistory history) throws IOException {
        state.update(history);
    }

    /** A timer that is left finds no history, or one that is not due. */
    void clear() {
        state.clear();
    }

    /** True if the history has expired, and is gone. */
    boolean onTimer(long time) throws IOException {
        KeyHistory history = state.value();
        if (history == null || history.timer != time) {
            return false;
        }
        if (history.expires == Times.START) {
            history.expires = Math.min(afterTtl(timers.currentWatermark()), Times.END - 1);
        }
        if (history.expires <= time) {
            state.clear();
            return true;
        }
        setTimer(history);
        state.update(history);
        return false;
    }

    private boolean isKept(KeyHistory history) {
        return history.live && (allKeys || history.hasValues);
    }

    private long expiry(KeyHistory history, boolean byClock, long time) {
        if (byClock) {
            long now = timers.currentProcessingTime();
            return isKept(history) ? afterTtl(now) : Times.plus(now, REMEMBER_DELETES_MILLIS);
        }
        if (rows.clock() == Retention.Clock.NONE) {
            return Times.END;
        }
        long stamp = Math.max(time, timers.currentWatermark());
        long expires = stamp <= Times.LOADED ? Times.START : afterTtl(stamp);
        return history.byClock || history.expires == Times.END ? expires : Math.max(expires, history.expires);
    }

    private long afterTtl(long stamp) {
        return Times.plus(Times.plus(stamp, rows.ttl().toMillis()), SLACK_MILLIS);
    }

    private void setTimer(KeyHistory history) {
        history.timer = Math.max(history.expires, Times.LOADED + 1);
        if (history.timer == Times.END) {
            return;
        }
        if (history.byClock) {
            timers.registerProcessingTimeTimer(VoidNamespace.INSTANCE, history.timer);
        } else {
            timers.registerEventTimeTimer(VoidNamespace.INSTANCE, history.timer);
        }
    }
}
