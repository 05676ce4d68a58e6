package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.report.Claims;
import dev.braid.engine.state.Storage;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.types.RowSerializers;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateInitializationContextImpl;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The {@link OperatorContext} of one subtask of a {@link BraidOperator}. It owns what the logic works with, from closed
 * time to the way out for results. The operator keeps Flink's life cycle, and closes the storage and the functions.
 */
final class SubtaskContext<O> implements OperatorContext<O>, StockHeir.Host {
    private final AbstractStreamOperatorV2<O> operator;
    private final OperatorSpec<O> spec;
    private final Environment environment;
    private final ProcessingTimeService timers;
    private final Output<StreamRecord<O>> output;
    private final StateInitializationContext stateContext;
    private final UserFunctions functions;
    private final Storage storage;
    private final ClosedTime time;
    private final OperatorMetrics metrics;
    private final Warnings warnings;
    private final GrowthMonitor growth;
    private final WaitMonitor waits;
    private final DueWorkScheduler scheduler;
    private final WorkBudget budget = new WorkBudget();
    private final StreamRecord<O> outgoing = new StreamRecord<>(null);

    private @Nullable StockHeir heir;
    private @Nullable LongUnaryOperator stamps;
    private boolean rowIsStamped;
    private long clock = Times.START;

    SubtaskContext(
            AbstractStreamOperatorV2<O> operator,
            OperatorSpec<O> spec,
            Environment environment,
            MailboxExecutor mailbox,
            Output<StreamRecord<O>> output,
            StateInitializationContext stateContext,
            UserFunctions functions,
            Storage storage,
            ClosedTime time) {
        this.operator = operator;
        this.spec = spec;
        this.environment = environment;
        this.timers = operator.getProcessingTimeService();
        this.output = output;
        this.stateContext = stateContext;
        this.functions = functions;
        this.storage = storage;
        this.time = time;
        metrics = new OperatorMetrics(operator.getMetricGroup().addGroup("braid"), storage.counters(), "metric.");
        warnings = new Warnings(spec.signature().operator() + " \"" + spec.uid() + "\"", this::clock);
        growth = new GrowthMonitor(time, warnings, this::clock);
        waits = new WaitMonitor(time, warnings, spec.wording());
        scheduler = new DueWorkScheduler(time, budget, mailbox, timers, output);
    }

    DueWorkScheduler scheduler() {
        return scheduler;
    }

    /** The part of the logic that has offered to take over the state of one of Flink's operators, if any has. */
    @Nullable
    StockHeir heir() {
        return heir;
    }

    /** Notes a row that is about to be handed to the logic, and returns its time, or {@code Times.START}. */
    long receive(StreamRecord<?> row) {
        rowIsStamped = row.hasTimestamp();
        return rowIsStamped ? row.getTimestamp() : Times.START;
    }

    @Override
    public void onStockState(StockHeir successor) {
        heir = successor;
    }

    @Override
    public String uid() {
        return spec.uid();
    }

    @Override
    public Storage storage() {
        return storage;
    }

    @Override
    public OperatorStateStore operatorState() {
        return stateContext.getOperatorStateStore();
    }

    /** Flink's own answer is that of the whole task. */
    @Override
    public boolean hasRestoredState() {
        return environment
                .getTaskStateManager()
                .prioritizedOperatorState(operator.getOperatorID())
                .getJobManagerManagedKeyedState()
                .hasState();
    }

    @Override
    public ClosedTime time() {
        return time;
    }

    @Override
    public OperatorMetrics metrics() {
        return metrics;
    }

    @Override
    public Warnings warnings() {
        return warnings;
    }

    @Override
    public GrowthMonitor growth() {
        return growth;
    }

    @Override
    public WaitMonitor waits() {
        return waits;
    }

    @Override
    public Claims claims() {
        return new Claims(operator.getOperatorConfig(), operator.getUserCodeClassloader());
    }

    @Override
    public Wording wording() {
        return spec.wording();
    }

    @Override
    public <T> TypeSerializer<T> serializer(TypeInformation<T> type) {
        return RowSerializers.of(type, operator.getExecutionConfig().getSerializerConfig());
    }

    @Override
    public <F> F adopt(F function) throws Exception {
        functions.open(function, operator.getRuntimeContext(), stateContext);
        return function;
    }

    @Override
    public void adopt(Function function, KeyedStateStore keyedState) throws Exception {
        var runtime = new StreamingRuntimeContext(
                environment,
                environment.getAccumulatorRegistry().getUserMap(),
                operator.getMetricGroup(),
                operator.getOperatorID(),
                timers,
                keyedState,
                environment.getExternalResourceInfoProvider());
        OptionalLong restored = stateContext.getRestoredCheckpointId();
        functions.open(
                function,
                runtime,
                new StateInitializationContextImpl(
                        restored.isPresent() ? restored.getAsLong() : null,
                        operatorState(),
                        keyedState,
                        List.of(),
                        List.of()));
    }

    @Override
    public void select(Key key) {
        storage.select(key);
    }

    @Override
    public void withholdKeyedState() {
        operator.getRuntimeContext().setKeyedStateStore(null);
    }

    @Override
    public void emit(O result, long at) {
        budget.emitted();
        output.collect(stamped(outgoing.replace(result), stamps == null ? at : stamps.applyAsLong(at)));
    }

    @Override
    public void stampWith(LongUnaryOperator times) {
        stamps = times;
    }

    @Override
    public <X> void emit(OutputTag<X> tag, X row, long at) {
        budget.emitted();
        output.collect(tag, stamped(new StreamRecord<>(row), at));
    }

    @Override
    public void announce(long watermark) {
        if (time.send(watermark)) {
            output.emitWatermark(new Watermark(watermark));
        }
    }

    @Override
    public void emitRecord(StreamRecord<O> record) {
        budget.emitted();
        output.collect(record);
    }

    @Override
    public <X> void emitRecord(OutputTag<X> tag, StreamRecord<X> record) {
        budget.emitted();
        output.collect(tag, record);
    }

    @Override
    public boolean rowIsStamped() {
        return rowIsStamped;
    }

    @Override
    public ProcessingTimeService clockService() {
        return timers;
    }

    private static <X> StreamRecord<X> stamped(StreamRecord<X> record, long at) {
        if (at == Times.START) {
            record.eraseTimestamp();
        } else {
            record.setTimestamp(at);
        }
        return record;
    }

    @Override
    public long clock() {
        clock = Math.max(clock, timers.getCurrentProcessingTime());
        return clock;
    }

    @Override
    public void advanceAt(long wanted) {
        scheduler.at(wanted);
    }

    @Override
    public void advanceSoon() {
        scheduler.soon();
    }
}
