package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.memory.SlotBudget;
import dev.braid.engine.report.Claims;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Storage;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.TakeoverNote;
import dev.braid.engine.takeover.UidNote;
import dev.braid.engine.types.RowSerializers;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateInitializationContextImpl;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManagerImpl;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * The shell around an {@link OperatorLogic}, for any number of inputs. It uses none of Flink's event-time machinery,
 * whose combined watermark takes an ended input beside an idle one for the end of time, and forgets itself on restore.
 */
@SuppressWarnings({"serial", "NullAway.Init"}) // Its factory is what is serialized, and open() fills the fields.
class BraidOperator<O> extends AbstractStreamOperatorV2<O>
        implements MultipleInputStreamOperator<O>, BoundedMultiInput, OperatorContext<O>, StockHeir.Host {
    private final OperatorSpec<O> spec;
    private final MailboxExecutor mailbox;
    private final Environment environment;
    private final SlotBudget memory;
    private final List<OperatorInput<?>> inputs = new ArrayList<>();
    private final UserFunctions functions = new UserFunctions();
    private final WorkBudget budget = new WorkBudget();
    private final StreamRecord<O> outgoing = new StreamRecord<>(null);

    private StateInitializationContext stateContext;
    private Storage storage;
    private ClosedTime time;
    private OperatorMetrics operatorMetrics;
    private Warnings warnings;
    private GrowthMonitor growth;
    private WaitMonitor waits;
    private DueWorkScheduler scheduler;
    private OperatorLogic logic;
    private @Nullable TakeoverNote takeover;
    private @Nullable StockHeir heir;
    private @Nullable LongUnaryOperator stamps;
    private boolean drained;
    private boolean rowIsStamped;
    private long clock = Times.START;
    private long alarm = Times.END;
    private long lastFlushMillis;

    BraidOperator(StreamOperatorParameters<O> parameters, OperatorSpec<O> spec) {
        super(parameters, spec.ports().size());
        this.spec = spec;
        this.mailbox = parameters.getMailboxExecutor();
        this.environment = parameters.getContainingTask().getEnvironment();
        this.memory = OperatorStorage.joinBudget(environment, parameters.getStreamConfig());
        spec.ports().forEach(port -> inputs.add(new OperatorInput<>(port, inputs.size() + 1)));
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public List<Input> getInputs() {
        return List.copyOf(inputs);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        stateContext = context;
        takeover = TakeoverNote.in(context);
        UidNote.leave(context.getOperatorStateStore(), uid());
        getRuntimeContext().setKeyedStateStore(context.getKeyedStateStore());
    }

    @Override
    public void open() throws Exception {
        super.open();
        Configuration settings = memory.settings();
        refuseFlinksTimers();
        storage = OperatorStorage.open(getKeyedStateBackend(), environment, memory, mailbox, spec);
        time = new ClosedTime(
                inputs.stream().map(input -> input.progress).toList(), storage.counters(), Reopening.instant(settings));
        drained = time.wasEnded();
        warnings = new Warnings(spec.signature().operator() + " \"" + uid() + "\"", this::clock);
        growth = new GrowthMonitor(time, warnings, this::clock);
        waits = new WaitMonitor(time, warnings, wording());
        operatorMetrics = new OperatorMetrics(getMetricGroup().addGroup("braid"), storage.counters(), "metric.");
        operatorMetrics.gauge("closedTime", time::through);
        operatorMetrics.gauge("watermarkGap", time::gap);
        operatorMetrics.gauge("cacheHits", storage.cache()::hits);
        operatorMetrics.gauge("cacheMisses", storage.cache()::misses);
        operatorMetrics.gauge("spillReads", storage.cache().spill()::reads);
        operatorMetrics.gauge("cacheBytes", storage.cache()::bytes);
        operatorMetrics.gauge("indexBytes", storage.indexMemory()::bytes);
        operatorMetrics.gauge("spillBytes", storage.cache().spill()::bytes);
        operatorMetrics.gauge("lastFlushMillis", () -> lastFlushMillis);

        logic = spec.logic().create(this);
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).connect(logic.receiver(i));
        }
        scheduler = new DueWorkScheduler(logic, time, budget, mailbox, output);
        if (takeover != null) {
            takeOver(takeover);
        }
        if (stateContext.isRestored()) {
            scheduler.soon();
        }
        if (!waits.isEmpty()) {
            lookAtWaits();
        }
    }

    @Override
    public void onStockState(StockHeir successor) {
        heir = successor;
    }

    private void takeOver(TakeoverNote note) throws Exception {
        KeyedStateBackend<Key> backend = getKeyedStateBackend();
        TypeSerializer<?> keys = ((KeySerializer) backend.getKeySerializer()).userSerializer();
        var stock = new StockState(note, uid(), spec.signature(), keys, storage.groups(), getUserCodeClassloader());
        if (heir == null) {
            throw stock.refusal("only an inner IntervalJoin or a CoProcessJoin can take it");
        }
        heir.inherit(
                stock,
                inputs.stream().<StockHeir.Inlet<?>>map(OperatorInput::asInlet).toList());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void lookAtWaits() {
        waits.look(clock());
        long next = Times.plus(clock(), WaitMonitor.LOOK_MILLIS);
        if (next != Times.END) {
            getProcessingTimeService().registerTimer(next, fired -> lookAtWaits());
        }
    }

    /** Timers on the heap are restored apart from the backend, so its check of the keys has not seen them. */
    private void refuseFlinksTimers() {
        if (timeServiceManager instanceof InternalTimeServiceManagerImpl<?> timers
                && timers.numEventTimeTimers() + timers.numProcessingTimeTimers() > 0) {
            throw KeySerializer.foreignState();
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        logic.beforeBarrier();
        long start = System.nanoTime();
        storage.cache().barrierArrived();
        flush();
        lastFlushMillis = (System.nanoTime() - start) / 1_000_000;
    }

    /** Flushes again, for what a function writes in its own snapshot, and for harnesses that skip the call above. */
    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        functions.snapshot(context, getOperatorStateBackend());
        flush();
    }

    private void flush() throws Exception {
        time.store();
        storage.flush();
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        super.notifyCheckpointComplete(checkpointId);
        functions.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) throws Exception {
        super.notifyCheckpointAborted(checkpointId);
        functions.notifyCheckpointAborted(checkpointId);
    }

    @Override
    public void endInput(int inputId) throws Exception {
        inputs.get(inputId - 1).reached(Times.END);
    }

    @Override
    public void finish() throws Exception {
        scheduler.finish();
    }

    @Override
    public void close() throws Exception {
        if (scheduler != null) {
            scheduler.stop();
        }
        try (memory;
                Storage opened = storage) {
            functions.close();
        } finally {
            super.close();
        }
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
                .prioritizedOperatorState(getOperatorID())
                .getJobManagerManagedKeyedState()
                .hasState();
    }

    @Override
    public ClosedTime time() {
        return time;
    }

    @Override
    public OperatorMetrics metrics() {
        return operatorMetrics;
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
        return new Claims(getOperatorConfig(), getUserCodeClassloader());
    }

    @Override
    public Wording wording() {
        return spec.wording();
    }

    @Override
    public <T> TypeSerializer<T> serializer(TypeInformation<T> type) {
        return RowSerializers.of(type, getExecutionConfig().getSerializerConfig());
    }

    @Override
    public <F> F adopt(F function) throws Exception {
        functions.open(function, getRuntimeContext(), stateContext);
        return function;
    }

    @Override
    public void adopt(Function function, KeyedStateStore keyedState) throws Exception {
        var runtime = new StreamingRuntimeContext(
                environment,
                environment.getAccumulatorRegistry().getUserMap(),
                getMetricGroup(),
                getOperatorID(),
                getProcessingTimeService(),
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
        getRuntimeContext().setKeyedStateStore(null);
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
        return getProcessingTimeService();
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
        clock = Math.max(clock, getProcessingTimeService().getCurrentProcessingTime());
        return clock;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    public void advanceAt(long wanted) {
        if (wanted < alarm) {
            alarm = wanted;
            getProcessingTimeService().registerTimer(wanted, fired -> {
                if (fired == alarm) {
                    alarm = Times.END;
                    scheduler.now();
                }
            });
        }
    }

    @Override
    public void advanceSoon() {
        scheduler.soon();
    }

    /** One input. It leaves Flink's current key alone, as the engine sets that only when it goes to the backend. */
    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class OperatorInput<T> extends AbstractInput<T, O> {
        private final KeySelector<T, Key> keys;
        private final InputTime progress;
        private final boolean mayEndEarly;
        private OperatorLogic.RowReceiver<T> inlet;
        private KeyGroupCounter rowsIn;

        OperatorInput(OperatorSpec.InputSpec<T> port, int inputId) {
            super(BraidOperator.this, inputId);
            keys = port.keys();
            mayEndEarly = port.mayEndEarly();
            progress = new InputTime(port.label(), port.grace(), port.announcesCatchUp());
        }

        @SuppressWarnings("unchecked") // A logic's receivers match the ports that it was wired to.
        void connect(OperatorLogic.RowReceiver<?> connected) {
            inlet = (OperatorLogic.RowReceiver<T>) connected;
            OperatorMetrics own = operatorMetrics.of(progress.label);
            rowsIn = own.count("rowsIn");
            own.gauge("watermark", () -> progress.watermark);
        }

        StockHeir.Inlet<T> asInlet() {
            TypeSerializer<T> rows = getOperatorConfig().getTypeSerializerIn(inputId - 1, getUserCodeClassloader());
            return new StockHeir.Inlet<>(keys, rows, inlet);
        }

        @Override
        public void processElement(StreamRecord<T> element) throws Exception {
            if (drained) {
                throw Reopening.drained(uid(), wording());
            }
            Key key = keys.getKey(element.getValue());
            rowIsStamped = element.hasTimestamp();
            rowsIn.add(storage.groups().of(key), 1);
            inlet.accept(key, element.getValue(), rowIsStamped ? element.getTimestamp() : Times.START);
            growth.rowArrived();
        }

        @Override
        public void processWatermark(Watermark mark) throws Exception {
            if (mayEndEarly && mark.getTimestamp() == Times.END) {
                progress.cutOff = true;
                reached(Times.LOADED);
            } else {
                reached(mark.getTimestamp());
            }
        }

        void reached(long watermark) throws Exception {
            progress.watermark = Math.max(progress.watermark, watermark);
            progressed(false);
        }

        @Override
        public void processWatermarkStatus(WatermarkStatus status) throws Exception {
            progressed(status.isIdle());
        }

        private void progressed(boolean idle) throws Exception {
            progress.idle = idle;
            time.update();
            logic.timeMoved();
            scheduler.now();
        }

        @Override
        public boolean hasKeyContext() {
            return false;
        }
    }
}
