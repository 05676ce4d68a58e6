package dev.braid.flinksql.internal.temporal;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table's versions: for each key a tree by time, in which an entry without a row is a retraction.
 *
 * <p>A late fact is joined with the versions that are left, so they go exactly when Flink's do. That is in a round that
 * has a fact of the key, or that passes the earliest version to have come since the key was last pruned. Such a key has
 * one place in an index, which its tree's tag repeats.
 */
final class SqlVersions {
    /** The place of a key that is to be pruned in the round that is running. */
    private static final long THIS_ROUND = Times.START + 1;

    private final PagedState<RowData> state;
    private final TimeIndex<RowData> due;
    private final KeyGroupCounter freed;

    SqlVersions(OperatorContext<?> context, TypeInformation<RowData> type) throws Exception {
        String name = SqlTemporalJoin.TABLE;
        state = context.storage().pagedState(name, context.serializer(type)).holdingRowsOf(name);
        due = new TimeIndex<>(state, 0);
        OperatorMetrics metrics = context.metrics().of(name);
        metrics.held(state);
        freed = metrics.count("rowsExpired");
    }

    /** Records the key's row from this time on, or that it has none. Of equal times the later call wins. */
    void put(Key key, long time, @Nullable RowData row) throws IOException {
        try (Cursor<RowData> at = state.open(key)) {
            at.put(time, Cursor.NO_ID, 0, 0, row == null ? null : state.encode(row));
            schedule(key, at, time);
        }
    }

    /** The row for a fact of the running round, if there is one. */
    @Nullable
    RowData asOf(Key key, long time) throws IOException {
        try (Cursor<RowData> at = state.open(key)) {
            if (at.size() > 1 || at.tag() != 0) {
                schedule(key, at, THIS_ROUND);
            }
            return at.seekBefore(Times.plus(time, 1), Cursor.NO_ID) && at.hasRow() ? at.row() : null;
        }
    }

    boolean hasAny(Key key) throws IOException {
        try (Cursor<RowData> at = state.open(key)) {
            return at.size() > 0;
        }
    }

    /** Frees each due key's versions before the one that holds at the watermark. Returns whether no key is left. */
    boolean prune(long watermark, WorkBudget budget, ThrowingConsumer<Key, IOException> visited) throws Exception {
        return due.drain(watermark, budget, place -> {
            Key key = Key.of(place.id());
            try (Cursor<RowData> at = state.open(key)) {
                while (at.first() && at.next() && at.order() <= watermark) {
                    budget.visited();
                    at.first();
                    free(key, at);
                }
                at.setTag(0);
            }
            visited.accept(key);
            return TimeIndex.DONE;
        });
    }

    void clear(Key key) throws IOException {
        try (Cursor<RowData> at = state.open(key)) {
            if (at.tag() != 0) {
                due.remove(key, Marks.unpack(at.tag()));
            }
            while (at.first()) {
                free(key, at);
            }
        }
    }

    private void free(Key key, Cursor<RowData> version) throws IOException {
        freed.add(state.storage().groups().of(key), version.hasRow() ? 1 : 0);
        version.remove();
    }

    private void schedule(Key key, Cursor<RowData> at, long time) throws IOException {
        if (at.tag() != 0) {
            long place = Marks.unpack(at.tag());
            if (place <= time) {
                return;
            }
            due.remove(key, place);
        }
        due.put(key, time, 0, 0, null);
        at.setTag(Marks.pack(time));
    }
}
