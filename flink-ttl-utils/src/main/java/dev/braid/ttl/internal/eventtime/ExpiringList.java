package dev.braid.ttl.internal.eventtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;

/** Appends stay blind: on RocksDB they do not read the list. */
final class ExpiringList<T> extends ExpiringState<T> implements ListState<T> {
    private final ListState<Stamped<T>> stored;

    ExpiringList(ListState<Stamped<T>> stored, StateExpiry<T> expiry) {
        super(expiry);
        this.stored = stored;
    }

    @Override
    public List<T> get() throws Exception {
        long now = expiry.now();
        List<T> alive = new ArrayList<>();
        List<Stamped<T>> all = new ArrayList<>();
        boolean refreshedAny = false;
        for (Stamped<T> element : stored.get()) {
            boolean refreshed = false;
            if (expiry.isAlive(element, now)) {
                alive.add(element.value());
                refreshed = expiry.isRefreshedByRead(element, now);
            }
            all.add(refreshed ? element.at(now) : element);
            refreshedAny |= refreshed;
        }
        if (refreshedAny) {
            stored.update(all);
        }
        return alive;
    }

    @Override
    public void add(T value) throws Exception {
        long now = expiry.now();
        stored.add(stamped(value, now));
        expiry.added(now);
    }

    @Override
    public void addAll(List<T> values) throws Exception {
        long now = expiry.now();
        if (!values.isEmpty()) {
            stored.addAll(stampedAll(values, now));
            expiry.added(now);
        }
    }

    @Override
    public void update(List<T> values) throws Exception {
        long now = expiry.now();
        List<Stamped<T>> elements = stampedAll(values, now);
        beforeDroppingAll();
        stored.update(elements);
        if (!elements.isEmpty()) {
            expiry.added(now);
        }
    }

    @Override
    public void clear() {
        beforeDroppingAll();
        stored.clear();
    }

    @Override
    void displaceAll(long now) throws Exception {
        for (Stamped<T> old : stored.get()) {
            expiry.displaced(old, old.value(), now);
        }
    }

    @Override
    void sweep(StateExpiry<T>.Sweep sweep) throws Exception {
        List<Stamped<T>> rest = new ArrayList<>();
        boolean changed = false;
        for (Stamped<T> element : stored.get()) {
            Stamped<T> kept = sweep.visit(element, element.value());
            if (kept != null) {
                rest.add(kept);
            }
            changed |= kept == null || kept.time() != element.time();
        }
        if (changed) {
            stored.update(rest);
        }
    }

    private List<Stamped<T>> stampedAll(List<T> values, long now) {
        return values.stream().map(value -> stamped(value, now)).toList();
    }

    private Stamped<T> stamped(T value, long now) {
        return new Stamped<>(Objects.requireNonNull(value, "A ListState cannot hold null"), now);
    }
}
