package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinInput;
import dev.braid.join.RowBuffer;
import dev.braid.join.RowSchedule;
import dev.braid.join.TableChange;
import dev.braid.join.VersionedRows;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.LateRows;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.enrich.Ages;
import dev.braid.join.internal.enrich.LookupTable;
import dev.braid.join.internal.enrich.Versions;
import dev.braid.table.spi.FoldRules;
import dev.braid.ttl.Retention;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The way from a stream to a join function: past the checks of time, and through any hold or queue. */
final class StreamInput<T> extends HostedInput<T> {
    private final Plan<T> plan;
    private final LateRows<T> late;
    private final StoredChoice holdKind;
    private final Map<String, KeyGroupCounter> schedulesUsed = new HashMap<>();
    private @Nullable HostedBuffer<T> buffer;
    private PendingProbes.@Nullable Queue<T> queue;
    private @Nullable RowHold<T> hold;
    private boolean acceptsLate;
    private boolean acceptsUntimed;

    record Plan<T>(JoinSide<T> side, KeySelector<T, Key> keys, OnLate late) implements Factory<T> {
        @Override
        public HostedInput<T> create(HostedRuntime<?, ?, ?> runtime, int index, Delivery<T> function) {
            return new StreamInput<>(runtime, this, index, function);
        }
    }

    private StreamInput(HostedRuntime<?, ?, ?> runtime, Plan<T> plan, int index, Delivery<T> function) {
        super(runtime, plan.side().label(), index, function);
        this.plan = plan;
        this.acceptsLate = plan.late() == OnLate.JOIN;
        this.late = new LateRows<>(context, plan.side(), plan.late());
        this.holdKind = new StoredChoice(runtime, label + ".hold", List.of("holdUntilClosed", "holdUntilLoaded"));
    }

    @Override
    OperatorLogic.RowReceiver<T> receiver() {
        return this::accept;
    }

    private void accept(Key key, T row, long time) throws Exception {
        requireTime(time);
        int group = context.storage().groups().of(key);
        boolean isLate = context.time().isLate(group, time);
        if (isLate && !late.admits(acceptsLate, group, row, time)) {
            return;
        }
        if (hold == null || !hold.holds(key, row, time, isLate)) {
            deliver(key, row, time, isLate, group);
        }
    }

    private void requireTime(long time) {
        if (!acceptsUntimed || (time == Times.END && buffer != null)) {
            late.requireTime(time);
        }
    }

    private void deliver(Key key, T row, long time, boolean isLate) throws Exception {
        deliver(key, row, time, isLate, context.storage().groups().of(key));
    }

    private void deliver(Key key, T row, long time, boolean isLate, int group) throws Exception {
        long closed = context.time().atArrival(group);
        if (buffer == null || key.isNull()) {
            function.deliver(row, call(key, group, time, closed, isLate));
            return;
        }
        // Encoded first: once the row is part of a result, whatever is downstream may change it.
        var arrival =
                new Arrival<>(buffer.rows, key, group, row, buffer.rows.state().encode(row), time, closed);
        if (queue != null) {
            queue.accept(arrival);
        } else {
            Call call = call(key, group, time, closed, isLate);
            call.arrival = arrival;
            function.deliver(row, call);
        }
    }

    /** Returns false if the function's scan has paused. */
    private boolean probe(Arrival<T> arrival, WorkBudget budget) throws Exception {
        long time = arrival.time();
        // Again, because the row may have waited through an upgrade.
        requireTime(time);
        boolean isLate = time != Times.START && time <= arrival.closed();
        Call call = call(arrival.key(), arrival.group(), time, arrival.closed(), isLate);
        call.arrival = arrival;
        call.budget = budget;
        runtime.pending.resume(call);
        function.deliver(arrival.row(), call);
        runtime.pending.suspend(call);
        return !call.paused;
    }

    private Call call(Key key, int group, long time, long closed, boolean isLate) {
        Call call = runtime.call(key, group, time, closed, isLate ? Times.plus(closed, 1) : time);
        call.late = isLate;
        return call;
    }

    @Override
    void opened(boolean scansPause) {
        if (hold == null) {
            holdKind.choose(null);
        }
        if (scansPause && buffer != null) {
            queue = runtime.pending.queue(buffer.rows, this::probe);
        }
    }

    @Override
    boolean needsTimes() {
        return !acceptsUntimed;
    }

