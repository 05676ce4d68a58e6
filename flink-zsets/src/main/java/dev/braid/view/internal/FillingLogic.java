package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.KeyGroupCounters;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * Gives a view operator its part in {@linkplain FillStamps fills}, of which the operator itself knows nothing. If it is
 * new, the whole of its inputs is its first step, as at a first start, and it does nothing until the fill step closes.
 * If it has a new reader, it replays its result once it has worked off the fill step.
 */
final class FillingLogic implements OperatorLogic {
    private static final MapStateDescriptor<String, Boolean> READERS =
            new MapStateDescriptor<>("braid.fill.readers.v1", Types.STRING, Types.BOOLEAN);

    /** Among the stored readers, so that none can be told from no record of them. */
    private static final String RECORDED = "";

    // Whether a key group has a new reader, for which the notice has yet to come.
    private static final long PERHAPS = 1;
    private static final long SURELY = 2;

    private final OperatorContext<?> context;
    private final FillPlan plan;
    private final StepLogic<?> logic;
    private final KeyGroupCounter storedStart;
    private final KeyGroupCounter storedNotice;
    private final KeyGroupCounter newReader;
    private final long restoredStep;
    private FillStart start;
    private int inputs;

    /** Whether this run has had its notice, or knows that none will come. */
    private boolean settled;

    private long notice;

    /** The last step whose results are marked. */
    private long markedThrough;

    /** The mark for what the operator emits as soon as the current row arrives, or zero. */
    private long inherited;

    FillingLogic(OperatorContext<?> context, FillPlan plan, StepLogic<?> logic) throws Exception {
        this.context = context;
        this.plan = plan;
        this.logic = logic;
        KeyGroupCounters counters = context.storage().counters();
        storedStart = counters.counter("fill.start", 0);
        storedNotice = counters.counter("fill.notice", 0);
        newReader = counters.counter("fill.newReader", 0);
        restoredStep = context.time().reached();
        boolean isNew = plan.clocked && plan.isOfScript() && !context.hasRestoredState();
        start = isNew ? FillStart.UNKNOWN : new FillStart(storedStart.max());
        storedStart.fill(start.step());
        logic.keepFirstStepOpen(start.step());
        settled = !plan.clocked;
        if (plan.isOfScript()) {
            recordReaders();
            context.stampWith(this::stamp);
        }
    }

    /** Whether the restored state says who read the operator. */
    static boolean knowsReaders(OperatorContext<?> context) throws Exception {
        return context.operatorState().getBroadcastState(READERS).contains(RECORDED);
    }

    private void recordReaders() throws Exception {
        BroadcastState<String, Boolean> stored = context.operatorState().getBroadcastState(READERS);
        if (stored.contains(RECORDED)) {
            for (Map.Entry<String, String> reader : plan.readers.entrySet()) {
                if (!stored.contains(reader.getKey())) {
                    if (!plan.replays) {
                        throw plan.refusal(reader);
                    }
                    newReader.fill(SURELY);
                }
            }
        } else if (context.hasRestoredState() && plan.replays && plan.mayHaveNewReaders) {
            newReader.fill(PERHAPS);
        }
        stored.clear();
        stored.put(RECORDED, true);
        for (String reader : plan.readers.keySet()) {
            stored.put(reader, true);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // The rows are those of the logic's own input.
    public RowReceiver<?> receiver(int input) {
        inputs = Math.max(inputs, input + 1);
        RowReceiver<Object> rows = (RowReceiver<Object>) logic.receiver(input);
        if (!plan.clocked) {
            return rows;
        }
        return (key, row, time) -> {
            if (!FillStamps.isOfFill(time)) {
                rows.accept(key, row, time);
            } else if (start.takes(time, context.uid())) {
                boolean change = FillStamps.kind(time) == FillStamps.Kind.CHANGE;
                inherited = change ? time : FillStamps.withKind(time, FillStamps.Kind.FIRST);
                rows.accept(key, row, change ? FillStamps.step(time) : ZStream.FIRST_STEP);
                inherited = 0;
            } else if (FillStamps.kind(time) == FillStamps.Kind.REPLAY) {
                logic.relay(input, key, row, time);
            }
        };
    }

    private long stamp(long step) {
        if (inherited != 0) {
            return inherited;
        } else if (step > markedThrough || step < ZStream.FIRST_STEP) {
            return step;
        }
        return step <= start.step()
                ? FillStamps.mark(FillStamps.Kind.FIRST, start.step(), notice)
                : FillStamps.mark(FillStamps.Kind.CHANGE, step, notice);
    }

    @Override
    public void timeMoved() throws Exception {
        if (!settled) {
            lookForNotice();
        }
        logic.timeMoved();
    }

    /** Behind an unaligned checkpoint's watermarks a notice is lost. The stored one then holds. */
    private void lookForNotice() throws IOException {
        boolean allHeard = true;
        for (int i = 0; i < inputs; i++) {
            InputTime input = context.time().input(i);
            if (input.hasWatermark() && FillStamps.isOfFill(input.closed())) {
                if (plan.role != FillPlan.Role.ENDS) {
                    context.announce(input.closed());
                }
                settle(input.closed());
                return;
            }
            allHeard &= input.hasWatermark();
        }
        if (allHeard) {
            settle(storedNotice.min());
        }
    }

    private void settle(long latest) throws IOException {
        settled = true;
        notice = latest;
        long fillStep = FillStart.at(latest).step();
        markedThrough = plan.role == FillPlan.Role.ENDS ? 0 : fillStep;
        start = start.isKnown() ? start : FillStart.at(latest);
        storedStart.fill(start.step());
        storedNotice.fill(fillStep == 0 ? 0 : latest);
        logic.keepFirstStepOpen(start.step());
        if (newReader.max() == SURELY && restoredStep >= Math.max(fillStep, ZStream.FIRST_STEP)) {
            throw new JobStoppedException("A view cannot be filled from " + context.uid() + " at this checkpoint, which"
                    + " is unaligned. Restore it with the script unchanged, and stop the job with a savepoint");
        }
        // An operator that starts at the fill step gives its readers everything anyway.
        if (fillStep > Math.max(restoredStep, start.step())) {
            for (int group = 0; group < context.storage().groups().count(); group++) {
                if (newReader.get(group) != 0) {
                    logic.replayAfter(group, fillStep);
                }
            }
        }
        logic.markReplays(step -> FillStamps.mark(FillStamps.Kind.REPLAY, step, latest));
        newReader.fill(0);
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return !settled || (start.step() > 0 && context.time().through() < start.step()) || logic.advance(budget);
    }

    @Override
    public void beforeBarrier() throws Exception {
        logic.beforeBarrier();
    }

    @Override
    public long watermark() {
        return settled ? logic.watermark() : Times.START;
    }
}
