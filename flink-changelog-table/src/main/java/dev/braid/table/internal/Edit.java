package dev.braid.table.internal;

import dev.braid.table.Change;
import dev.braid.ttl.internal.keys.Key;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A change as it travels between Braid's operators, with its key already in bytes.
 *
 * @param route where a {@link RouterLogic} sends it: the row's foreign key or group. Otherwise it is the key itself
 */
public record Edit<V>(Op op, Key key, @Nullable Cargo<V> cargo, long version, boolean snapshot, Key route) {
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

    /** An upsert or, without a value, a delete. */
    public static <V> Edit<V> of(Key key, @Nullable V value) {
        return new Edit<>(value == null ? Op.DELETE : Op.UPSERT, key, Cargo.of(value), Change.NO_VERSION, false, key);
    }

    public static <V> Edit<V> forget(Key key) {
        return new Edit<>(Op.FORGET, key, null, Change.NO_VERSION, false, key);
    }

    public boolean isUpsert() {
        return op == Op.UPSERT;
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
        return new Edit<>(isUpsert() && other == null ? Op.DELETE : op, key, Cargo.of(other), version, snapshot, route);
    }

    public Edit<V> withVersion(long other) {
        return new Edit<>(op, key, cargo, other, snapshot, route);
    }

    public Edit<V> withSnapshot(boolean other) {
        return new Edit<>(op, key, cargo, version, other, route);
    }
}
