package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.state.RowBytes;
import dev.braid.table.Change;
import org.jspecify.annotations.Nullable;

/**
 * What a change or an expiry did to a {@link TableStore}.
 *
 * @param old the row before; null for a new key, and for a delete that a forgetting table passes on
 * @param repeats whether the new row has the bytes of the old
 * @param snapshot whether the key has had nothing but snapshot rows
 * @param time the time for results: not before the key's last, and not under a watermark that has been sent
 */
public record TableEffect(
        KeyedChange.Op op, Key key, @Nullable RowBytes old, boolean repeats, boolean snapshot, long time) {
    /** The change that passes this on. */
    public <V> KeyedChange<V> toChange(@Nullable V value) {
        return new KeyedChange<>(op, key, LazyRow.of(value), Change.NO_VERSION, snapshot, key);
    }

    /** The change that passes this on with the row of its cause, which is not decoded for that. */
    public <V> KeyedChange<V> forward(KeyedChange<V> cause) {
        return new KeyedChange<>(op, key, cause.lazyRow(), Change.NO_VERSION, snapshot, key);
    }

    /** Whether this is the delete of a row that a forgetting table may once have had. */
    public boolean deletesUnknown() {
        return op == KeyedChange.Op.DELETE && old == null;
    }

    /** Acts on effects. */
    @FunctionalInterface
    public interface Listener {
        void accept(TableEffect effect) throws Exception;
    }
}
