package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.Bookmark;
import dev.braid.engine.index.TimedRows;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets checkpoints through while a row is paired with very many. A row that does not finish within one budget waits in
 * state, and later rows of its key group queue behind it. Each is joined in its turn, under the closed time that it
 * arrived at, and expiry and the watermark stay at that time too. So the results are those of joining it at once.
 */
final class PendingProbes {
    /** Beyond this many waiting rows the join takes no input until it has caught up: that is its back pressure. */
    private static final int MOST_WAITING = 1_000;

    /** The place of the row at the head of each group's queue among its partners. */
    final Bookmark bookmark;
    /** What that row has learnt from its partners so far; zero when it starts. */
    private final KeyGroupCounter note;

    private final OperatorContext<?> context;
    private final List<Queue<?>> queues = new ArrayList<>();
    private final WorkBudget onArrival = new WorkBudget();
    private final KeyGroupCounter waiting;
    private final KeyGroupCounter sequence;
    /** The closed time that the head of each queue arrived at, or the end of time if there is none. */
    private final KeyGroupCounter headClosed;

    private long waitingInAllGroups;
    private int servedGroup;

    /** Null unless the function has a schedule. */
    private @Nullable ScheduledWork scheduled;

    /** Joins one side's rows. */
    @FunctionalInterface
    interface Prober<T> {
        /** Returns false if it has spent the budget and set the bookmark; it is then called again for the same row. */
        boolean join(Arrival<T> row, WorkBudget budget) throws Exception;
    }

    /** Frees the rows that {@link #closed} has passed. */
    @FunctionalInterface
    interface Expiring {
        /** Returns whether none is left; otherwise the budget is spent. */
        boolean expire(WorkBudget budget) throws Exception;
    }

    PendingProbes(OperatorContext<?> context) {
        this.context = context;
        KeyGroupCounters counters = context.storage().counters();
        bookmark = new Bookmark(counters, "backlog.bookmark");
        note = counters.counter("backlog.note", 0);
        waiting = counters.counter("backlog.rows", 0);
        sequence = counters.counter("backlog.sequence", 0);
        headClosed = counters.counter("backlog.closed", Times.END);
        waitingInAllGroups = waiting.sum();
    }

    <T> Queue<T> queue(TimedRows<T> rows, Prober<T> prober) {
        if (queues.isEmpty()) {
            context.metrics().gauge("rowsWaiting", waiting::sum);
        }
        Queue<T> queue = new Queue<>(rows, prober);
        queues.add(queue);
        return queue;
    }

    /** The work of the function's schedules, which holds time back as a waiting row does. */
    ScheduledWork scheduledWork(HostedRuntime<?, ?, ?> runtime) {
        if (scheduled == null) {
            scheduled = new ScheduledWork(runtime);
        }
        return scheduled;
    }

    /** Tells a call what its row had learnt, if it has paused before. */
    void resume(Call call) {
        call.resumed = bookmark.isSet(call.group);
        call.note = call.resumed ? note.get(call.group) : 0;
    }

    /** Keeps what a paused call has learnt, or forgets the pause of one that is done. */
    void suspend(Call call) {
        if (call.paused) {
            note.set(call.group, call.note);
        } else if (call.resumed) {
            note.set(call.group, 0);
            bookmark.clear(call.group);
        }
    }

    /** The closed time that expiry and the watermark may act on. */
    long closed() {
        return scheduled == null ? closedForProbes() : scheduled.holdBack(closedForProbes());
    }

    private long closedForProbes() {
        long closed = context.time().through();
        return waitingInAllGroups == 0 ? closed : Math.min(closed, headClosed.min());
    }

