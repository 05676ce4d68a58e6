package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.operator.Warnings;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import dev.braid.view.step.internal.debezium.Item.Marker;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Drops redelivered markers, and numbers the rows of the others in commit order. It is one subtask.
 *
 * <p>Four things cannot be learnt from markers. A marker that needs one is held, with all behind it, until a {@link
 * ReadBarrier} has passed.
 *
 * <ul>
 *   <li>A connector that began a transaction twice may have counted only its second part.
 *   <li>A gap in the GTIDs may be a truncate, which has no marker.
 *   <li>Loose rows, such as an incremental snapshot's, go after every transaction that was sent before them. One
 *       barrier finds those. A second finds their changes, each of which withdraws the loose row of its key.
 *   <li>A later snapshot goes, as a whole, before the first transaction that committed after it.
 * </ul>
 */
public final class Sequencer extends ChainedOperator<Ticket> implements OneInputStreamOperator<Item, Ticket> {
    /** How far commit times may stray from commit order. */
    static final long SKEW_MILLIS = 60_000;

    private static final long serialVersionUID = 1L;
    private static final int MOST_BEGUN = 16;
    private static final long MINUTE_MILLIS = 60_000;

    /**
     * The latest position and commit time, and the counts so far. Checkpoints hold this class by name.
     *
     * @param earliest see {@link Ticket#earliest}
     */
    public record Place(long position, long time, long markers, long rows, long earliest) {}

    /**
     * A marker that waits for its turn. Checkpoints hold this class by name.
     *
     * @param barrier the first barrier that can let it pass, or 0 if it needs none
     */
    public record Held(Marker marker, long barrier) {}

    /**
     * What survives a restore besides keyed state. Checkpoints hold this class by name.
     *
     * @param begun transactions that have a BEGIN and no END, once for each BEGIN
     * @param truncates those without markers that wait for their turn
     * @param loose the latest stamp of a loose row that no ticket will release yet, or the start of time
     * @param issued the latest commit time of a marker that has had its turn
     */
    public record Backlog(
            long head,
            long tail,
            long barriers,
            List<String> begun,
            List<Held> truncates,
            long loose,
            long issued,
            LaterSnapshot snapshot) {}

    private final String name;
    private final SnapshotWatch.@Nullable Ends ends;
    private final List<String> begun = new ArrayList<>();

    @SuppressWarnings("NullAway.Init")
    private transient PendingTruncates truncates;

    @SuppressWarnings("NullAway.Init")
    private transient LaterSnapshot snapshot;

    private long issued = Times.START;

    /** The held markers are in {@link #queue} under the numbers from {@code head} up to, but without, {@code tail}. */
    private long head;

    private long tail;
    private long loose = Times.START;

    /** The number of barriers that were raised, and of those that have passed. */
    private long raised;

    private long passed;
    private long looseAtBarrier = Times.START;
    private long raisedAt;

    /** Whether the last barrier waits for all that was sent, and not only for what precedes the held markers. */
    private boolean ofEverything;

    private boolean snapshotAtBarrier;

    @SuppressWarnings("NullAway.Init")
    private transient ValueState<Place> place;

    @SuppressWarnings("NullAway.Init")
    private transient MapState<Long, Held> queue;

    @SuppressWarnings("NullAway.Init")
    private transient ListState<Backlog> stored;

    @SuppressWarnings("NullAway.Init")
    private transient SeenMarkers seen;

    @SuppressWarnings("NullAway.Init")
    private transient ReadBarrier barrier;

    @SuppressWarnings("NullAway.Init")
    private transient Warnings warnings;

