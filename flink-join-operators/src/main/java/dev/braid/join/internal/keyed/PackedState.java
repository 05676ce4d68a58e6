package dev.braid.join.internal.keyed;

import dev.braid.common.Times;
import dev.braid.engine.index.TimedRows;
import dev.braid.engine.index.TimedRows.Verdict;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/**
 * State whose entries are {@link TimedRows}, at the clock's time of their first write. The entries of many keys then
 * share a page, reading a key that has none costs no read, and the order of the pages is that of expiry.
 */
abstract class PackedState<T> extends HostedState {
    final TimedRows<T> rows;
    final TypeSerializer<T> serializer;

    /** An entry that was written again, or got its TTL, after the time at which it lies. */
    private record Survivor(Key key, long start, long mark, RowBytes bytes) {}

    PackedState(Parts parts, TypeSerializer<T> serializer) throws Exception {
        super(parts);
        this.serializer = serializer;
        rows = new TimedRows<>(parts.context().storage(), parts.name(), serializer);
        ttl.wakeFor(rows.earliest());
    }

    abstract long stampOf(Cursor<T> entry);

    /** The mark that the entry keeps when it is moved to the time from which it ages. */
    abstract long markAfterMove(Cursor<T> entry);

    @Override
    final void clear(Key key) throws Exception {
        rows.scan(key, Times.START, Times.END, (same, entry) -> Verdict.REMOVE);
    }

    @Override
    final boolean cleanUp(WorkBudget budget) throws Exception {
        List<Survivor> survivors = new ArrayList<>();
        boolean done = rows.expire(ttl.cleanThrough(), budget, (key, entry) -> {
            if (ttl.isAlive(stampOf(entry))) {
                RowBytes bytes = entry.rowBytes();
                budget.copied(bytes.length());
                survivors.add(new Survivor(key, ttl.startOf(stampOf(entry)), markAfterMove(entry), bytes));
            }
        });
        for (Survivor survivor : survivors) {
            rows.add(survivor.key(), survivor.start(), 0, survivor.mark(), survivor.bytes());
        }
        if (done) {
            ttl.wakeFor(rows.earliest());
        }
        return done;
    }

    @Override
    final void forEachKey(PagedState.KeyVisitor visitor) throws Exception {
        rows.forEachKey(visitor);
    }
}