    /** Expires rows, then serves the groups in turn, and returns whether nothing is left of either. */
    boolean advance(WorkBudget budget, Expiring expiring) throws Exception {
        if (!expireAndWork(budget, expiring)) {
            return false;
        } else if (waitingInAllGroups == 0) {
            return true;
        }
        while (waitingInAllGroups > 0 && !budget.isSpent()) {
            serveNextGroup(budget);
        }
        // Even if no row waits now, closed time has moved on, and more may have expired.
        return false;
    }

    /** Expiry may schedule work, and work that is done lets more expire, so they alternate. */
    private boolean expireAndWork(WorkBudget budget, Expiring expiring) throws Exception {
        ScheduledWork work = scheduled;
        while (expiring.expire(budget)) {
            if (work == null) {
                return true;
            } else if (!work.mayHaveDue(closedForProbes())) {
                return work.cleanUp(closedForProbes(), budget);
            }
            work.run(closedForProbes(), budget);
            if (budget.isSpent()) {
                break;
            }
        }
        return false;
    }

    private void serveNextGroup(WorkBudget budget) throws Exception {
        do {
            servedGroup = (servedGroup + 1) % context.storage().groups().count();
        } while (waiting.get(servedGroup) == 0);
        int group = servedGroup;
        budget.visited();
        if (head(group).queue().serve(group, budget)) {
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

    private record Head(Queue<?> queue, long closed, long sequence) {}

    private Head head(int group) throws IOException {
        Head first = null;
        for (Queue<?> queue : queues) {
            Head head = queue.head(group);
            if (head != null && (first == null || head.sequence() < first.sequence())) {
                first = head;
            }
        }
        if (first == null) {
            throw new IOException("\"" + context.uid() + "\" was restored with a paused row that it cannot find. If"
                    + " its function has lost a buffer, put that back until rowsWaiting is zero");
        }
        return first;
    }

    /**
     * One side's rows. An entry's order is its closed time, its id a sequence number and the key, its mark its time.
     */
    final class Queue<T> {
        private final TimedRows<T> rows;
        private final Prober<T> prober;

        private Queue(TimedRows<T> rows, Prober<T> prober) {
            this.rows = rows;
            this.prober = prober;
        }

        void accept(Arrival<T> arrival) throws Exception {
            onArrival.begin();
            if (waiting.get(arrival.group()) == 0 && prober.join(arrival, onArrival)) {
                return;
            }
            enqueue(arrival);
            context.advanceSoon();
            while (waitingInAllGroups > MOST_WAITING) {
                serveNextGroup(WorkBudget.unlimited());
            }
        }

        private void enqueue(Arrival<T> arrival) throws IOException {
            int group = arrival.group();
            byte[] key = arrival.key().bytes();
            byte[] id = ByteBuffer.allocate(Long.BYTES + key.length)
                    .putLong(sequence.get(group))
                    .put(key)
                    .array();
            try (Cursor<T> entries = rows.openQueue(group)) {
                entries.put(arrival.closed(), id, 0, arrival.time(), arrival.bytes());
            }
            sequence.add(group, 1);
            waiting.add(group, 1);
            waitingInAllGroups++;
            headClosed.set(group, Math.min(headClosed.get(group), arrival.closed()));
        }

        private @Nullable Head head(int group) throws IOException {
            try (Cursor<T> entries = rows.openQueue(group)) {
                return entries.first()
                        ? new Head(
                                this,
                                entries.order(),
                                ByteBuffer.wrap(entries.id()).getLong())
                        : null;
            }
        }

        /** Returns whether the first row is done with. */
        private boolean serve(int group, WorkBudget budget) throws Exception {
            try (Cursor<T> entries = rows.openQueue(group)) {
                entries.first();
                byte[] id = entries.id();
                Key key = Key.of(Arrays.copyOfRange(id, Long.BYTES, id.length));
                boolean done = prober.join(
                        new Arrival<>(
                                rows, key, group, entries.row(), entries.rowBytes(), entries.mark(), entries.order()),
                        budget);
                if (done) {
                    entries.remove();
                }
                return done;
            }
        }
    }
}
