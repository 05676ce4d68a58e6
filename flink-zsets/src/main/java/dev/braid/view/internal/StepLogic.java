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
import java.util.function.LongUnaryOperator;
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

    /** Starts the id of a note to replay, and the place to go on from follows. It sorts after all of a step's work. */
    private static final byte[] REPLAY = Ids.plus(Ids.NOTE, -1);

    final OperatorContext<O> context;
    final OpenSteps open;
    final WeightedRows weightedRows;

    private final PagedState<Cell> waiting;
    private final PagedState<Cell> lasting;
    private final GroupTrees<Cell> lastingTrees;
    private long watermark = Times.START;
    private long firstStepOpenUntil = Times.START;
    private LongUnaryOperator replayMarks = LongUnaryOperator.identity();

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
        weightedRows = new WeightedRows(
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

    /**
     * Emits the part of the whole result that the lasting entry under the cursor stands for, and leaves the cursor
     * there. Only an operator that {@linkplain FillPlan.Role#HOLDS holds} its result is asked.
     *
     * @param resumeAt zero, or what an earlier call for this entry returned
     * @return zero if it is done, and otherwise where to go on once the budget is renewed
     */
    long replay(StepSlice slice, long mark, long resumeAt) throws Exception {
        throw new IllegalStateException(context.uid() + " does not hold its result");
    }

    /** Takes a row that is being replayed for a later reader, in case it is part of the result and is not kept. */
    void relay(int input, Key key, Object row, long mark) throws Exception {}

    /** Has a key group's whole result emitted once more, in chunks, after its work in an open step. */
    final void replayAfter(int group, long step) throws IOException {
        try (Cursor<Cell> entries = open.open(group, step)) {
            entries.put(step, REPLAY, 0, 0, null);
        }
    }

    /** Says which timestamp the rows get that are replayed after a step. */
    final void markReplays(LongUnaryOperator marks) {
        replayMarks = marks;
    }

    /** Admits rows to the first step until a later one closes. No work may be asked for before that. */
    final void keepFirstStepOpen(long until) {
        firstStepOpenUntil = until;
    }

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
        long closed = context.time().through(group);
        if (step <= closed && (step != ZStream.FIRST_STEP || closed >= firstStepOpenUntil)) {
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
                if (due.idStartsWith(REPLAY)) {
                    replay(slice);
                } else {
                    work(slice);
                }
                more = due.first();
            }
            open.drainedUpTo(group, more ? due.order() : Times.END);
        }
    }

    /** The lasting entries stay as they are until this is done, since the next step waits for the note to go. */
    private void replay(StepSlice slice) throws Exception {
        Cursor<Cell> rows = slice.rows();
        long mark = replayMarks.applyAsLong(slice.step());
        long resumeAt = slice.due().mark();
        boolean more = rows.seek(StepSlice.ROWS, Ids.from(slice.due().id(), REPLAY.length));
        slice.due().remove();
        while (more && rows.order() == StepSlice.ROWS) {
            if (slice.budget().isSpent()) {
                slice.due().put(slice.step(), Ids.plus(REPLAY, rows.id()), 0, resumeAt, null);
                return;
            }
            slice.budget().visited();
            resumeAt = replay(slice, mark, resumeAt);
            more = resumeAt != 0 || rows.next();
        }
    }
}
