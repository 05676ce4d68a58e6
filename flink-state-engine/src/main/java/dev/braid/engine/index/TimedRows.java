package dev.braid.engine.index;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/**
 * Rows that are probed by key and range of time, and expire in order of time. A row lives in one of two places. The
 * first few rows of a key are {@linkplain PackedRows packed} with those of other keys. The rest, and all that the index
 * of packed rows has no room for, are {@linkplain PagedRows paged} in the key's own tree.
 */
public final class TimedRows<T> {
    // The slots tell a key group's trees apart, and are part of the stored format.
    private static final int PACKED_SLOT = 0;
    private static final int PAGED_KEYS_SLOT = 1;
    private static final int SPOOL_SLOT = 2;
    private static final int QUEUE_SLOT = 3;
    private static final int LOG_SLOT = 4;

    private final PagedState<T> state;
    private final KeyGroups groups;
    private final PackedRows<T> packed;
    private final PagedRows<T> paged;
    private final GroupTrees<T> queues;

    public TimedRows(Storage storage, String name, TypeSerializer<T> serializer) throws Exception {
        state = storage.pagedState(name, serializer)
                .sharingSlot(PACKED_SLOT, at -> Key.of(at.id()))
                .sharingSlot(QUEUE_SLOT, TimedRows::keyOfQueued);
        groups = storage.groups();
        packed = new PackedRows<>(
                state, PACKED_SLOT, new SparseKeyIndexLog<>(state.withOwnCounts(name + ".log"), LOG_SLOT));
        paged = new PagedRows<>(state, PAGED_KEYS_SLOT);
        queues = new GroupTrees<>(state, QUEUE_SLOT);
        state.listingKeysBy(paged::forSomeKeys);
        for (int group = 0; group < groups.count(); group++) {
            paged.restore(group);
            packed.restore(group, paged);
        }
    }

    public PagedState<T> state() {
        return state;
    }

    /** A time that no row is before. */
    public long earliest() {
        return Math.min(packed.earliest(), paged.earliest());
    }

    /** Returns how many rows the key has paged if this one went there too, and otherwise zero. */
    public long add(Key key, long time, int flags, long mark, RowBytes row) throws IOException {
        int group = groups.of(key);
        return packed.add(key, group, time, flags, mark, row) ? 0 : paged.add(key, group, time, flags, mark, row);
    }

    /**
     * A tree for the owner's rows that are not yet to be found by key. They count as held. A row's id is eight bytes of
     * the owner's and then its key.
     */
    public Cursor<T> openQueue(int group) throws IOException {
        return queues.open(group);
    }

    private static Key keyOfQueued(Cursor<?> queued) {
        byte[] id = queued.id();
        return Key.of(Arrays.copyOfRange(id, Long.BYTES, id.length));
    }

    /** Visits the key's rows from one time through another. The visitor must not add rows here. */
    public void scan(Key key, long from, long through, Visitor<T> visitor) throws Exception {
        int group = groups.of(key);
        if (packed.scan(key, group, from, through, visitor)) {
            paged.scan(key, group, from, through, visitor);
        }
    }

    /**
     * Scans until the budget is spent, from the bookmark if the key's group has it set.
     *
     * @return whether the scan is complete; otherwise the bookmark is set for the next call
     */
    public boolean scan(Key key, long from, long through, WorkBudget budget, Bookmark mark, Visitor<T> visitor)
            throws Exception {
        int group = groups.of(key);
        if (!mark.isSet(group) && !packed.scan(key, group, from, through, visitor)) {
            return true;
        }
        return paged.scan(key, group, from, through, budget, mark, visitor);
    }

    /** As {@link #scan(Key, long, long, Visitor)}, in order of time. */
    public void scanInOrder(Key key, long from, long through, Visitor<T> visitor) throws Exception {
        int group = groups.of(key);
        long next = from;
        for (long time : packed.possibleTimes(key, group)) {
            if (time >= from && time <= through) {
                if ((next < time && !paged.scan(key, group, next, time - 1, visitor))
                        || !packed.scan(key, group, time, time, visitor)) {
                    return;
                }
                next = time;
            }
        }
        paged.scan(key, group, next, through, visitor);
    }

