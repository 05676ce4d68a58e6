package dev.braid.join.internal.enrich;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.table.Change;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.LateChanges;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * The history of a table: for each key a tree with one entry for each time at which its row changed. An entry without
 * a row is a delete or an expiry. Its first mark is the change's version; its second, added to its time, gives the time
 * from which it ages. What a fact finds follows from times alone, never from whether pruning has run.
 *
 * <p>A key with something to prune has one place in an index, which its tree's tag repeats.
 */
public final class Versions<V> {
    private static final int SNAPSHOT = 1;
    /** The change had no version, and the entry carries on that of the one before. */
    private static final int INHERITS = 2;
    /** The row outlived a TTL, and was not deleted. */
    private static final int EXPIRED = 4;
    /** A snapshot row without a timestamp, whose true age is unknown. */
    private static final int AGELESS = 8;
    /** Earlier versions of the key may have been lost before they were read. */
    private static final int AFTER_GAP = 16;

    private static final long NEVER = Times.END;

    private final OperatorContext<?> context;
    private final FoldRules rules;
    private final Ages ages;
    private final PagedState<V> state;
    private final TimeIndex<V> index;
    private final KeyGroupCounter stale;
    private final KeyGroupCounter pruned;
    private final KeyGroupCounter late;
    private final LateChanges lateChanges;

    /** The name is that of the state and of its metrics, and is the input's label if the rows are a table's. */
    public Versions(OperatorContext<?> context, String name, TypeInformation<V> type, FoldRules rules, Ages ages)
            throws Exception {
        this.context = context;
        this.rules = rules;
        this.ages = ages;
        state = context.storage().pagedState(name, context.serializer(type)).holdingRowsOf(name);
        index = new TimeIndex<>(state, 0);
        OperatorMetrics metrics = context.metrics().of(name);
        metrics.held(state);
        late = metrics.count("rowsLate");
        lateChanges = new LateChanges(context);
        stale = metrics.count("rowsStale");
        pruned = metrics.count("rowsExpired");
        if (ages.storeAndCheckShortened(context.storage().counters(), name)) {
            state.forEachKey(key -> {
                try (Cursor<V> entries = state.open(key)) {
                    schedule(key, entries);
                }
            });
        }
    }

    public Found<V> asOf(Key key, long time) throws IOException {
        try (Cursor<V> entry = state.open(key)) {
            if (!seekAsOf(entry, time)) {
                return Found.none(Miss.NO_VERSION_YET);
            }
            long since = since(entry);
            if (since == Times.START) {
                return entry.hasRow() ? Found.row(entry.row(), since) : Found.none(reasonOf(entry));
            }
            long lastAlive = entry.hasRow() ? Ages.end(since, ages.ttl()) : since;
            if (time > Ages.end(lastAlive, ages.remembered())) {
                return Found.none(Miss.NO_VERSION_YET);
            } else if (!entry.hasRow()) {
                return Found.none(reasonOf(entry));
            }
            boolean ageless = has(entry, AGELESS);
            if (time > lastAlive || (!ageless && time > Ages.end(since, ages.maxAge()))) {
                return Found.none(Miss.TOO_OLD);
            }
            return Found.row(entry.row(), ageless ? Times.START : since);
        }
    }

    /** The time of the key's oldest version, if that is after the given time and earlier ones may be missing. */
    public OptionalLong unknownUntil(Key key, long time) throws IOException {
        try (Cursor<V> oldest = state.open(key)) {
            return oldest.first() && oldest.order() > time && has(oldest, AFTER_GAP)
                    ? OptionalLong.of(oldest.order())
                    : OptionalLong.empty();
        }
    }

    /** Records a change that came when the table's time was closed through {@code closed}. A late one is reported. */
    public void add(KeyedChange<V> given, long time, long closed) throws IOException {
        if (time == Times.END || (time == Times.START && given.isUpsert() && !given.snapshot())) {
            throw new IllegalStateException("A table row of \"" + context.uid() + "\" has no timestamp. Give the"
                    + " table's input a WatermarkStrategy with a timestamp assigner, mark the row as a snapshot"
                    + " row, or use a LookupJoin");
        }
        KeyedChange<V> change = rules.forHistory(given);
        long from;
        try (Cursor<V> entries = state.open(change.key())) {
            if (change.snapshot()) {
                from = addSnapshot(entries, change, time, closed);
            } else if (time != Times.START) {
                // History comes in order, but a savepoint may hold versions that were emitted ahead of their time.
                from = change.isHistory() && seekAsOf(entries, Times.END) ? Math.max(time, entries.order()) : time;
                put(entries, change, from, time);
            } else if (seekAsOf(entries, Times.END) && !entries.hasRow() && change.version() == Change.NO_VERSION) {
                // A tombstone that follows its delete.
                return;
            } else {
                from = afterNewest(entries, closed);
                put(entries, change, from, from > Times.LOADED ? from : Times.START);
            }
            schedule(change.key(), entries);
        }
        if (from <= closed && closed > Times.LOADED) {
            late.add(groupOf(change.key()), 1);
            lateChanges.report(closed);
        }
    }

    /**
     * A snapshot row holds from the start of time. One that is taken again after streamed changes would lie hidden
     * under them, so it also holds from its own time. Returns the time from which it tells something new.
     */
    private long addSnapshot(Cursor<V> entries, KeyedChange<V> change, long time, long closed) throws IOException {
        long own = time == Times.START ? afterNewest(entries, closed) : time;
        boolean followsChanges = seekAsOf(entries, own) && entries.order() != Times.START && !bars(entries, change);
        if (!followsChanges || !entries.find(Times.START, Cursor.NO_ID)) {
            put(entries, change, Times.START, time);
        }
        if (followsChanges) {
            put(entries, change, own, time);
        }
        return followsChanges ? own : Times.START;
    }

