package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a {@link RouterLogic} has sent to each route, in a tree by their primary key. A change to
 * one costs a page or two, however many the route has.
 */
public final class RowsByRoute<V> {
    private final Lane<?> lane;
    private final String label;
    private final PagedState<V> state;

    /** A row under its primary key, with the version and the time of its last change. */
    public record Member(Key key, long version, long time, RowBytes row) {
        public static Member at(Cursor<?> cursor) {
            return new Member(
                    Key.of(cursor.id()), Marks.unpack(cursor.mark(1)), Marks.unpack(cursor.mark(0)), cursor.rowBytes());
        }
    }

    /**
     * The rows before and after a change, and how many the route has now. The new row is valid until the next change.
     */
    public record Swap(@Nullable RowBytes old, @Nullable RowBytes now, long size) {
        public boolean changesNothing() {
            return old == null ? now == null : now != null && old.sameAs(now);
        }
    }

    public RowsByRoute(Lane<?> lane, String label, TypeInformation<V> type) throws Exception {
        this(lane, label, lane.pagedState(label, type));
    }

    public RowsByRoute(Lane<?> lane, String label, PagedState<V> state) {
        this.lane = lane;
        this.label = label;
        this.state = state.holdingRowsOf(label);
        lane.metrics().of(label).held(state);
    }

    public Swap apply(KeyedChange<V> change, long time) throws IOException {
        Key key = change.key();
        try (Cursor<V> at = open(change.route())) {
            RowBytes old = at.find(key.place(), key.bytes()) ? at.rowBytes() : null;
            RowBytes now = change.isUpsert() ? state.encode(change.row()) : null;
            if (now != null) {
                at.put(key.place(), key.bytes(), 0, Marks.pack(time), Marks.pack(change.version()), 0, now);
            } else if (old != null) {
                at.remove();
            }
            if (old == null) {
                lane.context().growth().keyHolds(label, change.route(), at.size(), state::rowsHeld);
            }
            return new Swap(old, now, at.size());
        }
    }

    public Cursor<V> open(Key route) throws IOException {
        return state.open(route);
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
    public void forEachRoute(PagedState.KeyVisitor visitor) throws Exception {
        state.forEachKey(visitor);
    }

    public V decode(RowBytes row) throws IOException {
        return state.decode(row);
    }
}
