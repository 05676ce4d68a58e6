package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The changes that wait for their step to close: one tree for each key group, sorted by step and then by key. They sit
 * in the page cache, so a short step never reaches the backend, and a huge one goes there through the {@link
 * SpilledStep}. What is left in the trees is also the checkpointed cursor of a step that is half done.
 */
final class OpenSteps {
    /** A spilled entry with this flag keeps its place and its other flags. Those of the rest hold two phases. */
    private static final int APPENDED = 0x40;

    private static final int PHASE_BITS = 3;
    private static final int CHECKSUM = Integer.BYTES;

    /** About what an entry takes beside its prefix and its row. */
    private static final int ENTRY_BYTES = 32;

    private static final int LOOKS_IN_A_RUN = 16;

    private final PagedState<Cell> state;
    private final GroupTrees<Cell> trees;
    private final SpilledStep spilled;

    /** How much may wait before steps are spilled, and the length of a spilled run. */
    private long runBytes;

    /** No entry of the group is in an earlier step. */
    private final long[] earliest;

    private long earliestOfAll = Times.END;
    private int nextGroup;

    /** No later step has spilled. One that has spills all its later changes, which keeps their order of arrival. */
    private long lastSpilled = Times.START;

    /** No entry of a later step is a retraction, so an insertion there need not look for one. */
    private long lastRetracted = Times.START;

    private long bytesSinceLook;
    private long looks;

    OpenSteps(PagedState<Cell> state) throws IOException {
        this.state = state;
        this.trees = new GroupTrees<>(state, 0);
        this.spilled = new SpilledStep(state);
        this.runBytes = runBytes();
        this.earliest = new long[trees.count()];
        for (int group = 0; group < trees.count(); group++) {
            lastSpilled = Math.max(lastSpilled, spilled.lastStep(group));
            try (Cursor<Cell> entries = open(group)) {
                earliest[group] = Math.min(spilled.firstStep(group), entries.first() ? entries.order() : Times.END);
            }
            earliestOfAll = Math.min(earliestOfAll, earliest[group]);
            lastRetracted = Math.max(lastRetracted, lastStep(group));
        }
    }

    /** The cursor for adding a note to a step. */
    Cursor<Cell> open(int group, long step) throws IOException {
        added(group, step);
        return open(group);
    }

    Cursor<Cell> open(int group) throws IOException {
        return trees.open(group);
    }

    /** Adds a change, netted with those to the same row under the prefix. */
    void add(int group, long step, byte[] prefix, RowBytes row, long weight) throws IOException {
        add(group, step, prefix, 0, 0, row, weight);
    }

    /** Adds a change, netted likewise. The net weight's sign picks its phase: a byte below 8 after the prefix. */
    void add(int group, long step, byte[] prefix, int ifNegative, int ifPositive, RowBytes row, long weight)
            throws IOException {
        int phases = ifNegative << PHASE_BITS | ifPositive;
        if (overflows(group, step, prefix.length + row.length())) {
            spilled.add(group, step, Ids.plus(prefix, row.checksum(), CHECKSUM), phases, weight, row);
        } else {
            try (Cursor<Cell> entries = open(group)) {
                net(entries, step, prefix, phases, row, weight);
            }
        }
    }

    /** The prefix under which {@link #add} took the entry with this id. */
    static int prefixLength(byte[] id) {
        return Ids.prefixLength(id) - CHECKSUM - 1;
    }

    /** Adds an entry after all others with its prefix. It has six bits of flags. */
    void append(int group, long step, byte[] prefix, int flags, long mark, @Nullable RowBytes row) throws IOException {
        if (overflows(group, step, prefix.length + (row == null ? 0 : row.length()))) {
            spilled.add(group, step, prefix, flags | APPENDED, mark, row);
        } else {
            try (Cursor<Cell> entries = open(group)) {
                entries.put(step, Ids.numbered(prefix, entries), flags, mark, row);
            }
        }
    }

