package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates in windows that close by event time. In each step a group's rows are added in the order of their times,
 * then its changed windows are published, and last the step's watermark closes and expires windows. So a row is late
 * only for what an earlier step has closed.
 *
 * <p>The end of the input closes nothing. It only publishes what waits to be final, so a job can go on from there.
 */
final class WindowLogic<K, T, R> extends StepLogic<Weighted<R>> {
    // What follows the key in the id of a waiting entry.
    private static final int ROW = 0;
    private static final int CHANGED = 1;

    /** As notes for a whole key group, these sort after all keys. */
    private static final byte[] WATERMARK = Ids.plus(Ids.NOTE, 0);

    /** The place of the next deadline to visit follows. */
    private static final byte[] FLUSH = Ids.plus(Ids.NOTE, 1);

    private static final int ENDED = 1;

    final WindowPlan<K, T, R> plan;
    final GroupAggregates<T, R> aggregates;

    private final WindowSpec spec;
    private final LateEvents<T> late;
    private final KeyGroupCounter watermarks;

    /** The watermark less the grace, which never goes back: more grace at a restore reopens no window. */
    private final KeyGroupCounter closed;

    /** Each window once, ordered by a time no later than its next deadline. One may outlive its merged session. */
    private final GroupTrees<Boolean> deadlines;

    WindowLogic(OperatorContext<Weighted<R>> context, WindowPlan<K, T, R> plan, TypeInformation<R> resultType)
            throws Exception {
        super(context, GroupAggregates.slots(plan.rowType(), resultType, plan.parts()));
        this.plan = plan;
        this.spec = plan.spec();
        context.adopt(plan.time());
        context.adopt(plan.result().function());
        this.aggregates = new GroupAggregates<>(this, plan.parts());
        this.late = new LateEvents<>(context, plan);
        this.watermarks = context.storage().counters().counter("eventTime", Times.START);
        this.closed = context.storage().counters().counter("windowsClosed", Times.START);
        this.deadlines =
                new GroupTrees<>(context.storage().pagedState("deadlines", context.serializer(Types.BOOLEAN)), 0);
        context.metrics().gauge("windowWatermark", watermarks::min);
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<Weighted<T>> rows = this::acceptRow;
        RowReceiver<Long> times = (key, watermark, step) -> acceptWatermark(watermark, step);
        return input == 0 ? rows : times;
    }

    private void acceptRow(Key key, Weighted<T> change, long step) throws Exception {
        Long time = plan.time().getKey(change.row());
        if (time == null || time == Times.START || time == Times.END) {
            throw new JobStoppedException(
                    "The row " + JobStoppedException.quote(change.row()) + " of \"" + context.uid()
                            + "\" has no event time, so it is in no window. Give its stream a timestamp assigner");
        }
        byte[] place = StoredWindow.id(Ids.of(key), ROW, time);
        open.add(admit(key, step), step, place, encode(0, change.row()), change.weight());
    }

    /** Every key group gets a note, which follows it through a rescale. */
    private void acceptWatermark(long watermark, long step) throws IOException {
        for (int group = 0; group < deadlines.count(); group++) {
            admit(group, step);
            try (Cursor<Cell> entries = open.open(group, step)) {
                long earlier = entries.find(step, WATERMARK) ? entries.mark() : Times.START;
                boolean ended = watermark == Times.END;
                entries.put(step, WATERMARK, ended ? ENDED : 0, ended ? earlier : Math.max(earlier, watermark), null);
            }
        }
    }

    @Override
    void work(StepSlice slice) throws Exception {
        byte[] id = slice.due().id();
        if (Ids.startsWith(id, WATERMARK)) {
            passTime(slice);
            return;
        } else if (Ids.startsWith(id, FLUSH)) {
            flush(slice, id);
            return;
        }
        byte[] key = Ids.keyPart(id);
        if (id[key.length] == ROW) {
            addRows(slice, key);
        } else {
            slice.due().remove();
            long name = StoredWindow.timeIn(id, key);
            publish(slice, key, name, StoredWindow.find(slice, key, name));
        }
    }

    private void addRows(StepSlice slice, byte[] key) throws Exception {
        long watermark = closing(slice);
        WindowAssigner<T> windows = spec.isSessions()
                ? new SessionAssigner<>(this, slice, key, watermark)
                : new FixedAssigner<>(this, slice, key, watermark);
        byte[] rows = Ids.plus(key, ROW);
        do {
            T row = slice.due().row().get();
            long time = StoredWindow.timeIn(slice.due().id(), key);
            long weight = slice.due().mark();
            if (!windows.add(row, time, weight)) {
                late.report(slice, row, weight, time, watermarks.get(slice.group()));
            }
        } while (slice.nextDue(rows) && !slice.budget().isSpent());
        for (long name : windows.store()) {
            // A final result is looked at only if the end of an earlier input has published it.
            if (!spec.emitsFinal() || StoredWindow.hasResult(slice, key, name)) {
                slice.defer(StoredWindow.id(key, CHANGED, name));
            }
        }
    }