    /** The date of a change without a timestamp: it came after the key's newest version, and after what has closed. */
    private long afterNewest(Cursor<V> entries, long closed) throws IOException {
        long newest = seekAsOf(entries, Times.END) ? Math.max(entries.order(), since(entries)) : Times.START;
        return Math.min(Times.plus(Math.max(newest, closed), 1), Times.END - 1);
    }

    /**
     * Keeps a key's versions rising with time: a change that the table would ignore is dropped, whichever came first.
     */
    private void put(Cursor<V> entries, KeyedChange<V> change, long from, long since) throws IOException {
        boolean follows = seekAsOf(entries, from);
        if (follows && bars(entries, change)) {
            stale.add(groupOf(change.key()), 1);
            return;
        }
        boolean inherits = change.version() == Change.NO_VERSION;
        long version = inherits && follows ? version(entries) : change.version();
        int flags = (change.snapshot() ? SNAPSHOT : 0)
                | (inherits ? INHERITS : 0)
                | (change.afterGap() ? AFTER_GAP : 0)
                | (change.op() == KeyedChange.Op.FORGET ? EXPIRED : 0)
                | (since == Times.START ? AGELESS : 0);
        RowBytes row = change.isUpsert() ? state.encode(change.row()) : null;
        entries.put(from, Cursor.NO_ID, flags, Marks.pack(version), since - from, 0, row);

        boolean more = !inherits && entries.seek(from + 1, Cursor.NO_ID);
        while (more
                && !has(entries, INHERITS)
                && !rules.applies(version(entries), has(entries, SNAPSHOT), version, change.snapshot())) {
            stale.add(groupOf(change.key()), 1);
            more = entries.remove();
        }
    }

    private boolean bars(Cursor<V> entry, KeyedChange<V> change) {
        return !rules.applies(change.version(), change.snapshot(), version(entry), has(entry, SNAPSHOT));
    }

    /** Frees what no fact after {@code through} can see, and returns whether nothing is due any more. */
    public boolean prune(long through, WorkBudget budget) throws Exception {
        return through <= Times.LOADED || index.drain(through, budget, due -> prune(Key.of(due.id()), through, budget));
    }

    private long prune(Key key, long through, WorkBudget budget) throws IOException {
        try (Cursor<V> entries = state.open(key)) {
            long due = dueOf(entries);
            // The first step is taken whatever the budget says, so that every visit makes progress.
            for (boolean may = true; may && due != NEVER && due <= through; may = !budget.isSpent()) {
                budget.visited();
                retireOldest(key, entries, through);
                due = dueOf(entries);
            }
            if (entries.size() > 0) {
                entries.setTag(due == NEVER ? 0 : Marks.pack(due));
            }
            return due == NEVER ? TimeIndex.DONE : due;
        }
    }

    private void retireOldest(Key key, Cursor<V> entries, long through) throws IOException {
        boolean superseded = entries.first() && entries.next() && entries.order() <= through;
        entries.first();
        long from = entries.order();
        long since = since(entries);
        if (!superseded && since == Times.START) {
            // As in any table, what has no time starts to age with the first time that closes.
            RowBytes row = entries.hasRow() ? entries.rowBytes() : null;
            entries.put(from, Cursor.NO_ID, entries.flags(), entries.mark(), through - from, 0, row);
            return;
        }
        if (entries.hasRow()) {
            pruned.add(groupOf(key), 1);
        }
        if (superseded || !entries.hasRow()) {
            entries.remove();
        } else {
            long lastAlive = Ages.end(since, ages.ttl());
            entries.put(from, Cursor.NO_ID, entries.flags() | EXPIRED, entries.mark(), lastAlive - from, 0, null);
        }
    }

    /** The closed time at which the key's oldest entry is to be freed, emptied or dated. */
    private long dueOf(Cursor<V> entries) throws IOException {
        if (!entries.first()) {
            return NEVER;
        }
        long span = entries.hasRow() ? ages.ttl() : ages.marked();
        long since = since(entries);
        long own = since == Times.START && span != Long.MAX_VALUE ? Times.LOADED + 1 : Ages.end(since, span);
        return entries.next() ? Math.min(own, entries.order()) : own;
    }

    private void schedule(Key key, Cursor<V> entries) throws IOException {
        long due = dueOf(entries);
        long place = entries.tag() == 0 ? NEVER : Marks.unpack(entries.tag());
        if (due < place) {
            if (place != NEVER) {
                index.remove(key, place);
            }
            index.put(key, due, 0, 0, null);
            entries.setTag(Marks.pack(due));
        }
    }

    private int groupOf(Key key) {
        return context.storage().groups().of(key);
    }

    /** No entry is at the end of time, so a bound that clamps there loses none. */
    private static boolean seekAsOf(Cursor<?> entries, long time) throws IOException {
        return entries.seekBefore(Times.plus(time, 1), Cursor.NO_ID);
    }

    private static long since(Cursor<?> entry) {
        return entry.order() + entry.mark(1);
    }

    private static long version(Cursor<?> entry) {
        return Marks.unpack(entry.mark());
    }

    private static boolean has(Cursor<?> entry, int flag) {
        return (entry.flags() & flag) != 0;
    }

    private static Miss reasonOf(Cursor<?> entry) {
        return has(entry, EXPIRED) ? Miss.TOO_OLD : Miss.DELETED;
    }
}
