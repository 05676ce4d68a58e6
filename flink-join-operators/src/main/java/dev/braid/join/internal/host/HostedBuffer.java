package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.TimedRows;
import dev.braid.engine.index.TimedRows.Verdict;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.RowBytes;
import dev.braid.join.Overflow;
import dev.braid.join.RowBuffer;
import dev.braid.join.internal.JoinSide;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What both kinds of {@link RowBuffer} share. A row's time is its entry's order plus its mark. */
abstract class HostedBuffer<T> implements RowBuffer<T> {
    static final int MARKED = 1;
    static final int FLAGGED = 2;
    static final List<String> KINDS = List.of("buffer(bounds)", "buffer(retention)");

    final HostedRuntime<?, ?, ?> runtime;
    final OperatorContext<?> context;
    final TimedRows<T> rows;
    final JoinSide<T> side;
    private final boolean overflowIsRead;
    private final KeyGroupCounter expired;
    private final KeyGroupCounter overflowed;

    /** Not zero once {@link #add} has been used, whose rows need not give their key to the selector. */
    private final KeyGroupCounter holdsOtherRows;

    /** Rows that the current scan has taken out, to put back under a new stamp. */
    private final List<Touched> touched = new ArrayList<>();

    private boolean inUse;

    private record Touched(long time, int flags, RowBytes row) {}

    HostedBuffer(HostedRuntime<?, ?, ?> runtime, JoinSide<T> side, String name, String kind) throws Exception {
        this.runtime = runtime;
        this.context = runtime.context;
        this.side = side;
        new StoredChoice(runtime, name + ".kind", KINDS).choose(kind);
        rows = new TimedRows<>(context.storage(), name, context.serializer(side.type()));
        holdsOtherRows = context.storage().counters().counter(name + ".otherRows", 0);
        if (holdsOtherRows.max() == 0) {
            rows.state().holdingRowsOf(side.label());
        }
        overflowIsRead = context.claims().isClaimed(side.overflow());
        OperatorMetrics metrics = context.metrics().of(name);
        metrics.held(rows.state());
        expired = metrics.count("rowsExpired");
        overflowed = metrics.count("rowsOverflowed");
    }

    /** The order of a row that is written or accessed at an event time. */
    abstract long orderOf(long time);

    /** The order that an access at this event time gives a row that is before it, or {@code Times.START}. */
    abstract long orderOfTouched(long time);

    /** The least order of the rows that the call can see, of those from a time on. */
    abstract long firstOrder(Call call, long from);

    abstract long lastOrder(long through);

    /** The orders of the rows that no row to come can see, whether or not clean-up has reached them. */
    abstract long deadThrough(long closed);

    /** The orders that are to be freed now. */
    abstract long cleanThrough(long closed, boolean endSettles);

    /** Called for each row as it is stored, and with the least order after clean-up. */
    abstract void awaitExpiry(long order);

    boolean hasListener() {
        return false;
    }

    void tellListener(Key key, Cursor<T> row) throws Exception {}

    /** Called with each closed time, before any buffer's rows expire. */
    void retire(long closed) {}

    /** The time through which the listener has heard of every row that is due. */
    long toldThrough() {
        return Times.END;
    }

    /** Returns whether nothing is due any more. */
    final boolean expire(long closed, boolean endSettles, WorkBudget budget) throws Exception {
        inUse = true;
        boolean done = rows.expire(cleanThrough(closed, endSettles), budget, this::expired);
        inUse = false;
        if (done) {
            awaitExpiry(rows.earliest());
        }
        return done;
    }

    private void expired(Key key, Cursor<T> row) throws Exception {
        expired.add(context.storage().groups().of(key), 1);
        tellListener(key, row);
    }

    @Override
    public final void addCurrent(boolean marked) throws IOException {
        Arrival<T> arrival = arrival("addCurrent");
        store(arrival.key(), orderOf(arrival.time()), arrival.time(), marked ? MARKED : 0, arrival.bytes());
    }

    @Override
    public final void addCurrentFlagged() throws IOException {
        Arrival<T> arrival = arrival("addCurrentFlagged");
        store(arrival.key(), orderOf(arrival.time()), arrival.time(), FLAGGED, arrival.bytes());
    }

    @Override
    public final void addCurrentAccessedAt(long time) throws IOException {
        Arrival<T> arrival = arrival("addCurrentAccessedAt");
        long order = Math.max(orderOf(arrival.time()), orderOfTouched(time));
        store(arrival.key(), order, arrival.time(), 0, arrival.bytes());
    }

    @Override
    public final void add(T row, long time) throws IOException {
        Call call = usable();
        if (time == Times.END || (time == Times.START && runtime.needsTimes())) {
            throw runtime.refusal("a row is added to the " + side.label() + " buffer at " + Times.instant(time));
        }
        if (call.arrival != null) {
            call.arrival = call.arrival.withOwnBytes();
        }
        holdsOtherRows.set(call.group, 1);
        store(call.key, orderOf(time), time, 0, rows.state().encode(Objects.requireNonNull(row, "row")));
    }

    private void store(Key key, long order, long time, int flags, RowBytes row) throws IOException {
        long ofKey = rows.add(key, order, flags, time - order, row);
        context.growth().keyHolds(side.label(), key, ofKey, rows.state()::rowsHeld);
        awaitExpiry(order);
    }

    @Override
    public final void scan(long from, long through, Visitor<T> visitor) throws Exception {
        Call call = usable();
        inUse = true;
        rows.scanInOrder(
                call.key, firstOrder(call, from), lastOrder(through), new Scan(call, from, through, visitor, null));
        endScan(call);
    }

