package dev.braid.ttl.internal.eventtime;

import java.util.AbstractMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/**
 * A stored null, with no stamp, is an entry that was removed through an iterator which had already looked beyond it.
 * Removing by key in mid-iteration would fail on the heap and skip entries on RocksDB. The next pass deletes it.
 */
final class ExpiringMap<M, V> extends ExpiringState<Map.Entry<M, V>> implements MapState<M, V> {
    private final MapState<M, Stamped<V>> stored;

    ExpiringMap(MapState<M, Stamped<V>> stored, StateExpiry<Map.Entry<M, V>> expiry) {
        super(expiry);
        this.stored = stored;
    }

    @Override
    public @Nullable V get(M key) throws Exception {
        Stamped<V> entry = read(key);
        return entry == null ? null : entry.value();
    }

    @Override
    public boolean contains(M key) throws Exception {
        return read(key) != null;
    }

    private @Nullable Stamped<V> read(M key) throws Exception {
        long now = expiry.now();
        Stamped<V> entry = stored.get(key);
        if (entry == null || !expiry.isAlive(entry, now)) {
            return null;
        }
        if (expiry.isRefreshedByRead(entry, now)) {
            stored.put(key, entry.at(now));
        }
        return entry;
    }

    @Override
    public void put(M key, V value) throws Exception {
        long now = expiry.now();
        Stamped<V> old = stored.get(key);
        displaced(key, old, now);
        stored.put(key, expiry.written(value, old, now));
    }

    @Override
    public void putAll(Map<M, V> entries) throws Exception {
        for (Map.Entry<M, V> entry : entries.entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    @Override
    public void remove(M key) throws Exception {
        long now = expiry.now();
        if (expiry.callsBack()) {
            displaced(key, stored.get(key), now);
        }
        stored.remove(key);
    }

    @Override
    public void clear() {
        beforeDroppingAll();
        stored.clear();
    }

    @Override
    public boolean isEmpty() throws Exception {
        return !iterator().hasNext();
    }

    @Override
    public Iterator<Map.Entry<M, V>> iterator() throws Exception {
        return view(entry -> entry).iterator();
    }

    @Override
    public Iterable<Map.Entry<M, V>> entries() throws Exception {
        return view(entry -> entry);
    }

    @Override
    public Iterable<M> keys() throws Exception {
        return view(Map.Entry::getKey);
    }

    @Override
    public Iterable<V> values() throws Exception {
        return view(Map.Entry::getValue);
    }

    private <T> Iterable<T> view(Function<Map.Entry<M, V>, T> part) throws Exception {
        long now = expiry.now();
        Iterable<Map.Entry<M, Stamped<V>>> all = stored.entries();
        return () -> new LiveIterator<>(all.iterator(), now, part);
    }

    @Override
    void displaceAll(long now) throws Exception {
        for (Map.Entry<M, Stamped<V>> entry : stored.entries()) {
            displaced(entry.getKey(), entry.getValue(), now);
        }
    }

    private void displaced(M key, @Nullable Stamped<V> old, long now) {
        if (old != null) {
            expiry.displaced(old, plain(key, old), now);
        }
    }

    @Override
    void sweep(StateExpiry<Map.Entry<M, V>>.Sweep sweep) throws Exception {
        for (Iterator<Map.Entry<M, Stamped<V>>> all = stored.iterator(); all.hasNext(); ) {
            Map.Entry<M, Stamped<V>> entry = all.next();
            Stamped<V> old = entry.getValue();
            Stamped<V> kept = old == null ? null : sweep.visit(old, plain(entry.getKey(), old));
            if (kept == null) {
                all.remove();
            } else if (old != null && kept.time() != old.time()) {
                entry.setValue(kept);
            }
        }
        if (!sweep.keptAny()) {
            // The heap backend would keep the emptied map.
            stored.clear();
        }
    }

    private Map.Entry<M, V> plain(M key, Stamped<V> entry) {
        return new AbstractMap.SimpleImmutableEntry<>(key, entry.value());
    }

    private final class LiveIterator<T> implements Iterator<T> {
        private final Iterator<Map.Entry<M, Stamped<V>>> all;
        private final long now;
        private final Function<Map.Entry<M, V>, T> part;
        private Map.@Nullable Entry<M, Stamped<V>> ahead;
        private Map.@Nullable Entry<M, Stamped<V>> returned;
        private boolean lookedBeyond;

        LiveIterator(Iterator<Map.Entry<M, Stamped<V>>> all, long now, Function<Map.Entry<M, V>, T> part) {
            this.all = all;
            this.now = now;
            this.part = part;
        }

        @Override
        public boolean hasNext() {
            lookedBeyond = true;
            while (ahead == null && all.hasNext()) {
                Map.Entry<M, Stamped<V>> entry = all.next();
                if (entry.getValue() == null) {
                    all.remove();
                } else if (expiry.isAlive(entry.getValue(), now)) {
                    ahead = entry;
                }
            }
            return ahead != null;
        }

        @Override
        public T next() {
            Map.Entry<M, Stamped<V>> entry = hasNext() ? ahead : null;
            if (entry == null) {
                throw new NoSuchElementException();
            }
            ahead = null;
            returned = entry;
            lookedBeyond = false;
            if (expiry.isRefreshedByRead(entry.getValue(), now)) {
                entry.setValue(entry.getValue().at(now));
            }
            return part.apply(new LiveEntry<>(entry, now));
        }

        @Override
        public void remove() {
            if (returned == null) {
                throw new IllegalStateException("remove() must follow next()");
            }
            if (lookedBeyond) {
                returned.setValue(null);
            } else {
                all.remove();
            }
            returned = null;
        }
    }

    @SuppressWarnings("serial") // Never serialized: the base class is here for equals, hashCode and toString.
    private static final class LiveEntry<M, V> extends AbstractMap.SimpleEntry<M, V> {
        private final Map.Entry<M, Stamped<V>> stored;
        private final long now;

        LiveEntry(Map.Entry<M, Stamped<V>> stored, long now) {
            super(stored.getKey(), stored.getValue().value());
            this.stored = stored;
            this.now = now;
        }

        @Override
        public V setValue(V value) {
            stored.setValue(new Stamped<>(value, Math.max(stored.getValue().time(), now)));
            return super.setValue(value);
        }
    }
}
