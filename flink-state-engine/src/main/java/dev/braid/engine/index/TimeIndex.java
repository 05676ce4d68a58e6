package dev.braid.engine.index;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Entries of many keys in order of time, in one tree for each key group. A page is thus a slice of time, written once
 * and deleted once for all the entries in it, where Flink would write and delete a timer for each. What is left in the
 * tree is the checkpointed cursor of a drain.
 */
public final class TimeIndex<T> {
    /** A handler's answer when the entry is done with. */
    public static final long DONE = Times.END;

    private final GroupTrees<T> trees;
    private final KeyGroups groups;

    /** No entry of the group is earlier. A removal may leave it too low until the next drain. */
    private final long[] earliest;

    private long earliestOfAll = Times.END;
    private int drainingGroup;

    /** The slot tells the time indexes of one paged state apart, and is part of the stored format. */
    public TimeIndex(PagedState<T> state, int slot) throws IOException {
        this.trees = new GroupTrees<>(state, slot);
        this.groups = state.storage().groups();
        this.earliest = new long[groups.count()];
        for (int group = 0; group < earliest.length; group++) {
            try (Cursor<T> entries = open(group)) {
                earliest[group] = entries.first() ? entries.order() : Times.END;
                earliestOfAll = Math.min(earliestOfAll, earliest[group]);
            }
        }
    }

    /** A time that no entry is before. */
    public long earliest() {
        return earliestOfAll;
    }

    /** Adds or replaces the key's one entry at this time. Its id is the key's bytes. */
    public void put(Key key, long time, int flags, long mark, @Nullable RowBytes row) throws IOException {
        int group = groups.of(key);
        try (Cursor<T> entries = open(group)) {
            entries.put(time, key.bytes(), flags, mark, row);
        }
        added(group, time);
    }

    /** Adds an entry after all others of its time. Its id is not the key, which only chooses the group. */
    public void append(Key key, long time, int flags, long mark, RowBytes row) throws IOException {
        append(key, time, flags, mark, 0, row);
    }

    /** Adds an entry with two marks after all others of its time. */
    public void append(Key key, long time, int flags, long mark, long second, RowBytes row) throws IOException {
        int group = groups.of(key);
        try (Cursor<T> entries = open(group)) {
            entries.put(time, entries.nextId(), flags, mark, second, 0, row);
        }
        added(group, time);
    }

    /** As {@link #append}, for an entry whose key {@link #keyOf} is to give back. */
    public void appendKeyed(Key key, long time, long mark, RowBytes row) throws IOException {
        appendNote(groups.of(key), time, key.bytes(), mark, row);
    }

    public static Key keyOf(Cursor<?> appended) {
        return Key.of(noteOf(appended));
    }

    /** As {@link #append}, with bytes that {@link #noteOf} is to give back. */
    void appendNote(int group, long time, byte[] note, long mark, @Nullable RowBytes row) throws IOException {
        try (Cursor<T> entries = open(group)) {
            byte[] sequence = entries.nextId();
            byte[] id = Arrays.copyOf(sequence, sequence.length + note.length);
            System.arraycopy(note, 0, id, sequence.length, note.length);
            entries.put(time, id, 0, mark, row);
        }
        added(group, time);
    }

    /** The note follows the sequence number, whose first byte is the number of those that remain. */
    static byte[] noteOf(Cursor<?> appended) {
        byte[] id = appended.id();
        return Arrays.copyOfRange(id, 1 + id[0], id.length);
    }

    void clear(int group) throws IOException {
        if (earliest[group] != Times.END) {
            try (Cursor<T> entries = open(group)) {
                for (boolean more = entries.first(); more; ) {
                    more = entries.remove();
                }
            }
            earliest[group] = Times.END;
        }
    }

    public void remove(Key key, long time) throws IOException {
        try (Cursor<T> entries = open(groups.of(key))) {
            if (entries.find(time, key.bytes())) {
                entries.remove();
            }
        }
    }

    /** For reading, changing flags and removing; entries are added through this class. */
    public Cursor<T> open(int group) throws IOException {
        return trees.open(group);
    }

    /** The group that has the earliest entry, or -1 if there is none. It costs a look at every group. */
    public int earliestGroup() throws IOException {
        while (earliestOfAll != Times.END) {
            int group = 0;
            while (earliest[group] != earliestOfAll) {
                group++;
            }
            try (Cursor<T> entries = open(group)) {
                earliest[group] = entries.first() ? entries.order() : Times.END;
            }
            if (earliest[group] == earliestOfAll) {
                return group;
            }
            earliestOfAll = Arrays.stream(earliest).min().orElse(Times.END);
        }
        return -1;
    }

    /**
     * Hands over and removes the entries at or before a time, in order within each group.
     *
     * @return whether none is left; otherwise the budget is spent
     */
    public boolean drain(long through, WorkBudget budget, Handler<T> handler) throws Exception {
        if (through < earliestOfAll || through == Times.START) {
            return true;
        }
        boolean drained = true;
        for (int turn = 0; drained && turn < earliest.length; turn++) {
            drained = earliest[drainingGroup] > through || drain(drainingGroup, through, budget, handler);
            if (drained && ++drainingGroup == earliest.length) {
                drainingGroup = 0;
            }
        }
        earliestOfAll = Arrays.stream(earliest).min().orElse(Times.END);
        return drained;
    }

    private boolean drain(int group, long through, WorkBudget budget, Handler<T> handler) throws Exception {
        try (Cursor<T> entries = open(group)) {
            boolean more = entries.first();
            while (more && entries.order() <= through && !budget.isSpent()) {
                budget.visited();
                long again = handler.due(entries);
                if (again == DONE) {
                    more = entries.remove();
                } else {
                    byte[] id = entries.id();
                    entries.remove();
                    entries.put(again, id, 0, 0, null);
                    more = entries.first();
                }
            }
            earliest[group] = more ? entries.order() : Times.END;
            return !more || entries.order() > through;
        }
    }

    private void added(int group, long time) {
        earliest[group] = Math.min(earliest[group], time);
        earliestOfAll = Math.min(earliestOfAll, time);
    }

    /** Takes entries as they fall due. It must neither move the cursor nor use this time index. */
    @FunctionalInterface
    public interface Handler<T> {
        /** Returns {@link #DONE}, or the time at which the entry, without flags, mark or row, is due again. */
        long due(Cursor<T> entry) throws Exception;
    }
}