    /** The watermark by which windows close. It is the input's own, unless the grace has been raised. */
    private long closing(StepSlice slice) {
        return Times.plus(closed.get(slice.group()), spec.grace());
    }

    /** Makes an empty window, which must then be stored. */
    StoredWindow create(StepSlice slice, byte[] key, long start, long end) throws IOException {
        StoredWindow window = new StoredWindow(key, start, start, end, aggregates.empty());
        try (Cursor<Boolean> due = deadlines.open(slice.group())) {
            due.put(spec.closesAt(end), window.prefix(), 0, 0, null);
        }
        return window;
    }

    /** A window that is gone has been merged into another. */
    private void publish(StepSlice slice, byte[] key, long name, @Nullable StoredWindow window) throws Exception {
        byte[] prefix = StoredWindow.prefix(key, name);
        R result = null;
        if (window != null) {
            K group = plan.keys().decode(key);
            List<@Nullable Object> results = aggregates.results(
                    window.openAccumulators(),
                    aggregates.values(slice, prefix),
                    () -> JobStoppedException.quote(group));
            result = plan.result().apply(group, window.start, window.end, results);
        }
        aggregates.publish(slice, prefix, result);
    }

    /** Handles one deadline that has come, or else finishes with the step's watermark. */
    private void passTime(StepSlice slice) throws Exception {
        long watermark = Math.max(watermarks.get(slice.group()), slice.due().mark());
        boolean ended = slice.due().flags() == ENDED;
        watermarks.set(slice.group(), watermark);
        closed.set(slice.group(), Math.max(closed.get(slice.group()), Times.minus(watermark, spec.grace())));
        try (Cursor<Boolean> due = deadlines.open(slice.group())) {
            if (due.first() && due.order() <= watermark) {
                byte[] id = due.id();
                due.remove();
                byte[] key = Ids.keyPart(id);
                StoredWindow window = StoredWindow.find(slice, key, StoredWindow.timeIn(id, key));
                long next = window == null ? Times.END : age(slice, window, watermark, ended);
                if (next != Times.END) {
                    due.put(next, id, 0, 0, null);
                }
                return;
            }
        }
        slice.due().remove();
        if (ended && spec.emitsFinal()) {
            slice.defer(Ids.plus(FLUSH, Long.MIN_VALUE, Long.BYTES));
        }
    }

    /** Closes, frees and expires a window as far as the watermark says. Returns its next deadline, if it has one. */
    private long age(StepSlice slice, StoredWindow window, long watermark, boolean ended) throws Exception {
        long expiry = spec.expiresAt(window.start, window.end);
        if (!window.isClosed()) {
            if (spec.closesAt(window.end) > closing(slice)) {
                return spec.closesAt(window.end);
            }
            if (spec.emitsFinal()) {
                publish(slice, window.key, window.name, window);
            }
            window.accumulators = null;
            window.store(this, slice);
            if (expiry <= watermark && !ended) {
                // The last result shows for a step at least, however far the watermark has jumped.
                return watermark + 1;
            }
        }
        if (!window.removeValues(slice, slice.budget())) {
            return watermark;
        }
        if (expiry <= watermark) {
            aggregates.publish(slice, window.prefix(), null);
        } else if (expiry != Times.END) {
            return expiry;
        } else if (StoredWindow.hasResult(slice, window.key, window.name)) {
            slice.rows().remove();
        }
        if (spec.forgottenAt(window.end) > watermark) {
            return spec.forgottenAt(window.end);
        }
        window.removeHead(slice);
        return Times.END;
    }

    /** Publishes the open window whose deadline is at or after the note's place, and moves the note on. */
    private void flush(StepSlice slice, byte[] note) throws Exception {
        slice.due().remove();
        try (Cursor<Boolean> due = deadlines.open(slice.group())) {
            if (due.seek(ByteBuffer.wrap(note).getLong(FLUSH.length), Ids.from(note, FLUSH.length + Long.BYTES))) {
                byte[] id = due.id();
                byte[] key = Ids.keyPart(id);
                StoredWindow window = StoredWindow.find(slice, key, StoredWindow.timeIn(id, key));
                if (window != null && !window.isClosed()) {
                    publish(slice, key, window.name, window);
                }
                slice.defer(Ids.plus(Ids.plus(Ids.plus(FLUSH, due.order(), Long.BYTES), id), 0));
            }
        }
    }
}
