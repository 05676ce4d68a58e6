package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.table.Change;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change as it travels between Braid's operators, with its key already in bytes.
 *
 * @param flags any of {@link #SNAPSHOT}, {@link #AFTER_GAP} and {@link #HISTORY}
 * @param route where a {@link RouterLogic} sends it: the row's foreign key or group. Otherwise it is the key itself
 */
public record KeyedChange<V>(Op op, Key key, @Nullable LazyRow<V> lazyRow, long version, int flags, Key route) {
    /** Part of a table's initial contents. The values of the flags are stored. */
    static final int SNAPSHOT = 32;

    /** Earlier changes of the key may be missing, as after compaction. */
    public static final int AFTER_GAP = 64;

    /** Part of a derived table's history, which is for temporal joins. Other readers skip it. */
    public static final int HISTORY = 128;

    /** What a change does. The codes are stored. */
    public enum Op {
        UPSERT(0),
        DELETE(1),
        /** The row has expired from a table that does not tell its readers so. It frees state and changes no result. */
        FORGET(2),
        TRUNCATE(3),
        /** The row has moved on to another route. */
        LEAVE(4);

        final int code;

        Op(int code) {
            this.code = code;
        }
    }

    public KeyedChange(Op op, Key key, @Nullable LazyRow<V> lazyRow, long version, boolean snapshot, Key route) {
        this(op, key, lazyRow, version, snapshot ? SNAPSHOT : 0, route);
    }

    /** An upsert or, without a value, a delete. */
    public static <V> KeyedChange<V> of(Key key, @Nullable V value) {
        return new KeyedChange<>(
                value == null ? Op.DELETE : Op.UPSERT, key, LazyRow.of(value), Change.NO_VERSION, 0, key);
    }

    public static <V> KeyedChange<V> forget(Key key) {
        return new KeyedChange<>(Op.FORGET, key, null, Change.NO_VERSION, 0, key);
    }

    public boolean isUpsert() {
        return op == Op.UPSERT;
    }

    public boolean snapshot() {
        return (flags & SNAPSHOT) != 0;
    }

    public boolean afterGap() {
        return (flags & AFTER_GAP) != 0;
    }

    public boolean isHistory() {
        return (flags & HISTORY) != 0;
    }

    /** The value of an upsert. */
    public V row() {
        return Objects.requireNonNull(lazyRow).row();
    }

    public @Nullable V value() {
        return lazyRow == null ? null : lazyRow.row();
    }

    /** The same change with another value. An upsert that is left without one becomes a delete. */
    public <W> KeyedChange<W> withValue(@Nullable W other) {
        return new KeyedChange<>(
                isUpsert() && other == null ? Op.DELETE : op, key, LazyRow.of(other), version, flags, route);
    }

    public KeyedChange<V> withVersion(long other) {
        return new KeyedChange<>(op, key, lazyRow, other, flags, route);
    }

    public KeyedChange<V> withSnapshot(boolean other) {
        return with(SNAPSHOT, other);
    }

    public KeyedChange<V> withAfterGap(boolean other) {
        return with(AFTER_GAP, other);
    }

    public KeyedChange<V> with(int flag, boolean set) {
        int changed = set ? flags | flag : flags & ~flag;
        return changed == flags ? this : new KeyedChange<>(op, key, lazyRow, version, changed, route);
    }
}