    @Override
    public final boolean scanOrPause(long from, long through, Visitor<T> visitor) throws Exception {
        Call call = usable();
        if (call.scanned) {
            throw runtime.refusal("scanOrPause is called twice for one row; use scan for all but one");
        }
        call.scanned = true;
        WorkBudget budget = call.budget;
        long first = firstOrder(call, from);
        Scan scan = new Scan(call, from, through, visitor, budget);
        inUse = true;
        boolean complete = true;
        if (budget == null) {
            rows.scan(call.key, first, lastOrder(through), scan);
        } else {
            complete = rows.scan(call.key, first, lastOrder(through), budget, runtime.pending.bookmark, scan);
        }
        endScan(call);
        call.paused = !complete;
        return complete;
    }

    private void endScan(Call call) throws IOException {
        inUse = false;
        if (!touched.isEmpty()) {
            for (Touched row : touched) {
                store(call.key, orderOfTouched(call.time), row.time(), row.flags(), row.row());
            }
            touched.clear();
        }
    }

    /** Dead rows that clean-up has yet to reach do not count. */
    @Override
    public final boolean setAsideIfFull(long maxRowsPerKey, Overflow action) throws Exception {
        Arrival<T> arrival = arrival("setAsideIfFull");
        Key key = arrival.key();
        if (!rows.holdsAtLeast(key, maxRowsPerKey)) {
            return false;
        }
        long dead = deadThrough(arrival.closed());
        if (dead != Times.START) {
            inUse = true;
            rows.scan(key, Times.START, dead, (same, row) -> {
                expired(key, row);
                return Verdict.REMOVE;
            });
            inUse = false;
            if (!rows.holdsAtLeast(key, maxRowsPerKey)) {
                return false;
            }
        }
        setAside(
                arrival,
                "a key already holds " + maxRowsPerKey + " " + side.label() + " rows, its maxRowsPerKey",
                action);
        return true;
    }

    private void setAside(Arrival<T> arrival, String trouble, Overflow action) {
        boolean diverts = action == Overflow.DIVERT;
        if (action == Overflow.FAIL || (diverts && !overflowIsRead)) {
            throw new JobStoppedException("In \"" + context.uid() + "\" " + trouble + ", and has no room for "
                    + JobStoppedException.quote(arrival.row()) + ". Raise the cap, or use Overflow.DIVERT with a sink"
                    + " on " + side.reader("overflow") + ", or Overflow.DROP if counting such rows is enough");
        }
        overflowed.add(arrival.group(), 1);
        context.warnings()
                .warn(
                        "overflow " + side.label(),
                        () -> trouble + "; further rows " + (diverts ? "go to the overflow output" : "are dropped"));
        if (diverts) {
            context.emit(side.overflow(), arrival.row(), arrival.time());
        }
    }

    private Call usable() {
        runtime.hosted.key();
        Call call = runtime.hosted.call();
        if (inUse) {
            throw runtime.refusal("the " + side.label() + " buffer is used from within its own scan or expiry"
                    + " listener. Gather what you need, and use the buffer afterwards");
        } else if (call.paused) {
            throw runtime.refusal("a buffer is used after scanOrPause has returned false. Return from the function"
                    + " at once then: it is called again for the same row");
        }
        return call;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The owner tells that the row is of this input.
    private Arrival<T> arrival(String method) {
        Arrival<?> arrival = usable().arrival;
        if (arrival == null || arrival.owner() != rows) {
            throw runtime.refusal(method + " is called on the " + side.label() + " buffer while no " + side.label()
                    + " row is being processed. Use that input's own buffer, or add(row, time)");
        }
        return (Arrival<T>) arrival;
    }

    /** One scan, and the entry that it is showing. */
    private final class Scan implements TimedRows.Visitor<T>, Entry<T> {
        private final Call call;
        private final long from;
        private final long through;
        private final Visitor<T> visitor;
        private final @Nullable WorkBudget budget;
        private @Nullable Cursor<T> shown;
        private boolean removes;
        private boolean touches;

        Scan(Call call, long from, long through, Visitor<T> visitor, @Nullable WorkBudget budget) {
            this.call = call;
            this.from = from;
            this.through = through;
            this.visitor = visitor;
            this.budget = budget;
        }

        @Override
        public Verdict visit(Key key, Cursor<T> row) throws Exception {
            long time = row.order() + row.mark();
            if (time < from || time > through) {
                return Verdict.KEEP;
            }
            shown = row;
            removes = false;
            touches = false;
            boolean goesOn = visitor.visit(this);
            shown = null;
            if (touches && !removes && row.order() < orderOfTouched(call.time)) {
                RowBytes copy = row.rowBytes();
                if (budget != null) {
                    budget.copied(copy.length());
                }
                touched.add(new Touched(time, row.flags(), copy));
                removes = true;
            }
            if (removes) {
                return goesOn ? Verdict.REMOVE : Verdict.REMOVE_AND_STOP;
            }
            return goesOn ? Verdict.KEEP : Verdict.STOP;
        }

        @Override
        public T row() throws IOException {
            return shown().row();
        }

        @Override
        public long time() {
            return shown().order() + shown().mark();
        }

        @Override
        public boolean isMarked() {
            return shown().flags() == MARKED;
        }

        @Override
        public void mark() {
            if (!isMarked()) {
                shown().setFlags(MARKED);
            }
        }

        @Override
        public void flag() {
            if (shown().flags() == 0) {
                shown().setFlags(FLAGGED);
            }
        }

        @Override
        public void remove() {
            shown();
            removes = true;
        }

        @Override
        public void touch() {
            shown();
            touches = true;
        }

        private Cursor<T> shown() {
            if (shown == null) {
                throw runtime.refusal("a buffer's entry is used after its visit. Keep its row() and time() instead");
            }
            return shown;
        }
    }
}
