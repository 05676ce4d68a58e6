package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.GroupTrees;
import dev.braid.engine.state.KeyAudit;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.state.Storage;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * What every stateful view operator shares. Changes wait until their step closes. Steps are then worked off strictly
 * one after another, never merged however far the watermark jumps, and the output watermark trails the work.
 *
 * <p>Lasting state is one tree for each key group, sorted by key. A step's changes are sorted the same way, so a large
 * step is one pass over the pages, and keys that grow with time share the few pages at the end.
 */
abstract class StepLogic<O> implements OperatorLogic {
    /** Closed time is the watermark less grace and one. A step closes at the watermark itself. */
    static final long GRACE = -1;

    final OperatorContext<O> context;
    final OpenSteps open;
    final WeightedRows bags;

    private final PagedState<Cell> waiting;
    private final PagedState<Cell> lasting;
    private final GroupTrees<Cell> lastingTrees;
    private long watermark = Times.START;

    /** The slots are the types of the cells that the operator stores. */
    StepLogic(OperatorContext<O> context, List<TypeInformation<?>> slots) throws Exception {
        this.context = context;
        Storage storage = context.storage();
        CellSerializer cells = new CellSerializer(
                slots.stream().<TypeSerializer<?>>map(context::serializer).toList());
        waiting = storage.pagedState("open-steps", cells);
        lasting = storage.pagedState("rows", cells).spillingOnDemand();
        lastingTrees = new GroupTrees<>(lasting, 0);
        for (PagedState<Cell> state : List.of(waiting, lasting)) {
            state.holdingRows(this::inputRow).sharingSlot(0, at -> Ids.keyOf(at.id()));
        }
        open = new OpenSteps(waiting);
        bags = new WeightedRows(
                lastingTrees, storage.pagedState("row-index", cells).spillingOnDemand(), cells.fingerprint());
        context.metrics().of("openSteps").held(waiting);
        context.metrics().of("state").held(lasting);
        context.metrics()
                .gauge(
                        "closedStep",
                        () -> Math.max(0, Math.min(watermark, context.time().reached())));
        context.time().resumeAfterEnd();
    }

    /** Handles the waiting entry under the cursor, and perhaps more. It must remove it, or record some progress. */
    abstract void work(StepSlice slice) throws Exception;

    /** The change that a stored cell came from, or null if it holds no input's row. */
    KeyAudit.@Nullable InputRow inputRow(Cell cell) {
        return cell.slot() == 0 ? new KeyAudit.InputRow("input", Weighted.of(cell.value(), 1)) : null;
    }

    /** The last step to work on. At the end of input that is every step that has a change. */
    long horizon() {
        return context.time().through();
    }

    @Override
    public final boolean advance(WorkBudget budget) throws Exception {
        long horizon = horizon();
        for (int group = open.nextDue(horizon); group >= 0; group = open.nextDue(horizon)) {
            if (budget.isSpent()) {
                watermark = Math.max(watermark, open.earliest() - 1);
                return false;
            }
            takeTurn(group, open.earliest(), budget);
        }
        // The last step is closed by a watermark of its own, so that what follows knows which it was.
        long reached = context.time().reached();
        watermark = watermark < reached
                ? reached
                : Math.max(watermark, context.time().through());
        return watermark >= context.time().through();
    }

    /** None precedes the first step's own: what follows takes any watermark to say that the view has loaded. */
    @Override
    public final long watermark() {
        return watermark < ZStream.FIRST_STEP ? Times.START : watermark;
    }

    /** Checks that a change is in an open step, and returns its key's group. */
    final int admit(Key key, long step) {
        int group = context.storage().groups().of(key);
        admit(group, step);
        return group;
    }

    final void admit(int group, long step) {
        if (step < ZStream.FIRST_STEP || step == Times.END) {
            throw new JobStoppedException("A row reached \"" + context.uid() + "\" with "
                    + (step == Times.START ? "no step" : "the step " + step) + ". A row's timestamp is its step,"
                    + " numbered from 1: pass the input through StepClock.stamp");
        }
        if (step <= context.time().through(group)) {
            throw new JobStoppedException("A row of step " + step + " reached \"" + context.uid() + "\" after that"
                    + " step had closed. All inputs of a view must take their steps from one StepClock, and nothing"
                    + " after it may assign timestamps or watermarks");
        }
    }

    /** The inlet of an operator whose rows are in slot 0 and wait directly under their key. */
    final <T> RowReceiver<Weighted<T>> netted() {
        return (key, change, step) ->
                open.add(admit(key, step), step, Ids.of(key), encode(0, change.row()), change.weight());
    }

    /** Valid until the next call. */
    final RowBytes encode(int slot, Object value) throws IOException {
        return waiting.encode(new Cell(slot, value));
    }

    @SuppressWarnings("TypeParameterUnusedInFormals") // The caller knows the slot from the entry's id.
    final <V> V decode(RowBytes row) throws IOException {
        return lasting.decode(row).get();
    }

    final Cursor<Cell> openRows(int group) throws IOException {
        return lastingTrees.open(group);
    }

    final IllegalStateException retractedTooMuch(long step, String what) {
        return new JobStoppedException("In step " + step + " \"" + context.uid() + "\" was told to retract rows that"
                + " it does not hold (" + what + "). Either its input is not a collection, as after negate(), or the"
                + " operator was added to a job that had already read rows; then start the job from the beginning");
    }

    private void takeTurn(int group, long step, WorkBudget budget) throws Exception {
        try (Cursor<Cell> due = open.open(group);
                Cursor<Cell> rows = openRows(group)) {
            if (!open.gather(group, step, due, budget)) {
                return;
            }
            StepSlice slice = new StepSlice(group, step, due, rows, budget);
            boolean more = due.first();
            while (more && due.order() == step && !budget.isSpent()) {
                budget.visited();
                work(slice);
                more = due.first();
            }
            open.drainedUpTo(group, more ? due.order() : Times.END);
        }
    }
}
