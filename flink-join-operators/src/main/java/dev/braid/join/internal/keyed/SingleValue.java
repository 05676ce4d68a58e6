package dev.braid.join.internal.keyed;

import dev.braid.common.Times;
import dev.braid.engine.index.TimedRows;
import dev.braid.engine.index.TimedRows.Verdict;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** At most one value for each key. An entry's stamp is its time plus its mark. */
abstract class SingleValue<T> extends PackedState<T> {
    SingleValue(Parts parts, TypeSerializer<T> serializer) throws Exception {
        super(parts, serializer);
    }

    /** A new copy of the current key's value, or null. */
    final @Nullable T read() throws Exception {
        Key key = key();
        Reader reader = new Reader();
        rows.scan(key, Times.START, Times.END, reader);
        if (reader.refreshed != null) {
            rows.put(key, ttl.now(), reader.refreshed);
        }
        return reader.value;
    }

    final void write(@Nullable T value) throws Exception {
        Key key = key();
        if (value == null) {
            clear(key);
        } else {
            long now = ttl.now();
            rows.put(key, now, rows.state().encode(value));
            ttl.wakeFor(now);
        }
    }

    @Override
    final StockEntry.Reader inherit(StockState stock, StockState.Declaration stored) {
        var values = new StockValues<>(stock, stored.name(), stored.type(), serializer, ttl);
        return entry -> {
            StockValues.Stamped<T> held = values.read(entry.value());
            if (held.value() != null && ttl.isAlive(held.stamp())) {
                if (rows.holdsAtLeast(entry.key(), 1)) {
                    throw values.collision(entry);
                }
                rows.add(entry.key(), held.stamp(), 0, 0, rows.state().encode(held.value()));
                ttl.wakeFor(held.stamp());
            }
        };
    }

    @Override
    final long stampOf(Cursor<T> entry) {
        return entry.order() + entry.mark();
    }

    @Override
    final long markAfterMove(Cursor<T> entry) {
        return 0;
    }

    private final class Reader implements TimedRows.Visitor<T> {
        @Nullable
        T value;

        @Nullable
        RowBytes refreshed;

        @Override
        public Verdict visit(Key key, Cursor<T> entry) throws IOException {
            long stamp = stampOf(entry);
            if (!ttl.isAlive(stamp)) {
                return Verdict.REMOVE_AND_STOP;
            }
            value = entry.row();
            refreshed = ttl.isRefreshedByRead(stamp) ? entry.rowBytes() : null;
            return Verdict.STOP;
        }
    }
}
