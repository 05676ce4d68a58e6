package dev.braid.table.internal;

import dev.braid.ttl.internal.Times;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.keys.KeyGroups;
import dev.braid.ttl.internal.pages.Cursor;
import dev.braid.ttl.internal.pages.RowBytes;
import dev.braid.ttl.internal.pages.Shelf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry for each primary key, on a shelf. */
public final class Entries<V> {
    private static final int KEYS_AT_A_TIME = 64;

    /** Where entries are kept. It is part of an operator's stored format. */
    public enum Placement {
        /** In a value for each key: the least to read and write for a large row. */
        OWN,
        /** In one tree for each key group: small rows share pages, and all can be walked while a job runs. */
        SHARED
    }

    /** A row or, without one, the marker of a removed row. Missing times and versions are {@code Long.MIN_VALUE}. */
    record Entry(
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

        Entry stamped(long newStamp, long newIndexedAt) {
            return new Entry(flags, newStamp, version, newIndexedAt, row);
        }
    }

    private final Shelf<V> shelf;
    private final KeyGroups groups;
    private final Key[] anchors;
    private final boolean shared;

    Entries(Shelf<V> shelf, Placement placement) {
        this.shelf = shelf;
        this.groups = shelf.storage().groups();
        this.shared = placement == Placement.SHARED;
        this.anchors = new Key[shared ? groups.count() : 0];
        Arrays.setAll(anchors, group -> groups.anchor(group, 0));
    }

    @Nullable
    Entry read(Key key) throws IOException {
        try (Cursor<V> at = open(key)) {
            if (!at.find(order(key), id(key))) {
                return null;
            }
            return new Entry(
                    at.flags(),
                    Marks.unpack(at.mark(0)),
                    Marks.unpack(at.mark(1)),
                    Marks.unpack(at.mark(2)),
                    at.hasRow() ? at.rowBytes() : null);
        }
    }

    void write(Key key, Entry entry) throws IOException {
        try (Cursor<V> at = open(key)) {
            at.put(
                    order(key),
                    id(key),
                    entry.flags(),
                    Marks.pack(entry.stamp()),
                    Marks.pack(entry.version()),
                    Marks.pack(entry.indexedAt()),
                    entry.row());
        }
    }

    void remove(Key key) throws IOException {
        try (Cursor<V> at = open(key)) {
            if (at.find(order(key), id(key))) {
                at.remove();
            }
        }
    }

    /** It scans the whole state, so it is for a restore. */
    void forEach(Shelf.KeyVisitor visitor) throws Exception {
        if (!shared) {
            shelf.forEachKey(visitor);
        }
        for (int group = 0; group < anchors.length; group++) {
            for (long from = Times.START; from != Times.END; ) {
                from = visitSome(group, from, visitor);
            }
        }
    }

    /** Visits a few shared keys, which the visitor may change. Returns where to go on, or {@code Times.END}. */
    long visitSome(int group, long from, Shelf.KeyVisitor visitor) throws Exception {
        List<Key> keys = new ArrayList<>();
        long next;
        try (Cursor<V> at = shelf.open(anchors[group])) {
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

    private Cursor<V> open(Key key) throws IOException {
        return shelf.open(shared ? anchors[groups.of(key)] : key);
    }

    private long order(Key key) {
        return shared ? key.place() : 0;
    }

    private byte[] id(Key key) {
        return shared ? key.bytes() : Cursor.NO_ID;
    }
}
