package dev.braid.join.internal.keyed;

import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The maps of all keys, each a tree in the order of its serialized map keys, which is RocksDB's order. An entry's id is
 * its map key, its mark is its stamp, and it has no row if its value is null. Under a TTL each map has one place in an
 * index, at or before its oldest stamp, which its tree's tag repeats.
 */
final class MapEntries<V> {
    private final PagedState<V> state;
    private final TimeIndex<V> index;
    private final StateTtl ttl;

    /** A copy of an entry. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Stored(byte[] id, long stamp, @Nullable RowBytes value) {}

    MapEntries(PagedState<V> state, StateTtl ttl) throws Exception {
        this.state = state;
        this.index = new TimeIndex<>(state, 0);
        this.ttl = ttl;
        if (ttl.isNew() && state.bytesHeld() > 0) {
            state.forEachKey(key -> {
                try (Cursor<V> entries = state.open(key)) {
                    schedule(key, entries);
                }
            });
        }
        ttl.wakeFor(index.earliest());
    }

    /** The live entry of a map key, or null. */
    @Nullable
    Stored get(Key key, byte[] id) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            return entries.find(orderOf(id), id) && ttl.isAlive(entries.mark()) ? copyOf(entries) : null;
        }
    }

    /** So many live entries, or fewer if the map ends, after a map key or from the start. */
    List<Stored> after(Key key, byte @Nullable [] last, int limit) throws IOException {
        List<Stored> found = new ArrayList<>();
        try (Cursor<V> entries = state.open(key)) {
            // The least id after another is that one with a zero added.
            boolean more =
                    last == null ? entries.first() : entries.seek(orderOf(last), Arrays.copyOf(last, last.length + 1));
            for (; more && found.size() < limit; more = entries.next()) {
                if (ttl.isAlive(entries.mark())) {
                    found.add(copyOf(entries));
                }
            }
        }
        return found;
    }

    void put(Key key, byte[] id, @Nullable RowBytes value) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            entries.put(orderOf(id), id, 0, ttl.now(), value);
            schedule(key, entries);
        }
    }

    /** As {@link #put}, with a stamp that may be before the map's place in the index. */
    void putAged(Key key, byte[] id, long stamp, @Nullable RowBytes value) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            entries.put(orderOf(id), id, 0, stamp, value);
            if (ttl.isOn() && (entries.tag() == 0 || stamp < Marks.unpack(entries.tag()))) {
                unschedule(key, entries);
                index.put(key, stamp, 0, 0, null);
                entries.setTag(Marks.pack(stamp));
                ttl.wakeFor(stamp);
            }
        }
    }

    /** Gives an entry the stamp of now, if it is still there. */
    void refresh(Key key, byte[] id) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            if (entries.find(orderOf(id), id)) {
                entries.replace(ttl.now(), 0, 0, entries.hasRow() ? entries.rowBytes() : null);
            }
        }
    }

    void remove(Key key, byte[] id) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            if (entries.find(orderOf(id), id)) {
                if (entries.size() == 1) {
                    unschedule(key, entries);
                }
                entries.remove();
            }
        }
    }

    void clear(Key key) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            unschedule(key, entries);
            for (boolean more = entries.first(); more; ) {
                more = entries.remove();
            }
        }
    }

    boolean cleanUp(WorkBudget budget) throws Exception {
        boolean done = index.drain(ttl.cleanThrough(), budget, due -> sweep(Key.of(due.id()), budget));
        if (done) {
            ttl.wakeFor(index.earliest());
        }
        return done;
    }

    /** Removes a map's dead entries, and returns its next place in the index. */
    private long sweep(Key key, WorkBudget budget) throws IOException {
        long oldest = TimeIndex.DONE;
        try (Cursor<V> entries = state.open(key)) {
            for (boolean more = entries.first(); more; budget.visited()) {
                if (ttl.isAlive(entries.mark())) {
                    oldest = Math.min(oldest, ttl.startOf(entries.mark()));
                    more = entries.next();
                } else {
                    more = entries.remove();
                }
            }
            if (oldest != TimeIndex.DONE) {
                entries.setTag(Marks.pack(oldest));
            }
        }
        return oldest;
    }

    private void schedule(Key key, Cursor<V> entries) throws IOException {
        if (ttl.isOn() && entries.tag() == 0) {
            long now = ttl.now();
            index.put(key, now, 0, 0, null);
            entries.setTag(Marks.pack(now));
            ttl.wakeFor(now);
        }
    }

    private void unschedule(Key key, Cursor<V> entries) throws IOException {
        if (entries.tag() != 0) {
            index.remove(key, Marks.unpack(entries.tag()));
        }
    }

    private static Stored copyOf(Cursor<?> entry) {
        return new Stored(entry.id(), entry.mark(), entry.hasRow() ? entry.rowBytes() : null);
    }

    /** The first eight bytes, as a long that sorts as they do. */
    private static long orderOf(byte[] id) {
        return ByteBuffer.wrap(Arrays.copyOf(id, Long.BYTES)).getLong() ^ Long.MIN_VALUE;
    }
}
