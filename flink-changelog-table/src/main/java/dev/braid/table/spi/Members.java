package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.Shelf;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a {@link RouterLogic} has sent to each route, in a tree by their primary key. A change to
 * one costs a page or two, however many the route has.
 */
public final class Members<V> {
    private final Lane<?> lane;
    private final String label;
    private final Shelf<V> shelf;

    /** A row under its primary key, with the version and the time of its last edit. */
    public record Member(Key key, long version, long time, RowBytes row) {
        public static Member at(Cursor<?> cursor) {
            return new Member(
                    Key.of(cursor.id()), Marks.unpack(cursor.mark(1)), Marks.unpack(cursor.mark(0)), cursor.rowBytes());
        }
    }

    /** The rows before and after an edit, and how many the route has now. The new row is valid until the next edit. */
    public record Swap(@Nullable RowBytes old, @Nullable RowBytes now, long size) {
        public boolean changesNothing() {
            return old == null ? now == null : now != null && old.sameAs(now);
        }
    }

    public Members(Lane<?> lane, String label, TypeInformation<V> type) throws Exception {
        this(lane, label, lane.shelf(label, type));
    }

    public Members(Lane<?> lane, String label, Shelf<V> shelf) {
        this.lane = lane;
        this.label = label;
        this.shelf = shelf.holdingRowsOf(label);
        lane.meters().of(label).held(shelf);
    }

    public Swap apply(Edit<V> edit, long time) throws IOException {
        Key key = edit.key();
        try (Cursor<V> at = open(edit.route())) {
            RowBytes old = at.find(key.place(), key.bytes()) ? at.rowBytes() : null;
            RowBytes now = edit.isUpsert() ? shelf.encode(edit.row()) : null;
            if (now != null) {
                at.put(key.place(), key.bytes(), 0, Marks.pack(time), Marks.pack(edit.version()), 0, now);
            } else if (old != null) {
                at.remove();
            }
            if (old == null) {
                lane.core().growth().keyHolds(label, edit.route(), at.size(), shelf::rowsHeld);
            }
            return new Swap(old, now, at.size());
        }
    }

    public Cursor<V> open(Key route) throws IOException {
        return shelf.open(route);
    }

    public long size(Key route) throws IOException {
        try (Cursor<V> at = open(route)) {
            return at.size();
        }
    }

    public @Nullable Member find(Key route, Key key) throws IOException {
        try (Cursor<V> at = open(route)) {
            return at.find(key.place(), key.bytes()) ? Member.at(at) : null;
        }
    }

    /** The member after the given one, or the first. */
    public @Nullable Member after(Key route, @Nullable Key previous) throws IOException {
        try (Cursor<V> at = open(route)) {
            boolean found = previous == null ? at.first() : at.find(previous.place(), previous.bytes()) && at.next();
            return found ? Member.at(at) : null;
        }
    }

    /** It scans the whole state, so it is for a restore. */
    public void forEachRoute(Shelf.KeyVisitor visitor) throws Exception {
        shelf.forEachKey(visitor);
    }

    public V decode(RowBytes row) throws IOException {
        return shelf.decode(row);
    }
}
