package dev.braid.ttl.internal.eventtime;

import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.jspecify.annotations.Nullable;

final class ExpiringValue<T> extends ExpiringState<T> implements ValueState<T> {
    private final ValueState<Stamped<T>> stored;

    ExpiringValue(ValueState<Stamped<T>> stored, StateExpiry<T> expiry) {
        super(expiry);
        this.stored = stored;
    }

    @Override
    public @Nullable T value() throws IOException {
        long now = expiry.now();
        Stamped<T> entry = stored.value();
        if (entry == null || !expiry.isAlive(entry, now)) {
            return null;
        }
        if (expiry.isRefreshedByRead(entry, now)) {
            stored.update(entry.at(now));
        }
        return entry.value();
    }

    @Override
    public void update(@Nullable T value) throws IOException {
        if (value == null) {
            clear();
            return;
        }
        long now = expiry.now();
        Stamped<T> old = stored.value();
        if (old != null) {
            expiry.displaced(old, old.value(), now);
        }
        stored.update(expiry.written(value, old, now));
    }

    @Override
    public void clear() {
        beforeDroppingAll();
        stored.clear();
    }

    @Override
    void displaceAll(long now) throws IOException {
        Stamped<T> old = stored.value();
        if (old != null) {
            expiry.displaced(old, old.value(), now);
        }
    }

    @Override
    void sweep(StateExpiry<T>.Sweep sweep) throws Exception {
        Stamped<T> entry = stored.value();
        if (entry == null) {
            return;
        }
        Stamped<T> kept = sweep.visit(entry, entry.value());
        if (kept == null) {
            stored.clear();
        } else if (kept.time() != entry.time()) {
            stored.update(kept);
        }
    }
}
