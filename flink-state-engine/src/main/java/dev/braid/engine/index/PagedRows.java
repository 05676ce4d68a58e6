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
 * The rows of a {@link TimedRows} that lie in their key's own tree. For expiry, a time index has one entry for each
 * such key, at a time that none of its rows is before and that the tree's tag repeats. A filter of those keys spares
 * the others a read. Callers pass a key's group, which they have already computed.
 */
final class PagedRows<T> {
    private final PagedState<T> state;
    private final KeyGroups groups;
    private final TimeIndex<T> pagedKeys;
    private final KeyFilter[] filters;

    /** Each group must be {@linkplain #restore restored} before it is used. */
    PagedRows(PagedState<T> state, int slot) throws IOException {
        this.state = state;
        this.groups = state.storage().groups();
        this.pagedKeys = new TimeIndex<>(state, slot);
        this.filters = new KeyFilter[groups.count()];
        Arrays.setAll(filters, group -> new KeyFilter(state.storage().indexMemory()));
    }

    /** Rebuilds a group's filter. */
    void restore(int group) throws IOException {
        KeyFilter filter = filters[group];
        try (Cursor<T> keys = pagedKeys.open(group)) {
            long left = keys.size();
            for (boolean more = keys.first(); more && filter.isExact(); more = keys.next(), left--) {
                filter.add(Key.of(keys.id()));
            }
            filter.addUnlisted(left);
        }
    }

    /** A time that no row is before. */
    long earliest() {
        return pagedKeys.earliest();
    }

    /** Returns how many rows the key now has here. */
    long add(Key key, int group, long time, int flags, long mark, RowBytes row) throws IOException {
        try (Cursor<T> rows = state.open(key)) {
            rows.put(time, rows.nextId(), flags, mark, row);
            if (rows.size() == 1 || time < rows.tag()) {
                if (rows.size() > 1) {
                    pagedKeys.remove(key, rows.tag());
                } else {
                    filters[group].add(key);
                }
                rows.setTag(time);
                pagedKeys.put(key, time, 0, 0, null);
            }
            return rows.size();
        }
    }

    /** How many rows the key has here. */
    long size(Key key, int group) throws IOException {
        if (!filters[group].mayHave(key)) {
            return 0;
        }
        try (Cursor<T> rows = state.open(key)) {
            return rows.size();
        }
    }

    /** Returns false if the visitor stopped. */
    boolean scan(Key key, int group, long from, long through, Visitor<T> visitor) throws Exception {
        if (!filters[group].mayHave(key)) {
            return true;
        }
        try (Cursor<T> rows = state.open(key)) {
            for (boolean more = rows.seek(from, Cursor.NO_ID); more && rows.order() <= through; ) {
                Verdict verdict = visitor.visit(key, rows);
                more = verdict.removes ? remove(key, group, rows) : !verdict.stops && rows.next();
                if (verdict.stops) {
                    return false;
                }
            }
        }
        return true;
    }

    /**
     * Scans until the budget is spent, from the bookmark if the group has it set.
     *
     * @return whether the scan is complete; otherwise the bookmark is set for the next call
     */
    boolean scan(Key key, int group, long from, long through, WorkBudget budget, Bookmark mark, Visitor<T> visitor)
            throws Exception {
        Bookmark resumed = mark.isSet(group) ? mark : null;
        if (resumed == null && !filters[group].mayHave(key)) {
            return true;
        }
        try (Cursor<T> rows = state.open(key)) {
            boolean more = resumed == null ? rows.seek(from, Cursor.NO_ID) : resumed.resume(group, from, rows);
            // The first row is visited whatever the budget says, so that every call makes progress.
            for (boolean may = true; more && rows.order() <= through; may = !budget.isSpent()) {
                if (!may) {
                    mark.setAt(group, rows);
                    return false;
                }
                budget.visited();
                Verdict verdict =
                        resumed != null && resumed.predates(group, rows) ? Verdict.KEEP : visitor.visit(key, rows);
                more = verdict.removes ? remove(key, group, rows) && !verdict.stops : !verdict.stops && rows.next();
            }
        }
        if (resumed != null) {
            resumed.clear(group);
        }
        return true;
    }

    private boolean remove(Key key, int group, Cursor<T> row) throws IOException {
        if (row.size() == 1) {
            pagedKeys.remove(key, row.tag());
            filters[group].remove(key);
        }
        return row.remove();
    }

    /** Removes the rows at or before a time. Returns false if the budget is spent first. */
    boolean expire(long through, WorkBudget budget, Listener<T> listener) throws Exception {
        return pagedKeys.drain(through, budget, entry -> expireKey(entry, through, budget, listener));
    }

    private long expireKey(Cursor<T> entry, long through, WorkBudget budget, Listener<T> listener) throws Exception {
        Key key = Key.of(entry.id());
        int group = groups.of(key);
        try (Cursor<T> rows = state.open(key)) {
            boolean more = rows.first();
            // The first row goes whatever the budget says, so that every visit makes progress.
            for (boolean may = true; more && may && rows.order() <= through; may = !budget.isSpent()) {
                budget.visited();
                listener.expired(key, rows);
                more = rows.remove();
            }
            if (!more) {
                filters[group].remove(key);
                return TimeIndex.DONE;
            }
            rows.setTag(rows.order());
            return rows.tag();
        }
    }

    /** Visits about so many keys, evenly from all groups, without reading their trees. */
    void forSomeKeys(long limit, PagedState.KeyVisitor visitor) throws Exception {
        long ofGroup = Math.max(1, limit / groups.count());
        for (int group = 0; group < groups.count(); group++) {
            try (Cursor<T> keys = pagedKeys.open(group)) {
                long left = ofGroup;
                for (boolean more = keys.first(); more; more = --left > 0 && keys.next()) {
                    visitor.visit(Key.of(keys.id()));
                }
            }
        }
    }
}
