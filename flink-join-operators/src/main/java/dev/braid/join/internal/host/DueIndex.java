package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What is due when in a {@link HostedSchedule}, in one tree for each key group. An entry's order is its due time, its
 * id the row's id and then the key, and its mark the row's time. A row's id starts with its length, and that of a
 * wake-up is empty, so wake-ups come first.
 */
final class DueIndex {
    /** Part of the stored format. */
    private static final int SLOT = 1;

    private final GroupTrees<?> trees;
    private final KeyGroups groups;

    /** No entry of the group is earlier. A removal leaves it too low until {@link #next} looks there. */
    private final long[] earliest;

    private long earliestOfAll = Times.END;
    private int servedGroup;

    /** One entry. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Due(Key key, long at, byte[] rowId, long rowTime) {
        static Due wakeUp(Key key, long at) {
            return new Due(key, at, new byte[] {0}, 0);
        }

        boolean isWakeUp() {
            return rowId[0] == 0;
        }

        private byte[] id() {
            byte[] ofKey = key.bytes();
            byte[] id = Arrays.copyOf(rowId, rowId.length + ofKey.length);
            System.arraycopy(ofKey, 0, id, rowId.length, ofKey.length);
            return id;
        }
    }

    DueIndex(PagedState<?> state) throws IOException {
        trees = new GroupTrees<>(state, SLOT);
        groups = state.storage().groups();
        earliest = new long[groups.count()];
        for (int group = 0; group < earliest.length; group++) {
            try (Cursor<?> entries = trees.open(group)) {
                earliest[group] = entries.first() ? entries.order() : Times.END;
            }
            earliestOfAll = Math.min(earliestOfAll, earliest[group]);
        }
    }

    /** A time that no entry is before, or {@code Times.END}. */
    long earliest() {
        return earliestOfAll;
    }

    boolean mayHaveDue(long through) {
        return earliestOfAll <= through && earliestOfAll != Times.END;
    }

    void add(Due due) throws IOException {
        int group = groups.of(due.key());
        try (Cursor<?> entries = trees.open(group)) {
            entries.put(due.at(), due.id(), 0, due.rowTime(), null);
        }
        earliest[group] = Math.min(earliest[group], due.at());
        earliestOfAll = Math.min(earliestOfAll, due.at());
    }

    void remove(Due due) throws IOException {
        try (Cursor<?> entries = trees.open(groups.of(due.key()))) {
            if (entries.find(due.at(), due.id())) {
                entries.remove();
            }
        }
    }

    /** The first entry of some group, if it is at or before a time. It stays with a group until that has no more. */
    @Nullable
    Due next(long through) throws IOException {
        if (!mayHaveDue(through)) {
            return null;
        }
        for (int turn = 0; turn < earliest.length; turn++) {
            Due first = earliest[servedGroup] <= Math.min(through, Times.END - 1) ? firstOf(servedGroup) : null;
            if (first != null && first.at() <= through) {
                return first;
            }
            servedGroup = (servedGroup + 1) % earliest.length;
        }
        refresh();
        return null;
    }

    /** Brings {@link #earliest()} up to what {@link #next} has seen. It costs a look at every group's figure. */
    void refresh() {
        earliestOfAll = Arrays.stream(earliest).min().orElse(Times.END);
    }

    private @Nullable Due firstOf(int group) throws IOException {
        try (Cursor<?> entries = trees.open(group)) {
            if (!entries.first()) {
                earliest[group] = Times.END;
                return null;
            }
            earliest[group] = entries.order();
            byte[] id = entries.id();
            Key key = Key.of(Arrays.copyOfRange(id, 1 + id[0], id.length));
            return new Due(key, entries.order(), Arrays.copyOf(id, 1 + id[0]), entries.mark());
        }
    }
}