    /**
     * For a key with at most one row: replaces that, with the mark that makes the sum of its time and its mark {@code
     * time}, or adds it. Changing a packed row rewrites its whole page, which is cheap only while the cache holds every
     * page. So once the cache is full, such a row moves to the key's own.
     */
    public void put(Key key, long time, RowBytes row) throws Exception {
        int group = groups.of(key);
        Visitor<T> replace = (same, old) -> {
            old.replace(time - old.order(), 0, 0, row);
            return Verdict.STOP;
        };
        boolean moves = state.storage().cache().isFull();
        if (!packed.scan(
                key, group, Times.START, Times.END, moves ? (same, old) -> Verdict.REMOVE_AND_STOP : replace)) {
            if (moves) {
                paged.add(key, group, time, 0, 0, row);
            }
        } else if (paged.scan(key, group, Times.START, Times.END, replace)) {
            add(key, time, 0, 0, row);
        }
    }

    /** Visits each key that has rows, perhaps more than once. It scans the whole state, so it is for a restore. */
    public void forEachKey(PagedState.KeyVisitor visitor) throws Exception {
        packed.forEachKey(visitor);
        state.forEachKey(visitor);
    }

    /** Whether the key holds this many rows. Packed rows are read only when they could decide it. */
    public boolean holdsAtLeast(Key key, long wanted) throws Exception {
        int group = groups.of(key);
        long[] held = {paged.size(key, group)};
        if (held[0] < wanted && held[0] + packed.mostRows(key, group) >= wanted) {
            packed.scan(
                    key,
                    group,
                    Times.START,
                    Times.END,
                    (same, row) -> ++held[0] < wanted ? Verdict.KEEP : Verdict.STOP);
        }
        return held[0] >= wanted;
    }

    /**
     * Removes the rows at or before a time, showing each to the listener first.
     *
     * @return whether none is left; otherwise the budget is spent
     */
    public boolean expire(long through, WorkBudget budget, Listener<T> listener) throws Exception {
        return packed.expire(through, budget, listener) && paged.expire(through, budget, listener);
    }

    /**
     * Moves every row to a new time, for an owner that keeps a second time as the sum of a row's time and its mark.
     * {@code newTime} is given that sum, which stays. Rows pass through a spool in state, so the heap stays bounded.
     */
    public void retime(LongUnaryOperator newTime) throws Exception {
        TimeIndex<T> spool = new TimeIndex<>(state, SPOOL_SLOT);
        long[] spooled = {0};
        expire(
                Times.END,
                WorkBudget.unlimited(),
                (key, row) -> spool.put(key, spooled[0]++, row.flags(), row.order() + row.mark(), row.rowBytes()));
        spool.drain(Times.END, WorkBudget.unlimited(), row -> {
            long time = newTime.applyAsLong(row.mark());
            add(Key.of(row.id()), time, row.flags(), row.mark() - time, row.rowBytes());
            return TimeIndex.DONE;
        });
    }

    /** Looks at a row, and may set its flags, but does not move the cursor. */
    @FunctionalInterface
    public interface Visitor<T> {
        Verdict visit(Key key, Cursor<T> row) throws Exception;
    }

    /** What a scan does with the row that it has just shown. */
    public enum Verdict {
        KEEP(false, false),
        REMOVE(true, false),
        /** Keeps the row and ends the scan. */
        STOP(false, true),
        REMOVE_AND_STOP(true, true);

        final boolean removes;
        final boolean stops;

        Verdict(boolean removes, boolean stops) {
            this.removes = removes;
            this.stops = stops;
        }
    }

    /** Sees each row as it expires, and does not move the cursor. */
    @FunctionalInterface
    public interface Listener<T> {
        void expired(Key key, Cursor<T> row) throws Exception;
    }
}
