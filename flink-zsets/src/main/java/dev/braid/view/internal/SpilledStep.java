package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The changes of a step that has outgrown the cache, as in an external sort. Each goes into the latest of a series of
 * sorted runs, which fits in the cache, and the runs are merged when the step closes. So a page is written and read
 * about once, where sorting in place would rewrite one for every change.
 */
final class SpilledStep {
    /** An id is the number of a run, a place, and a sequence number that keeps the order of arrival. */
    private static final int RUN = Integer.BYTES;

    private final GroupTrees<Cell> runs;

    /** It starts again after a restore, which only makes some runs longer. */
    private long run;

    SpilledStep(PagedState<Cell> state) {
        this.runs = new GroupTrees<>(state, 1);
        state.sharingSlot(1, at -> Ids.keyOf(Ids.from(at.id(), RUN)));
    }

    /** Takes the changes of a step in the order of their places. */
    interface Receiver {
        void accept(byte[] place, Cursor<Cell> change) throws IOException;
    }

    void add(int group, long step, byte[] place, int flags, long mark, @Nullable RowBytes row) throws IOException {
        try (Cursor<Cell> entries = open(group)) {
            entries.put(step, Ids.numbered(Ids.plus(startOf(run), place), entries), flags, mark, row);
        }
    }

    void startRun() {
        run++;
    }

    /** Hands over and removes a group's changes in a step, and returns false if the turn ran out first. */
    boolean drain(int group, long step, WorkBudget budget, Receiver receiver) throws IOException {
        try (Cursor<Cell> entries = open(group)) {
            PriorityQueue<byte[]> heads =
                    new PriorityQueue<>((a, b) -> Arrays.compareUnsigned(a, RUN, a.length, b, RUN, b.length));
            boolean more = entries.seek(step, Cursor.NO_ID);
            while (more && entries.order() == step) {
                byte[] head = entries.id();
                heads.add(head);
                more = entries.seek(step, startOf(runOf(head) + 1L));
            }
            while (!heads.isEmpty() && !budget.isSpent()) {
                budget.visited();
                byte[] id = heads.remove();
                entries.find(step, id);
                receiver.accept(Arrays.copyOfRange(id, RUN, Ids.prefixLength(id)), entries);
                if (entries.remove() && entries.order() == step && entries.idStartsWith(Arrays.copyOf(id, RUN))) {
                    heads.add(entries.id());
                }
            }
            return heads.isEmpty();
        }
    }

    /** The end of time if the group has none. */
    long firstStep(int group) throws IOException {
        try (Cursor<Cell> entries = open(group)) {
            return entries.first() ? entries.order() : Times.END;
        }
    }

    /** The start of time if the group has none. */
    long lastStep(int group) throws IOException {
        try (Cursor<Cell> entries = open(group)) {
            return entries.seekBefore(Times.END, Cursor.NO_ID) ? entries.order() : Times.START;
        }
    }

    private Cursor<Cell> open(int group) throws IOException {
        return runs.open(group);
    }

    private static byte[] startOf(long run) {
        return Ids.plus(Cursor.NO_ID, run, RUN);
    }

    private static int runOf(byte[] id) {
        return ByteBuffer.wrap(id).getInt();
    }
}