    /** Brings a closed step's spilled changes under the group's cursor, and returns false if the turn ran out first. */
    boolean gather(int group, long step, Cursor<Cell> entries, WorkBudget budget) throws IOException {
        return step > lastSpilled
                || spilled.drain(group, step, budget, (place, change) -> {
                    if ((change.flags() & APPENDED) != 0) {
                        RowBytes row = change.hasRow() ? change.rowBytes() : null;
                        entries.put(step, Ids.numbered(place, entries), change.flags() ^ APPENDED, change.mark(), row);
                    } else {
                        byte[] prefix = Arrays.copyOf(place, place.length - CHECKSUM);
                        net(entries, step, prefix, change.flags(), change.rowBytes(), change.mark());
                    }
                });
    }

    /** A step that no entry is before. */
    long earliest() {
        return earliestOfAll;
    }

    /** A group that may have entries in the {@link #earliest} step, or -1 if that is after the given one. */
    int nextDue(long through) {
        while (earliestOfAll <= through && earliestOfAll != Times.END) {
            for (; nextGroup < earliest.length; nextGroup++) {
                if (earliest[nextGroup] == earliestOfAll) {
                    return nextGroup;
                }
            }
            nextGroup = 0;
            earliestOfAll = Times.END;
            for (long step : earliest) {
                earliestOfAll = Math.min(earliestOfAll, step);
            }
        }
        return -1;
    }

    /** Says which step is first under the group's cursor, after work on the earliest. */
    void drainedUpTo(int group, long firstLeft) throws IOException {
        earliest[group] = lastSpilled > earliestOfAll ? Math.min(firstLeft, spilled.firstStep(group)) : firstLeft;
    }

    private long lastStep(int group) throws IOException {
        try (Cursor<Cell> entries = open(group)) {
            return entries.seekBefore(Times.END, Cursor.NO_ID) ? entries.order() : Times.START;
        }
    }

    private void added(int group, long step) {
        earliest[group] = Math.min(earliest[group], step);
        earliestOfAll = Math.min(earliestOfAll, step);
    }

    /** It falls as more operators open in the slot. */
    private long runBytes() {
        return state.storage().cache().assuredBytes() / 4;
    }

    /** Accounts for a new change, and says whether it must be spilled. */
    private boolean overflows(int group, long step, int bytes) {
        added(group, step);
        bytesSinceLook += bytes + ENTRY_BYTES;
        if (bytesSinceLook > runBytes / LOOKS_IN_A_RUN) {
            bytesSinceLook = 0;
            runBytes = runBytes();
            if (state.bytesHeld() > runBytes) {
                lastSpilled = Math.max(lastSpilled, step);
            }
            if (++looks % LOOKS_IN_A_RUN == 0) {
                spilled.startRun();
            }
        }
        return step <= lastSpilled;
    }

    private void net(Cursor<Cell> entries, long step, byte[] prefix, int phases, RowBytes row, long weight)
            throws IOException {
        int ifNegative = phases >>> PHASE_BITS;
        int ifPositive = phases & ((1 << PHASE_BITS) - 1);
        byte[] id = Ids.plus(prefix, Integer.toUnsignedLong(row.checksum()), 1 + CHECKSUM);
        id[prefix.length] = (byte) ifPositive;
        long held = take(entries, step, id, row);
        if (held == 0 && ifNegative != ifPositive && step <= lastRetracted) {
            id[prefix.length] = (byte) ifNegative;
            held = take(entries, step, id, row);
        }
        long net = Math.addExact(held, weight);
        if (net < 0) {
            lastRetracted = Math.max(lastRetracted, step);
        }
        if (net != 0) {
            id[prefix.length] = (byte) (net < 0 ? ifNegative : ifPositive);
            entries.put(step, Ids.numbered(id, entries), 0, net, row);
        }
    }

    /** Removes the row's entry and returns its weight. Rows that share a checksum have ids that extend the same one. */
    private static long take(Cursor<Cell> entries, long step, byte[] id, RowBytes row) throws IOException {
        boolean more = entries.seek(step, id);
        for (; more && entries.order() == step && entries.idStartsWith(id); more = entries.next()) {
            if (entries.rowIs(row)) {
                long weight = entries.mark();
                entries.remove();
                return weight;
            }
        }
        return 0;
    }
}
