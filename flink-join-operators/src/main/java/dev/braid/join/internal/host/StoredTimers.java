package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.TimerQueue;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Storage;
import java.io.IOException;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** A {@link TimerQueue} that gets its state with its first timer, so a function that sets none pays nothing. */
final class StoredTimers {
    private final Storage storage;
    private final String name;
    private final KeyGroupCounter used;
    private @Nullable TimerQueue queue;

    /** The name is stored. */
    StoredTimers(Storage storage, String name) throws Exception {
        this.storage = storage;
        this.name = name;
        this.used = storage.counters().counter(name + ".used", 0);
        if (used.max() != 0) {
            open();
        }
    }

    void add(Key key, long time) {
        try {
            (queue == null ? open() : queue).add(key, time);
        } catch (Exception e) {
            throw new FlinkRuntimeException("Cannot set a timer", e);
        }
    }

    void remove(Key key, long time) {
        try {
            if (queue != null) {
                queue.remove(key, time);
            }
        } catch (IOException e) {
            throw new FlinkRuntimeException("Cannot delete a timer", e);
        }
    }

    long earliest() {
        return queue == null ? Times.END : queue.earliest();
    }

    /** Returns whether any was due. */
    boolean fire(long through, TimerQueue.Handler handler) throws Exception {
        return queue != null && queue.fire(through, handler);
    }

    private TimerQueue open() throws Exception {
        used.fill(1);
        queue = new TimerQueue(storage, name);
        return queue;
    }
}
