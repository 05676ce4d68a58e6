package dev.braid.engine.index;

import dev.braid.engine.index.TimedRows.Listener;
import dev.braid.engine.index.TimedRows.Verdict;
import dev.braid.engine.index.TimedRows.Visitor;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.util.Arrays;

/**
 * The first few rows of each key of a {@link TimedRows}. They sit in one time index with the rows of other keys, and a
 * sparse index in memory finds them. One write and one delete then serve a page of rows, and a probe that finds nothing
 * reads nothing. Callers pass a key's group, which they have already computed.
 */
final class PackedRows<T> {
    private final KeyGroups groups;
    private final TimeIndex<T> byTime;
    private final SparseKeyIndex[] indexes;
    private final SparseKeyIndexLog<T> log;
    private final long[] times = new long[SparseKeyIndex.MOST_ROWS_PER_KEY];

    /** Each group must be {@linkplain #restore restored} before it is used. */
    PackedRows(PagedState<T> state, int slot, SparseKeyIndexLog<T> log) throws IOException {
        this.groups = state.storage().groups();
        this.byTime = new TimeIndex<>(state, slot);
        this.log = log;
        this.indexes = new SparseKeyIndex[groups.count()];
        Arrays.setAll(indexes, group -> new SparseKeyIndex(state.storage().indexMemory()));
    }

    /** Rebuilds a group's index. With less memory or more groups than before, some rows have to be paged. */
    void restore(int group, PagedRows<T> overflow) throws IOException {
        try (Cursor<T> rows = byTime.open(group)) {
            indexes[group].expect(rows.size());
            if (!rows.first() || log.replay(group, rows.order(), rows.size(), indexes[group])) {
                return;
            }
            indexes[group].clear();
            for (boolean more = true; more; ) {
                Key key = Key.of(rows.id());
                if (indexes[group].add(SparseKeyIndex.printOf(key), rows.order())) {
                    more = rows.next();
                } else {
                    overflow.add(key, group, rows.order(), rows.flags(), rows.mark(), rows.rowBytes());
                    more = rows.remove();
                }
            }
        }
        log.rewrite(group, indexes[group]);
    }

    /** A time that no row is before. */
    long earliest() {
        return byTime.earliest();
    }

    /** Returns false, and adds nothing, if the sparse index refuses the row. */
    boolean add(Key key, int group, long time, int flags, long mark, RowBytes row) throws IOException {
        int print = SparseKeyIndex.printOf(key);
        if (!indexes[group].add(print, time)) {
            return false;
        }
        log.add(group, print, time);
        byTime.put(key, time, flags, mark, row);
        return true;
    }

    /** The most rows that the key can have. It reads no page. */
    int mostRows(Key key, int group) {
        return indexes[group].find(key, times);
    }

    /** The times at which the key may have a row, in ascending order. It reads no page. */
    long[] possibleTimes(Key key, int group) {
        return Arrays.copyOf(times, indexes[group].find(key, times));
    }

    /** Returns false if the visitor stopped. */
    boolean scan(Key key, int group, long from, long through, Visitor<T> visitor) throws Exception {
        int candidates = indexes[group].find(key, times);
        for (int i = 0; i < candidates; i++) {
            long time = times[i];
            if (time < from || time > through) {
                continue;
            }
            try (Cursor<T> rows = byTime.open(group)) {
                Verdict verdict = rows.find(time, key.bytes()) ? visitor.visit(key, rows) : Verdict.KEEP;
                if (verdict.removes) {
                    rows.remove();
                    indexes[group].remove(key, time);
                    log.removedEarly(group, indexes[group]);
                }
                if (verdict.stops) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Removes the rows at or before a time. Returns false if the budget is spent first. */
    boolean expire(long through, WorkBudget budget, Listener<T> listener) throws Exception {
        return byTime.drain(through, budget, row -> expireRow(row, listener)) && log.expire(through, budget);
    }

    private long expireRow(Cursor<T> row, Listener<T> listener) throws Exception {
        Key key = Key.of(row.id());
        int group = groups.of(key);
        indexes[group].remove(key, row.order());
        if (indexes[group].size() == 0) {
            log.rewrite(group, indexes[group]);
        }
        listener.expired(key, row);
        return TimeIndex.DONE;
    }

    /** Visits the key of every row. */
    void forEachKey(PagedState.KeyVisitor visitor) throws Exception {
        for (int group = 0; group < groups.count(); group++) {
            try (Cursor<T> rows = byTime.open(group)) {
                for (boolean more = rows.first(); more; more = rows.next()) {
                    visitor.visit(Key.of(rows.id()));
                }
            }
        }
    }
}