    /**
     * Makes the operator.
     *
     * @param ends asks for the end offsets of the tables' topics and the transaction topic. It is null for a dump,
     *     where held markers wait for the end of the input
     */
    Sequencer(String name, SnapshotWatch.@Nullable Ends ends) {
        this.name = name;
        this.ends = ends;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        KeyedStateStore store = context.getKeyedStateStore();
        place = store.getState(new ValueStateDescriptor<>("braid.steps.place.v1", InferredTypes.of(Place.class)));
        queue = store.getMapState(
                new MapStateDescriptor<>("braid.steps.held.v1", Types.LONG, InferredTypes.of(Held.class)));
        seen = new SeenMarkers(store);
        snapshot = new LaterSnapshot();
        truncates = new PendingTruncates();
        stored = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("braid.steps.backlog.v1", InferredTypes.of(Backlog.class)));
        for (Backlog backlog : stored.get()) {
            head = backlog.head();
            tail = backlog.tail();
            raised = backlog.barriers();
            passed = raised;
            begun.addAll(backlog.begun());
            backlog.truncates().forEach(truncates::add);
            loose = backlog.loose();
            issued = backlog.issued();
            snapshot = backlog.snapshot();
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void open() throws Exception {
        super.open();
        warnings = TransactionBuffer.warnings(name, getProcessingTimeService());
        barrier = new ReadBarrier(ends, getProcessingTimeService(), this::sayWaiting, this::onBarrier);
        getProcessingTimeService().scheduleWithFixedDelay(this::everyMinute, MINUTE_MILLIS, MINUTE_MILLIS);
        setCurrentKey(0);
        Place last = place.value();
        if (issued == Times.START && head == tail && last != null && last.markers() > 0) {
            // Older checkpoints have no backlog.
            issued = last.time();
            snapshot.first = Math.min(snapshot.first, last.time());
        }
        raiseIfNeeded();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        stored.update(List.of(
                new Backlog(head, tail, raised, new ArrayList<>(begun), truncates.toList(), loose, issued, snapshot)));
    }

    @Override
    public void processElement(StreamRecord<Item> record) throws Exception {
        Marker marker = record.getValue().marker();
        Item.Progress news = record.getValue().progress();
        if (marker != null && marker.role() == Marker.Role.BEGIN) {
            begun.add(marker.transaction());
            if (begun.size() > MOST_BEGUN) {
                begun.remove(0);
            }
        } else if (marker != null) {
            onMarker(marker);
        } else {
            onProgress(Objects.requireNonNull(news));
        }
        raiseIfNeeded();
    }

    private void onProgress(Item.Progress news) throws Exception {
        switch (news.kind()) {
            case LOOSE -> loose = Math.max(loose, news.value());
            case SNAPSHOT_END -> snapshot.onEnd(news.value());
            case SNAPSHOT -> {
                snapshot.onRow(news.value(), news.position());
                // The markers may be ahead of its rows.
                if (snapshot.isOpen()
                        && place.value() != null
                        && snapshot.closesBefore(place.value().time())) {
                    holdSnapshot();
                }
            }
            default -> barrier.report(news);
        }
    }

    private void everyMinute(long now) throws Exception {
        if (ends == null) {
            return;
        }
        if (raised > passed && head < tail && now - raisedAt >= MINUTE_MILLIS) {
            sayWaiting("for every partition to be read as far as it was then");
        }
        // Its last row may be in a table that is not read.
        if (snapshot.isBeingWritten() && Times.plus(loose, MINUTE_MILLIS) <= now) {
            snapshot.onEnd(snapshot.open);
            setCurrentKey(0);
            raiseIfNeeded();
        }
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        if (watermark.getTimestamp() == Times.END) {
            setCurrentKey(0);
            holdLoose(loose);
            release(Times.END, Times.END);
        }
        super.processWatermark(watermark);
    }

    private void onMarker(Marker marker) throws Exception {
        int begins = begun.size();
        begun.removeIf(marker.transaction()::equals);
        boolean resumed = begins - begun.size() > 1;
        boolean positioned = marker.position() != Change.NO_VERSION;
        Place last = place.value();
        if (last == null || last.markers() == 0) {
            // Only PostgreSQL, whose markers have positions, dates a row by its commit.
            long earliest = positioned ? Times.minus(marker.time(), SKEW_MILLIS) : Times.START;
            last = new Place(Change.NO_VERSION, marker.time(), 0, last == null ? 0 : last.rows(), earliest);
        }
        if (seen.isRepeat(marker, last)) {
            return;
        }
        // A truncate can be far ahead of the markers, whose repeats are told by this time.
        boolean truncate = marker.role() == Marker.Role.TRUNCATE;
        long time = truncate ? last.time() : Math.max(marker.time(), last.time());
        place.update(new Place(marker.position(), time, last.markers() + 1, last.rows(), last.earliest()));
        if (truncate) {
            truncates.add(new Held(marker, raised + 1));
            return;
        }
        if (snapshot.closesBefore(marker.time()) || snapshot.closesBetween(last.position(), marker.position())) {
            holdSnapshot();
        }
        boolean waits = truncates.followsGap(marker);
        Marker turn = resumed ? marker.as(Marker.Role.RESUMED) : marker;
        if (waits || resumed || head < tail) {
            queue.put(tail++, new Held(turn, waits || resumed ? raised + 1 : 0));
        } else {
            issue(turn, 0);
        }
    }

    private void raiseIfNeeded() throws Exception {
        boolean rows = snapshot.isOpen() ? !snapshot.isBeingWritten() : loose != Times.START;
        if (raised == passed && (head < tail || !truncates.isEmpty() || rows)) {
            raised++;
            raisedAt = getProcessingTimeService().getCurrentProcessingTime();
            // A marker that is held gets a barrier of its own, which a job with a backlog can pass on its way.
            boolean forMarkers = head < tail && queue.get(head).marker().role() != Marker.Role.LOOSE;
            Place last = place.value();
            looseAtBarrier = forMarkers ? Times.START : loose;
            ofEverything = !forMarkers;
            snapshotAtBarrier = !forMarkers && snapshot.isOpen() && rows;
            barrier.raise(forMarkers && last != null ? Math.max(last.time(), snapshot.written) : Times.END);
        }
    }

    private void onBarrier() throws Exception {
        setCurrentKey(0);
        passed = raised;
        release(passed, barrier.tick());
        if (!snapshot.isOpen()) {
            holdLoose(looseAtBarrier);
        } else if (snapshotAtBarrier && !snapshot.isBeingWritten()) {
            snapshot.close(snapshot.open);
            holdSnapshot();
        }
        raiseIfNeeded();
    }

    private void holdSnapshot() throws Exception {
        Marker whole = new Marker(Marker.Role.SNAPSHOT, "", snapshot.closed, snapshot.written, 0, 1);
        queue.put(tail++, new Held(whole, raised + 1));
    }

    private void holdLoose(long stamp) throws Exception {
        if (stamp != Times.START) {
            queue.put(tail++, new Held(new Marker(Marker.Role.LOOSE, "", Change.NO_VERSION, stamp, 0, 1), raised + 1));
            loose = loose == stamp ? Times.START : loose;
        }
    }

    /** Issues what needs no later barrier than this one. */
    private void release(long through, long tick) throws Exception {
        for (; head < tail; head++) {
            Held next = queue.get(head);
            if (next.barrier() > through) {
                return;
            }
            while (truncates.hasOneBefore(next, through)) {
                issue(truncates.removeFirst(), tick);
            }
            issue(next.marker(), tick);
            queue.remove(head);
        }
        while (truncates.hasOneThrough(through) && (ofEverything || through == Times.END)) {
            issue(truncates.removeFirst(), tick);
        }
    }

    private void issue(Marker marker, long tick) throws Exception {
        Place last =
                Objects.requireNonNullElse(place.value(), new Place(Change.NO_VERSION, Times.START, 0, 0, Times.START));
        boolean resumed = marker.role() == Marker.Role.RESUMED;
        long rows = last.rows() + (resumed ? Ticket.SPAN : marker.allRows());
        place.update(new Place(last.position(), last.time(), last.markers(), rows, last.earliest()));
        if (marker.role() == Marker.Role.LOOSE) {
            emit(new Ticket(null, Ticket.UNCOUNTED, last.rows(), marker.time(), Times.START, tick, issued));
        } else if (marker.role() == Marker.Role.SNAPSHOT) {
            emit(new Ticket(null, Ticket.UNCOUNTED, last.rows(), Times.START, marker.time(), tick, issued));
        } else {
            // A marker without a time may be later than any change.
            issued = Math.max(issued, marker.time() == Times.START ? Times.END - 1 : marker.time());
            long count = resumed ? Ticket.UNCOUNTED : marker.rows();
            if (count != 0) {
                emit(new Ticket(
                        marker.transaction(),
                        count,
                        last.rows(),
                        marker.time(),
                        last.earliest(),
                        tick,
                        marker.position()));
            }
        }
    }

    private void emit(Ticket ticket) {
        output.collect(new StreamRecord<>(ticket));
    }

    private void sayWaiting(String what) {
        warnings.waiting("barrier", () -> "transactions have waited since " + Times.instant(raisedAt) + " " + what);
    }
}
