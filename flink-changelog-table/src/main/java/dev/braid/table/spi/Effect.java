package dev.braid.table.spi;

import dev.braid.table.Change;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.RowBytes;
import org.jspecify.annotations.Nullable;

/**
 * What an edit or an expiry did to a {@link TableStore}.
 *
 * @param old the row before; null for a new key, and for a delete that a forgetting table passes on
 * @param repeats whether the new row has the bytes of the old
 * @param snapshot whether the key has had nothing but snapshot rows
 * @param time the time for results: not before the key's last, and not under a watermark that has been sent
 */
public record Effect(Edit.Op op, Key key, @Nullable RowBytes old, boolean repeats, boolean snapshot, long time) {
    /** The edit that passes this on. */
    public <V> Edit<V> edit(@Nullable V value) {
        return new Edit<>(op, key, Cargo.of(value), Change.NO_VERSION, snapshot, key);
    }

    /** The same with the row of the edit that caused it, as that came. */
    public <V> Edit<V> forward(Edit<V> cause) {
        return new Edit<>(op, key, cause.cargo(), Change.NO_VERSION, snapshot, key);
    }

    /** Whether this is the delete of a row that a forgetting table may once have had. */
    public boolean deletesUnknown() {
        return op == Edit.Op.DELETE && old == null;
    }

    /** Acts on effects. */
    @FunctionalInterface
    public interface Listener {
        void accept(Effect effect) throws Exception;
    }
}
