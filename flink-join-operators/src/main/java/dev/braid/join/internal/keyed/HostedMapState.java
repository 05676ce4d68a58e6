package dev.braid.join.internal.keyed;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.Storage;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.join.internal.keyed.MapEntries.Stored;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** As on RocksDB, an iterator reads a batch at a time, so the map may change while one is open. */
final class HostedMapState<M, V> extends HostedState implements MapState<M, V> {
    private static final int BATCH = 128;

    private final TypeSerializer<M> keys;
    private final TypeSerializer<V> valueSerializer;
    private final PagedState<V> state;
    private final MapEntries<V> entries;
    private final DataOutputSerializer buffer = new DataOutputSerializer(32);

    HostedMapState(Parts parts, MapStateDescriptor<M, V> descriptor) throws Exception {
        super(parts);
        Storage storage = parts.context().storage();
        keys = descriptor.getKeySerializer();
        // It stays empty. Map keys are stored as bytes, and its serializer has a restore refuse another type of them.
        storage.pagedState(parts.name() + ".keys", new KeySerializer(keys.duplicate()));
        valueSerializer = descriptor.getValueSerializer();
        state = storage.pagedState(parts.name(), valueSerializer);
        entries = new MapEntries<>(state, ttl);
    }

    @Override
    public @Nullable V get(M mapKey) throws IOException {
        Stored entry = read(mapKey);
        return entry == null ? null : valueOf(entry);
    }

    @Override
    public boolean contains(M mapKey) throws IOException {
        return read(mapKey) != null;
    }

    @Override
    public void put(M mapKey, @Nullable V value) throws IOException {
        write(key(), idOf(mapKey), value);
    }

    @Override
    public void putAll(@Nullable Map<M, V> map) throws IOException {
        if (map != null) {
            for (Map.Entry<M, V> entry : map.entrySet()) {
                put(entry.getKey(), entry.getValue());
            }
        }
    }

    @Override
    public void remove(M mapKey) throws IOException {
        entries.remove(key(), idOf(mapKey));
    }

    @Override
    public boolean isEmpty() throws IOException {
        return entries.after(key(), null, 1).isEmpty();
    }

    @Override
    public Iterator<Map.Entry<M, V>> iterator() {
        return entries().iterator();
    }

    @Override
    public Iterable<Map.Entry<M, V>> entries() {
        return view(LiveEntry::new);
    }

    @Override
    public Iterable<M> keys() {
        return view((key, entry) -> mapKeyOf(entry));
    }

    @Override
    public Iterable<V> values() {
        return view((key, entry) -> valueOf(entry));
    }

    @Override
    void clear(Key key) throws IOException {
        entries.clear(key);
    }

    @Override
    boolean cleanUp(WorkBudget budget) throws Exception {
        return entries.cleanUp(budget);
    }

    @Override
    void forEachKey(PagedState.KeyVisitor visitor) throws Exception {
        state.forEachKey(visitor);
    }

    @Override
    StockEntry.Reader inherit(StockState stock, StockState.Declaration stored) {
        TypeSerializer<M> mapKeys = stored.type().part(0).readerFor(keys);
        var values = new StockValues<>(stock, stored.name(), stored.type().part(1), valueSerializer, ttl);
        return entry -> {
            byte[] id = idOf(mapKeys.deserialize(entry.mapKey()));
            StockValues.Stamped<V> held = entry.value().readBoolean() ? null : values.read(entry.value());
            long stamp = held == null ? ttl.now() : held.stamp();
            if (ttl.isAlive(stamp)) {
                if (entries.get(entry.key(), id) != null) {
                    throw values.collision(entry);
                }
                V value = held == null ? null : held.value();
                entries.putAged(entry.key(), id, stamp, value == null ? null : state.encode(value));
            }
        };
    }

    private @Nullable Stored read(M mapKey) throws IOException {
        Key key = key();
        Stored entry = entries.get(key, idOf(mapKey));
        if (entry != null) {
            accessed(key, entry);
        }
        return entry;
    }

    private void accessed(Key key, Stored entry) throws IOException {
        if (ttl.isRefreshedByRead(entry.stamp())) {
            entries.refresh(key, entry.id());
        }
    }

    private void write(Key key, byte[] id, @Nullable V value) throws IOException {
        entries.put(key, id, value == null ? null : state.encode(value));
    }

    private byte[] idOf(M mapKey) throws IOException {
        buffer.clear();
        keys.serialize(mapKey, buffer);
        return buffer.getCopyOfBuffer();
    }

    private M mapKeyOf(Stored entry) throws IOException {
        return keys.deserialize(new DataInputDeserializer(entry.id()));
    }

    private @Nullable V valueOf(Stored entry) throws IOException {
        RowBytes value = entry.value();
        return value == null ? null : state.decode(value);
    }

    private <T> Iterable<T> view(Part<T> part) {
        Key key = key();
        return () -> new BatchIterator<>(key, part);
    }

    /** What an iterator gives for an entry. */
    @FunctionalInterface
    private interface Part<T> {
        @Nullable
        T of(Key key, Stored entry) throws IOException;
    }

    private final class BatchIterator<T> implements Iterator<T> {
        private final Key key;
        private final Part<T> part;
        private Iterator<Stored> batch = Collections.emptyIterator();
        private boolean isLastBatch;
        private byte @Nullable [] last;
        private boolean mayRemove;

        BatchIterator(Key key, Part<T> part) {
            this.key = key;
            this.part = part;
        }

        @Override
        public boolean hasNext() {
            if (!batch.hasNext() && !isLastBatch) {
                try {
                    List<Stored> next = entries.after(key, last, BATCH);
                    isLastBatch = next.size() < BATCH;
                    batch = next.iterator();
                } catch (IOException e) {
                    throw unchecked(e);
                }
            }
            return batch.hasNext();
        }

        @Override
        public @Nullable T next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            Stored entry = batch.next();
            last = entry.id();
            mayRemove = true;
            try {
                accessed(key, entry);
                return part.of(key, entry);
            } catch (IOException e) {
                throw unchecked(e);
            }
        }

        @Override
        public void remove() {
            if (!mayRemove || last == null) {
                throw new IllegalStateException("remove() must follow next()");
            }
            mayRemove = false;
            try {
                entries.remove(key, last);
            } catch (IOException e) {
                throw unchecked(e);
            }
        }
    }

    @SuppressWarnings("serial") // Never serialized: the base class is here for equals, hashCode and toString.
    private final class LiveEntry extends AbstractMap.SimpleEntry<M, V> {
        private final Key owner;
        private final byte[] id;

        LiveEntry(Key owner, Stored entry) throws IOException {
            super(mapKeyOf(entry), valueOf(entry));
            this.owner = owner;
            this.id = entry.id();
        }

        /** Under a TTL Flink hands out copies, so the map stays as it is. */
        @Override
        public V setValue(V value) {
            try {
                if (!ttl.isOn()) {
                    write(owner, id, value);
                }
            } catch (IOException e) {
                throw unchecked(e);
            }
            return super.setValue(value);
        }
    }
}
