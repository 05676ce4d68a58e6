package dev.braid.join.internal;

import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.Ledger;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.index.Bookmark;
import dev.braid.engine.index.Chunk;
import dev.braid.engine.index.TimedRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets checkpoints through while a row is paired with very many. A row that does not finish in one chunk waits in
 * state, and later rows of its key group queue behind it. Each is joined in its turn, under the closed time that it
 * arrived at, and expiry and the watermark stay at that time too. So the results are those of joining it at once.
 */
final class Backlog {
    /** Beyond this many waiting rows the join takes no input until it has caught up: that is its back pressure. */
    private static final int MOST_WAITING = 1_000;

    /** The place of the row at the head of each group's queue among its partners. */
    final Bookmark bookmark;
    /** What that row has learnt from its partners so far; zero when it starts. */
    final Column note;

    private final Core<?> core;
    private final List<Lane<?>> lanes = new ArrayList<>();
    private final Chunk onArrival = new Chunk();
    private final Column waiting;
    private final Column sequence;
    /** The closed time that the head of each queue arrived at, or the end of time if there is none. */
    private final Column headClosed;

    private long waitingInAllGroups;
    private int servedGroup;

    /** Joins one side's rows. */
    @FunctionalInterface
    interface Joining<T> {
        /** Returns false if it has spent the chunk and set the bookmark; it is then called again for the same row. */
        boolean join(Arrival<T> row, Chunk chunk) throws Exception;
    }

    /** Frees the rows that a closed time has passed. */
    @FunctionalInterface
    interface Expiring {
        /** Returns whether none is left; otherwise the chunk is spent. */
        boolean expire(long closed, Chunk chunk) throws Exception;
    }

    /** A row that is on time and has a key, with its group's closed time when it came. */
    record Arrival<T>(Key key, int group, T row, RowBytes bytes, long time, long closed) {}

    Backlog(Core<?> core) {
        this.core = core;
        Ledger ledger = core.storage().ledger();
        bookmark = new Bookmark(ledger, "backlog.bookmark");
        note = ledger.column("backlog.note", 0);
        waiting = ledger.column("backlog.rows", 0);
        sequence = ledger.column("backlog.sequence", 0);
        headClosed = ledger.column("backlog.closed", Times.END);
        waitingInAllGroups = waiting.sum();
        core.meters().gauge("rowsWaiting", waiting::sum);
    }

    <T> Lane<T> lane(TimedRows<T> rows, Joining<T> joining) {
        Lane<T> lane = new Lane<>(rows, joining);
        lanes.add(lane);
        return lane;
    }

    /** The closed time that expiry and the watermark may act on. */
    long closed() {
        long closed = core.time().through();
        return waitingInAllGroups == 0 ? closed : Math.min(closed, headClosed.min());
    }

    /** Expires rows, then serves the groups in turn, and returns whether nothing is left of either. */
    boolean advance(Chunk chunk, Expiring expiring) throws Exception {
        if (!expiring.expire(closed(), chunk)) {
            return false;
        } else if (waitingInAllGroups == 0) {
            return true;
        }
        while (waitingInAllGroups > 0 && !chunk.isSpent()) {
            serveNextGroup(chunk);
        }
        // Even if no row waits now, closed time has moved on, and more may have expired.
        return false;
    }

    private void serveNextGroup(Chunk chunk) throws Exception {
        do {
            servedGroup = (servedGroup + 1) % core.storage().groups().count();
        } while (waiting.get(servedGroup) == 0);
        int group = servedGroup;
        chunk.visited();
        if (head(group).lane().serve(group, chunk)) {
            waitingInAllGroups--;
            waiting.add(group, -1);
            if (waiting.get(group) == 0) {
                sequence.set(group, 0);
                headClosed.set(group, Times.END);
            } else {
                headClosed.set(group, head(group).closed());
            }
        }
    }

    private record Head(Lane<?> lane, long closed, long sequence) {}

    private Head head(int group) throws IOException {
        Head first = null;
        for (Lane<?> lane : lanes) {
            Head head = lane.head(group);
            if (head != null && (first == null || head.sequence() < first.sequence())) {
                first = head;
            }
        }
        if (first == null) {
            throw new IOException("A waiting row of \"" + core.uid() + "\" is missing from its state");
        }
        return first;
    }

    /**
     * One side's rows. An entry's order is its closed time, its id a sequence number and the key, its mark its time.
     */
    final class Lane<T> {
        private final TimedRows<T> rows;
        private final Joining<T> joining;

        private Lane(TimedRows<T> rows, Joining<T> joining) {
            this.rows = rows;
            this.joining = joining;
        }

        void accept(Key key, int group, T row, long time) throws Exception {
            // Encoded first: once the row is part of a result, whatever is downstream may change it.
            RowBytes bytes = rows.shelf().encode(row);
            Arrival<T> arrival =
                    new Arrival<>(key, group, row, bytes, time, core.time().through(group));
            onArrival.begin();
            if (waiting.get(group) == 0 && join(arrival, onArrival)) {
                return;
            }
            enqueue(arrival);
            core.advanceSoon();
            while (waitingInAllGroups > MOST_WAITING) {
                serveNextGroup(Chunk.unlimited());
            }
        }

        private boolean join(Arrival<T> arrival, Chunk chunk) throws Exception {
            boolean done = joining.join(arrival, chunk);
            if (done) {
                note.set(arrival.group(), 0);
            }
            return done;
        }

        private void enqueue(Arrival<T> arrival) throws IOException {
            int group = arrival.group();
            byte[] key = arrival.key().bytes();
            byte[] id = ByteBuffer.allocate(Long.BYTES + key.length)
                    .putLong(sequence.get(group))
                    .put(key)
                    .array();
            try (Cursor<T> queue = rows.openQueue(group)) {
                queue.put(arrival.closed(), id, 0, arrival.time(), arrival.bytes());
            }
            sequence.add(group, 1);
            waiting.add(group, 1);
            waitingInAllGroups++;
            headClosed.set(group, Math.min(headClosed.get(group), arrival.closed()));
        }

        private @Nullable Head head(int group) throws IOException {
            try (Cursor<T> queue = rows.openQueue(group)) {
                return queue.first()
                        ? new Head(
                                this, queue.order(), ByteBuffer.wrap(queue.id()).getLong())
                        : null;
            }
        }

        /** Returns whether the first row is done with. */
        private boolean serve(int group, Chunk chunk) throws Exception {
            try (Cursor<T> queue = rows.openQueue(group)) {
                queue.first();
                byte[] id = queue.id();
                Key key = Key.of(Arrays.copyOfRange(id, Long.BYTES, id.length));
                boolean done = join(
                        new Arrival<>(key, group, queue.row(), queue.rowBytes(), queue.mark(), queue.order()), chunk);
                if (done) {
                    queue.remove();
                }
                return done;
            }
        }
    }
}
