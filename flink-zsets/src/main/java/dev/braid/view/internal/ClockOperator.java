package dev.braid.view.internal;

import dev.braid.common.Times;
import dev.braid.engine.types.Formats;
import dev.braid.view.ZStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractInput;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorV2;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Numbers the transactions of all inputs with one sequence of steps. Each input's records leave through a side output
 * of its own, and every output carries the watermarks that close the steps. It holds no record.
 */
@SuppressWarnings({"serial", "NullAway.Init"}) // Its factory is what is serialized, and its state is set before use.
final class ClockOperator extends AbstractStreamOperatorV2<Void>
        implements MultipleInputStreamOperator<Void>, BoundedMultiInput {
    private static final int FORMAT = 1;

    private final ClockPlan plan;
    private final ReaderWatch watch;
    private final MailboxExecutor mailbox;
    private final List<Port<?>> ports = new ArrayList<>();
    private ListState<long[]> state;
    private FillSchedule fills;
    private long step = ZStream.FIRST_STEP;
    private long transactions;
    private long arrived;
    private boolean tickPending;
    private boolean ended;

    ClockOperator(StreamOperatorParameters<Void> parameters, ClockPlan plan, ReaderWatch watch) {
        super(parameters, plan.inputs().size());
        this.plan = plan;
        this.watch = watch;
        this.mailbox = parameters.getMailboxExecutor();
        plan.inputs().forEach(input -> ports.add(new Port<>(input, ports.size() + 1)));
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public List<Input> getInputs() {
        return List.copyOf(ports);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        watch.open(context.getOperatorStateStore(), true);
        state = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>(
                        "braid.clock", PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO));
        for (long[] stored : state.get()) {
            Formats.requireKnown("step clock", (int) stored[0], FORMAT);
            step = stored[1];
            transactions = stored[2];
            arrived = stored.length > 3 ? stored[3] : 0;
        }
        fills = new FillSchedule(watch, context.getOperatorStateStore(), step);
    }

    @Override
    public void open() throws Exception {
        super.open();
        getMetricGroup().addGroup("braid").<Long, Gauge<Long>>gauge("step", () -> step);
        if (step > ZStream.FIRST_STEP || fills.hasNotice()) {
            // Flink forgets watermarks at a restore.
            mailbox.execute(this::announce, "Braid's last closed step");
        }
        if (isWorthClosing()) {
            awaitTick();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        state.update(List.<long[]>of(new long[] {FORMAT, step, transactions, arrived}));
    }

    @Override
    public void endInput(int inputId) {
        ports.get(inputId - 1).processWatermark(Watermark.MAX_WATERMARK);
    }

    /** The first step closes even if it is empty, because a view of nothing is an answer too. */
    private boolean isWorthClosing() {
        return transactions > 0
                || step == ZStream.FIRST_STEP
                || fills.isFillStep(step)
                || ports.stream().anyMatch(port -> port.moved);
    }

    private boolean isLoading() {
        return ports.stream()
                .anyMatch(port -> port.input.role() == ClockPlan.Role.TABLE
                        && !port.loaded
                        && fills.loadsIn(step, port.input.tag()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void awaitTick() {
        if (plan.tickMillis() > 0 && !tickPending) {
            tickPending = true;
            ProcessingTimeService time = getProcessingTimeService();
            time.registerTimer(Times.plus(time.getCurrentProcessingTime(), plan.tickMillis()), fired -> {
                tickPending = false;
                closeStep();
            });
        }
    }

    private void closeStep() {
        if (isWorthClosing() && !isLoading() && !ended) {
            ports.forEach(Port::reportWatermark);
            step++;
            transactions = 0;
            announce();
        }
    }

    private void announce() {
        fills.sendNotice(notice -> output.emitWatermark(new Watermark(notice)));
        if (!ended && step > ZStream.FIRST_STEP) {
            output.emitWatermark(new Watermark(step - 1));
        }
    }

    @SuppressWarnings("unchecked") // Inherited from AbstractInput's own signature.
    private final class Port<T> extends AbstractInput<T, Void> {
        private final ClockPlan.Input<T> input;
        private boolean loaded;
        private boolean exhausted;

        /** The greatest before the final one. */
        private long watermark = Times.START;

        /** Whether there is a watermark to report in this step. */
        private boolean moved;

        Port(ClockPlan.Input<T> input, int inputId) {
            super(ClockOperator.this, inputId);
            this.input = input;
        }

        @Override
        public void processElement(StreamRecord<T> element) throws Exception {
            if (input.role() == ClockPlan.Role.MARKERS && step == ZStream.FIRST_STEP) {
                closeStep();
            }
            for (ClockPlan.Arrivals<T, ?> arrivals : input.arrivals()) {
                describe(element, arrivals);
            }
            arrived++;
            output.collect(input.tag(), element.replace(element.getValue(), step));
            if (++transactions >= plan.mostTransactions()) {
                closeStep();
            } else {
                awaitTick();
            }
        }

        private <R> void describe(StreamRecord<T> element, ClockPlan.Arrivals<T, R> arrivals) throws Exception {
            R row = arrivals.function().apply(element.getValue(), element.getTimestamp(), arrived);
            output.collect(arrivals.tag(), new StreamRecord<>(row, step));
        }

        @Override
        public void processWatermark(Watermark mark) {
            exhausted |= mark.getTimestamp() == Times.END;
            watermark = exhausted ? watermark : Math.max(watermark, mark.getTimestamp());
            markMoved();
            markLoaded();
            if (!ended && ports.stream().allMatch(port -> port.exhausted)) {
                closeStep();
                announce();
                ended = true;
                output.emitWatermark(Watermark.MAX_WATERMARK);
            }
        }

        /** Idleness goes no further: a quiet input holds no step open, so nothing after the clock need skip it. */
        @Override
        public void processWatermarkStatus(WatermarkStatus status) {
            if (status.isIdle() && !loaded) {
                markMoved();
                markLoaded();
            }
        }

        private void markMoved() {
            if (!input.watermarks().isEmpty()) {
                moved = true;
                awaitTick();
            }
        }

        /** It follows every record that came before the watermark, since those are in this step or an earlier one. */
        private void reportWatermark() {
            for (int i = 0; moved && i < input.watermarks().size(); i++) {
                output.collect(input.watermarks().get(i), new StreamRecord<>(watermark, step));
                if (exhausted) {
                    output.collect(input.watermarks().get(i), new StreamRecord<>(Times.END, step));
                }
            }
            moved = false;
        }

        private void markLoaded() {
            boolean wasLoading = isLoading();
            loaded = true;
            if (wasLoading) {
                closeStep();
            }
        }

        @Override
        public boolean hasKeyContext() {
            return false;
        }
    }
}
