package dev.braid.engine.operator;

import dev.braid.common.Times;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySerializer;
import dev.braid.engine.memory.SlotBudget;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Storage;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.TakeoverNote;
import dev.braid.engine.takeover.UidNote;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManagerImpl;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.jspecify.annotations.Nullable;

/**
 * Flink's side of an {@link OperatorLogic}: the life cycle, the checkpoints and any number of inputs. The logic sees it
 * only through a {@link SubtaskContext}. It uses none of Flink's event-time machinery, whose combined watermark takes
 * an ended input beside an idle one for the end of time, and is forgotten at a restore.
 */
@SuppressWarnings({"serial", "NullAway.Init"}) // Its factory is what is serialized, and open() fills the fields.
class BraidOperator<O> extends AbstractStreamOperatorV2<O>
        implements MultipleInputStreamOperator<O>, BoundedMultiInput {
    private final OperatorSpec<O> spec;
    private final MailboxExecutor mailbox;
    private final Environment environment;
    private final SlotBudget memory;
    private final List<OperatorInput<?>> inputs = new ArrayList<>();
    private final UserFunctions functions = new UserFunctions();

    private StateInitializationContext stateContext;
    private Storage storage;
    private ClosedTime time;
    private SubtaskContext<O> subtask;
    private DueWorkScheduler scheduler;
    private OperatorLogic logic;
    private @Nullable TakeoverNote takeover;
    private boolean drained;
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
        UidNote.leave(context.getOperatorStateStore(), spec.uid());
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
        subtask =
                new SubtaskContext<>(this, spec, environment, mailbox, output, stateContext, functions, storage, time);
        scheduler = subtask.scheduler();
        addGauges(subtask.metrics());

        logic = spec.logic().create(subtask);
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).connect(logic.receiver(i));
        }
        scheduler.serve(logic);
        if (takeover != null) {
            takeOver(takeover);
        }
        if (stateContext.isRestored()) {
            scheduler.soon();
        }
        subtask.waits().start(getProcessingTimeService(), subtask::clock);
    }

    private void addGauges(OperatorMetrics metrics) {
        metrics.gauge("closedTime", time::through);
        metrics.gauge("watermarkGap", time::gap);
        metrics.gauge("cacheHits", storage.cache()::hits);
        metrics.gauge("cacheMisses", storage.cache()::misses);
        metrics.gauge("spillReads", storage.cache().spill()::reads);
        metrics.gauge("cacheBytes", storage.cache()::bytes);
        metrics.gauge("indexBytes", storage.indexMemory()::bytes);
        metrics.gauge("spillBytes", storage.cache().spill()::bytes);
        metrics.gauge("lastFlushMillis", () -> lastFlushMillis);
    }

    private void takeOver(TakeoverNote note) throws Exception {
        KeyedStateBackend<Key> backend = getKeyedStateBackend();
        TypeSerializer<?> keys = ((KeySerializer) backend.getKeySerializer()).userSerializer();
        var stock =
                new StockState(note, spec.uid(), spec.signature(), keys, storage.groups(), getUserCodeClassloader());
        StockHeir heir = subtask.heir();
        if (heir == null) {
            throw stock.refusal("only an inner IntervalJoin or a CoProcessJoin can take it");
        }
        heir.inherit(
                stock,
                inputs.stream().<StockHeir.Inlet<?>>map(OperatorInput::asInlet).toList());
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

    /** One input. It leaves Flink's current key alone, as the engine sets that only when it goes to the backend. */
    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class OperatorInput<T> extends AbstractInput<T, O> {
        private final KeySelector<T, Key> keys;
        private final InputTime progress;
        private final boolean mayEndEarly;
        private OperatorLogic.RowReceiver<T> receiver;
        private KeyGroupCounter rowsIn;

        OperatorInput(OperatorSpec.InputSpec<T> port, int inputId) {
            super(BraidOperator.this, inputId);
            keys = port.keys();
            mayEndEarly = port.mayEndEarly();
            progress = new InputTime(port.label(), port.grace(), port.announcesCatchUp());
        }

        @SuppressWarnings("unchecked") // A logic's receivers match the ports that it was wired to.
        void connect(OperatorLogic.RowReceiver<?> connected) {
            receiver = (OperatorLogic.RowReceiver<T>) connected;
            OperatorMetrics own = subtask.metrics().of(progress.label);
            rowsIn = own.count("rowsIn");
            own.gauge("watermark", () -> progress.watermark);
        }

        StockHeir.Inlet<T> asInlet() {
            TypeSerializer<T> rows = getOperatorConfig().getTypeSerializerIn(inputId - 1, getUserCodeClassloader());
            return new StockHeir.Inlet<>(keys, rows, receiver);
        }

        @Override
        public void processElement(StreamRecord<T> element) throws Exception {
            if (drained) {
                throw Reopening.drained(spec.uid(), spec.wording());
            }
            Key key = keys.getKey(element.getValue());
            rowsIn.add(storage.groups().of(key), 1);
            receiver.accept(key, element.getValue(), subtask.receive(element));
            subtask.growth().rowArrived();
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
