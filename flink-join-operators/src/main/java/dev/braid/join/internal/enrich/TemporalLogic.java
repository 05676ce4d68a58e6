package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.join.internal.LateRows;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.LateChanges;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.index.TimeIndex;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * The temporal join. A fact is answered once table time, the greater of the table's own closed time and the
 * operator's, is closed through it. Until then it waits in a time index shared by all keys, so it costs no timer and,
 * if it is answered before the next checkpoint, no write.
 */
public final class TemporalLogic<F, V, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final LateChanges lateChanges;

    /** Whether the table's changes are both its history and, for other readers, its changes as they came. */
    private final boolean derived;

    private final InputTime tableInput;
    private final PagedState<F> facts;
    private final TimeIndex<F> waiting;
    private final Versions<V> versions;
    private final Answers<F, V, O> answers;
    private final LateRows<F> lateFacts;
    private final KeyGroupCounter lateVersions;

    /** How far the table's own watermarks came. The final one is left out: a restore repeats it if it still holds. */
    private final KeyGroupCounter tableClosed;

    private long tableClosedInAllGroups;

    public TemporalLogic(OperatorContext<O> context, EnrichmentPlan<F, V, O> plan, long maxAge, boolean derived) throws Exception {
        this.context = context;
        this.lateChanges = new LateChanges(context);
        this.derived = derived;
        tableInput = context.time().input(1);
        facts = context.storage()
                .pagedState(EnrichmentPlan.FACT, context.serializer(plan.facts().type()));
        facts.holdingRowsOf(EnrichmentPlan.FACT).sharingSlot(0, TimeIndex::keyOf);
        waiting = new TimeIndex<>(facts, 0);
        versions = new Versions<>(context, plan.valueType(), plan.rules(), Ages.of(plan, maxAge));
        answers = new Answers<>(context, plan);
        lateFacts = new LateRows<>(context, plan.facts(), plan.late());
        lateVersions = context.metrics().of(EnrichmentPlan.TABLE).count("rowsLate");
        tableClosed = context.time().stored("table.closed");
        tableClosedInAllGroups = tableClosed.min();
        context.metrics().of(EnrichmentPlan.FACT).held(facts);
        context.metrics().of(EnrichmentPlan.TABLE).gauge("closedTime", this::tableTime);
        context.growth().watch(facts::rowsHeld);
        context.waits().forTime(facts::rowsHeld, "facts");
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<F> ofFacts = this::acceptFact;
        RowReceiver<KeyedChange<V>> ofTable = this::acceptEdit;
        return input == 0 ? ofFacts : ofTable;
    }

    /** A fact that is due does not overtake earlier ones that a drain has yet to reach; that drain takes it along. */
    private void acceptFact(Key key, F fact, long time) throws Exception {
        lateFacts.requireTime(time);
        int group = context.storage().groups().of(key);
        if (context.time().isLate(group, time)) {
            lateFacts.report(group, fact, time, context.time().through(group));
        } else if (key.isNull()) {
            answers.give(key, group, fact, time, Found.none(Miss.NULL_KEY), time);
        } else if (time <= tableTime(group) && (time < waiting.earliest() || time > tableTime())) {
            answer(key, group, fact, time);
        } else {
            waiting.appendKeyed(key, time, 0, facts.encode(fact));
        }
    }

    private void acceptEdit(Key key, KeyedChange<V> change, long time) throws IOException {
        if (derived && !change.isHistory()) {
            return;
        }
        if (time == Times.END || (time == Times.START && change.isUpsert() && !change.snapshot())) {
            throw new IllegalStateException("A table row of \"" + context.uid() + "\" has no timestamp. Give the table's"
                    + " input a WatermarkStrategy with a timestamp assigner, mark the row as a snapshot row, or use a"
                    + " LookupJoin");
        }
        int group = context.storage().groups().of(key);
        long closed = tableTime(group);
        if (versions.add(change, time, closed)) {
            lateVersions.add(group, 1);
            lateChanges.report(closed);
        }
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        noteTableWatermark();
        return waiting.drain(tableTime(), budget, this::answer) && versions.prune(watermark(), budget);
    }

    private long answer(Cursor<F> fact) throws Exception {
        Key key = TimeIndex.keyOf(fact);
        long time = fact.order();
        answer(key, context.storage().groups().of(key), fact.row(), time);
        return TimeIndex.DONE;
    }

    private void answer(Key key, int group, F fact, long time) throws Exception {
        Found<V> found = versions.asOf(key, time);
        OptionalLong oldest =
                found.miss() == Miss.NO_VERSION_YET ? versions.unknownUntil(key, time) : OptionalLong.empty();
        if (oldest.isEmpty()) {
            answers.give(key, group, fact, time, found, time);
            return;
        }
        lateFacts.report(
                group,
                fact,
                time,
                () -> "is older than its key's oldest record in the table, from " + Times.instant(oldest.getAsLong())
                        + ", and compaction may have removed the row of that time",
                () -> "To have the history, keep it in the table's topic with min.compaction.lag.ms"
                        + context.wording()
                                .pick(
                                        "; to join old facts to what the topic holds now, start afresh with a"
                                                + " LookupJoin or with loadAsSnapshot()",
                                        "; to join old facts to what the topic holds now, use a lookup join"));
    }

    @Override
    public long watermark() {
        long oldest = waiting.earliest();
        return oldest == Times.END
                ? context.time().through()
                : Math.min(context.time().through(), oldest - 1);
    }

    private void noteTableWatermark() {
        if (!tableInput.hasEnded() && tableInput.closed() > tableClosedInAllGroups) {
            tableClosedInAllGroups = tableInput.closed();
            tableClosed.raise(tableClosedInAllGroups);
        }
    }

    private long tableTime() {
        return Math.max(
                Math.max(tableInput.closed(), tableClosedInAllGroups),
                context.time().through());
    }

    private long tableTime(int group) {
        return Math.max(
                Math.max(tableInput.closed(), tableClosed.get(group)),
                context.time().through(group));
    }
}
