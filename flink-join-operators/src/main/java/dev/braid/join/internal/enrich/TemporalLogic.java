package dev.braid.join.internal.enrich;

import dev.braid.join.Miss;
import dev.braid.join.internal.LateRows;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.LateChanges;
import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.Logic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.Shelf;
import dev.braid.engine.index.Chunk;
import dev.braid.engine.index.Timeline;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * The temporal join. A fact is answered once table time, the greater of the table's own closed time and the
 * operator's, is closed through it. Until then it waits in a timeline shared by all keys, so it costs no timer and,
 * if it is answered before the next checkpoint, no write.
 */
public final class TemporalLogic<F, V, O> implements Logic {
    private final Core<O> core;
    private final LateChanges lateChanges;

    /** Whether the table's edits are both its history and, for other readers, its changes as they came. */
    private final boolean derived;

    private final InputTime tableInput;
    private final Shelf<F> facts;
    private final Timeline<F> waiting;
    private final Versions<V> versions;
    private final Answers<F, V, O> answers;
    private final LateRows<F> lateFacts;
    private final Column lateVersions;

    /** How far the table's own watermarks came. The final one is left out: a restore repeats it if it still holds. */
    private final Column tableClosed;

    private long tableClosedInAllGroups;

    public TemporalLogic(Core<O> core, EnrichmentPlan<F, V, O> plan, long maxAge, boolean derived) throws Exception {
        this.core = core;
        this.lateChanges = new LateChanges(core);
        this.derived = derived;
        tableInput = core.time().input(1);
        facts = core.storage()
                .shelf(EnrichmentPlan.FACT, core.serializer(plan.facts().type()));
        facts.holdingRowsOf(EnrichmentPlan.FACT).sharingSlot(0, Timeline::keyOf);
        waiting = new Timeline<>(facts, 0);
        versions = new Versions<>(core, plan.valueType(), plan.rules(), Ages.of(plan, maxAge));
        answers = new Answers<>(core, plan);
        lateFacts = new LateRows<>(core, plan.facts(), plan.late());
        lateVersions = core.meters().of(EnrichmentPlan.TABLE).count("rowsLate");
        tableClosed = core.time().stored("table.closed");
        tableClosedInAllGroups = tableClosed.min();
        core.meters().of(EnrichmentPlan.FACT).held(facts);
        core.meters().of(EnrichmentPlan.TABLE).gauge("closedTime", this::tableTime);
        core.growth().watch(facts::rowsHeld);
        core.waits().forTime(facts::rowsHeld, "facts");
    }

    @Override
    public Inlet<?> inlet(int input) {
        Inlet<F> ofFacts = this::acceptFact;
        Inlet<Edit<V>> ofTable = this::acceptEdit;
        return input == 0 ? ofFacts : ofTable;
    }

    /** A fact that is due does not overtake earlier ones that a drain has yet to reach; that drain takes it along. */
    private void acceptFact(Key key, F fact, long time) throws Exception {
        lateFacts.requireTime(time);
        int group = core.storage().groups().of(key);
        if (core.time().isLate(group, time)) {
            lateFacts.report(group, fact, time, core.time().through(group));
        } else if (key.isNull()) {
            answers.give(key, group, fact, time, Found.none(Miss.NULL_KEY), time);
        } else if (time <= tableTime(group) && (time < waiting.earliest() || time > tableTime())) {
            answer(key, group, fact, time);
        } else {
            waiting.appendKeyed(key, time, 0, facts.encode(fact));
        }
    }

    private void acceptEdit(Key key, Edit<V> edit, long time) throws IOException {
        if (derived && !edit.isHistory()) {
            return;
        }
        if (time == Times.END || (time == Times.START && edit.isUpsert() && !edit.snapshot())) {
            throw new IllegalStateException("A table row of \"" + core.uid() + "\" has no timestamp. Give the table's"
                    + " input a WatermarkStrategy with a timestamp assigner, mark the row as a snapshot row, or use a"
                    + " LookupJoin");
        }
        int group = core.storage().groups().of(key);
        long closed = tableTime(group);
        if (versions.add(edit, time, closed)) {
            lateVersions.add(group, 1);
            lateChanges.report(closed);
        }
    }

    @Override
    public boolean advance(Chunk chunk) throws Exception {
        noteTableWatermark();
        return waiting.drain(tableTime(), chunk, this::answer) && versions.prune(watermark(), chunk);
    }

    private long answer(Cursor<F> fact) throws Exception {
        Key key = Timeline.keyOf(fact);
        long time = fact.order();
        answer(key, core.storage().groups().of(key), fact.row(), time);
        return Timeline.DONE;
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
                        + core.wording()
                                .pick(
                                        "; to join old facts to what the topic holds now, start afresh with a"
                                                + " LookupJoin or with loadAsSnapshot()",
                                        "; to join old facts to what the topic holds now, use a lookup join"));
    }

    @Override
    public long watermark() {
        long oldest = waiting.earliest();
        return oldest == Times.END
                ? core.time().through()
                : Math.min(core.time().through(), oldest - 1);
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
                core.time().through());
    }

    private long tableTime(int group) {
        return Math.max(
                Math.max(tableInput.closed(), tableClosed.get(group)),
                core.time().through(group));
    }
}