    @Override
    public RowBuffer<T> buffer(JoinBounds bounds) throws Exception {
        return declare(new BoundedBuffer<>(runtime, plan.side(), bufferName(), bounds, null));
    }

    @Override
    public RowBuffer<T> buffer(JoinBounds bounds, RowBuffer.ExpiryListener<T> listener) throws Exception {
        Objects.requireNonNull(listener, "onUnmarkedExpiry");
        return declare(new BoundedBuffer<>(runtime, plan.side(), bufferName(), bounds, listener));
    }

    @Override
    public RowBuffer<T> buffer(Retention retention) throws Exception {
        return declare(new RetainedBuffer<>(runtime, plan.side(), bufferName(), retention));
    }

    /** The label alone names the state that an input of its kind has most often. Both names are stored. */
    private String bufferName() {
        runtime.requireOpening("buffer");
        if (buffer != null) {
            throw runtime.refusal("the " + label + " input is given two buffers; keep other rows in keyed state");
        }
        return isFacts() ? label + ".buffer" : label;
    }

    private String holdName(String call) {
        runtime.requireOpening(call);
        if (!runtime.holds.isEmpty()) {
            throw runtime.refusal("rows are held back twice; only one input can wait for the other");
        }
        holdKind.choose(call);
        return isFacts() ? label : label + ".held";
    }

    private boolean isFacts() {
        return label.equals(JoinSide.FACT);
    }

    private RowBuffer<T> declare(HostedBuffer<T> declared) {
        buffer = declared;
        runtime.buffers.add(declared);
        return declared;
    }

    @Override
    public RowSchedule<T> schedule(String name, RowSchedule.@Nullable Handler<T> handler) throws Exception {
        runtime.requireOpening("schedule");
        HostedSchedule<T> schedule = new HostedSchedule<>(runtime, plan.side(), name, handler);
        scheduleUsed(name).fill(1);
        runtime.pending.scheduledWork(runtime).add(schedule);
        return schedule;
    }

    @Override
    public boolean hasSchedule(String name) {
        runtime.requireOpening("hasSchedule");
        return scheduleUsed(name).max() != 0;
    }

    private KeyGroupCounter scheduleUsed(String name) {
        return schedulesUsed.computeIfAbsent(
                name, same -> context.storage().counters().counter(name + ".scheduled", 0));
    }

    @Override
    public VersionedRows<T> versions() throws Exception {
        runtime.requireOpening("versions");
        FoldRules rules = FoldRules.settled(false);
        Ages ages = Ages.of(rules, LookupTable.remembering(LookupTable.REMEMBER_DELETES), Long.MAX_VALUE);
        return new HostedVersions<>(
                this, new Versions<>(context, label + ".versions", plan.side().type(), rules, ages));
    }

    @Override
    public void holdUntilClosed(JoinInput<?> other) throws Exception {
        if (!(other instanceof HostedInput<?> awaited) || awaited.label.equals(label)) {
            throw runtime.refusal("holdUntilClosed takes the function's other input");
        }
        declare(new TimeHold<>(context, holdName("holdUntilClosed"), plan.side(), awaited, this::deliver));
    }

    @Override
    public void holdUntilLoaded(JoinInput<? extends TableChange<?>> table) throws Exception {
        holdUntilLoaded(table, tableOf(table).loadedAt());
    }

    @Override
    public void holdUntilLoaded(JoinInput<? extends TableChange<?>> table, long watermark) throws Exception {
        tableOf(table);
        holdName("holdUntilLoaded");
        declare(new LoadHold<>(context, plan.side(), plan.keys(), watermark, this::deliver));
    }

    private TableInput<?> tableOf(JoinInput<?> input) {
        if (input instanceof TableInput<?> table && !table.readsHistory()) {
            return table;
        }
        throw runtime.refusal("holdUntilLoaded takes the table of CoProcessTableJoin.ofLatest");
    }

    private void declare(RowHold<T> declared) {
        hold = declared;
        runtime.holds.add(declared);
    }

    @Override
    public void acceptLate() {
        runtime.requireOpening("acceptLate");
        acceptsLate = true;
    }

    @Override
    public void acceptUntimed() {
        runtime.requireOpening("acceptUntimed");
        acceptsUntimed = true;
    }

    @Override
    public void setAside(T row, String fault, String advice) {
        Call call = runtime.hosted.call();
        late.report(call.group, row, call.time, () -> fault, () -> advice);
    }
}
