package dev.braid.table.spi;

import dev.braid.table.Change;
import dev.braid.engine.keys.Key;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change as it travels between Braid's operators, with its key already in bytes.
 *
 * @param flags any of {@link #SNAPSHOT}, {@link #AFTER_GAP} and {@link #HISTORY}
 * @param route where a {@link RouterLogic} sends it: the row's foreign key or group. Otherwise it is the key itself
 */
public record Edit<V>(Op op, Key key, @Nullable Cargo<V> cargo, long version, int flags, Key route) {
    /** Part of a table's initial contents. The values of the flags are stored. */
    static final int SNAPSHOT = 32;

    /** Earlier edits of the key may be missing, as after compaction. */
    public static final int AFTER_GAP = 64;

    /** Part of a derived table's history, which is for temporal joins. Other readers skip it. */
    public static final int HISTORY = 128;

    /** What an edit does. The codes are stored. */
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

    public Edit(Op op, Key key, @Nullable Cargo<V> cargo, long version, boolean snapshot, Key route) {
        this(op, key, cargo, version, snapshot ? SNAPSHOT : 0, route);
    }

    /** An upsert or, without a value, a delete. */
    public static <V> Edit<V> of(Key key, @Nullable V value) {
        return new Edit<>(value == null ? Op.DELETE : Op.UPSERT, key, Cargo.of(value), Change.NO_VERSION, 0, key);
    }

    public static <V> Edit<V> forget(Key key) {
        return new Edit<>(Op.FORGET, key, null, Change.NO_VERSION, 0, key);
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
        return Objects.requireNonNull(cargo).row();
    }

    public @Nullable V value() {
        return cargo == null ? null : cargo.row();
    }

    /** The same edit with another value. An upsert that is left without one becomes a delete. */
    public <W> Edit<W> withValue(@Nullable W other) {
        return new Edit<>(isUpsert() && other == null ? Op.DELETE : op, key, Cargo.of(other), version, flags, route);
    }

    public Edit<V> withVersion(long other) {
        return new Edit<>(op, key, cargo, other, flags, route);
    }

    public Edit<V> withSnapshot(boolean other) {
        return with(SNAPSHOT, other);
    }

    public Edit<V> withAfterGap(boolean other) {
        return with(AFTER_GAP, other);
    }

    public Edit<V> with(int flag, boolean set) {
        int changed = set ? flags | flag : flags & ~flag;
        return changed == flags ? this : new Edit<>(op, key, cargo, version, changed, route);
    }
}
