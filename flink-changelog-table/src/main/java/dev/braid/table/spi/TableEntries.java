package dev.braid.table.spi;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One entry for each primary key, in paged state. */
public final class TableEntries<V> {
    private static final int KEYS_AT_A_TIME = 64;

    /** Where entries are kept. It is part of an operator's stored format. */
    public enum Placement {
        /** In a tree for each key, alone or as its head: the least to read and write for a large row. */
        OWN,
        /** In one tree for each key group: small rows share pages, and all can be walked while a job runs. */
        SHARED
    }

    /** A row or, without one, the marker of a removed row. Missing times and versions are {@code Long.MIN_VALUE}. */
    public record Entry(
            int flags,
            long stamp,
            long version,
            long indexedAt,
            @Nullable RowBytes row) {
        static final int SNAPSHOT = 1;
        static final int FORGOTTEN = 2;

        boolean has(int flag) {
            return (flags & flag) != 0;
        }

        public Entry stamped(long newStamp, long newIndexedAt) {
            return new Entry(flags, newStamp, version, newIndexedAt, row);
        }
    }

    private final PagedState<V> state;
    private final KeyGroups groups;

    /** Null unless the entries are shared. */
    private final @Nullable GroupTrees<V> shared;

    TableEntries(PagedState<V> state, Placement placement) {
        this.state = state;
        this.groups = state.storage().groups();
        this.shared = placement == Placement.SHARED ? new GroupTrees<>(state, 0) : null;
        if (shared != null) {
            state.sharingSlot(0, at -> Key.of(at.id()));
        }
    }

    /** For a read and then a write, with one search. */
    Place<V> at(Key key) throws IOException {
        return shared != null
                ? new Place<>(shared.open(groups.of(key)), key.place(), key.bytes())
                : new Place<>(state.open(key), state.holdsHeads() ? PagedState.HEAD : 0, Cursor.NO_ID);
    }

    public @Nullable Entry read(Key key) throws IOException {
        try (Place<V> place = at(key)) {
            return place.read();
        }
    }

    public void write(Key key, Entry entry) throws IOException {
        try (Place<V> place = at(key)) {
            place.write(entry);
        }
    }

    void remove(Key key) throws IOException {
        try (Place<V> place = at(key)) {
            place.remove();
        }
    }

    /** It scans the whole state, so it is for a restore. */
    void forEach(PagedState.KeyVisitor visitor) throws Exception {
        if (shared == null) {
            state.forEachKey(visitor);
            return;
        }
        for (int group = 0; group < groups.count(); group++) {
            for (long from = Times.START; from != Times.END; ) {
                from = visitSome(group, from, visitor);
            }
        }
    }

    /** Visits a few shared keys, which the visitor may change. Returns where to go on, or {@code Times.END}. */
    public long visitSome(int group, long from, PagedState.KeyVisitor visitor) throws Exception {
        List<Key> keys = new ArrayList<>();
        long next;
        try (Cursor<V> at = Objects.requireNonNull(shared).open(group)) {
            boolean more = at.seek(from, Cursor.NO_ID);
            for (long last = from; more && (keys.size() < KEYS_AT_A_TIME || at.order() == last); more = at.next()) {
                last = at.order();
                keys.add(Key.of(at.id()));
            }
            next = more ? at.order() : Times.END;
        }
        for (Key key : keys) {
            visitor.visit(key);
        }
        return next;
    }

    /** Where a key's entry is or would be. No other can be used until it is closed. */
    static final class Place<V> implements AutoCloseable {
        private final Cursor<V> at;
        private final long order;
        private final byte[] id;

        private Place(Cursor<V> at, long order, byte[] id) {
            this.at = at;
            this.order = order;
            this.id = id;
        }

        @Nullable
        Entry read() throws IOException {
            if (!at.find(order, id)) {
                return null;
            }
            return new Entry(
                    at.flags(),
                    Marks.unpack(at.mark(0)),
                    Marks.unpack(at.mark(1)),
                    Marks.unpack(at.mark(2)),
                    at.hasRow() ? at.rowBytes() : null);
        }

        void write(Entry entry) throws IOException {
            at.put(
                    order,
                    id,
                    entry.flags(),
                    Marks.pack(entry.stamp()),
                    Marks.pack(entry.version()),
                    Marks.pack(entry.indexedAt()),
                    entry.row());
        }

        void remove() throws IOException {
            if (at.find(order, id)) {
                at.remove();
            }
        }

        @Override
        public void close() throws IOException {
            at.close();
        }
    }
}
