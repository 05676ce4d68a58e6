package dev.braid.join.internal.search;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.join.Found;
import dev.braid.join.Miss;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.LateRows;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.functions.Answers;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.LateChanges;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * The temporal join by column or range. The index holds one moment of the table, so that a search meets no versions of
 * other times. Facts and changes wait and take their turns in the order of time, changes first. A change's turn comes
 * when no earlier fact can, and a fact's when the table is closed through its time and has been brought up to it.
 */
final class TemporalSearchLogic<F, V, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final KeyGroups groups;
    private final long maxAge;
    private final long remembered;
    private final SearchedRows<F, V> table;
    private final PagedState<F> facts;
    private final TimeIndex<F> waitingFacts;
    private final PagedState<KeyedChange<V>> changes;
    private final TimeIndex<KeyedChange<V>> waitingChanges;

    /** The ranges of waiting changes whose earlier versions may have been lost, as to a topic's compaction. */
    private final RangeIndex<Boolean> gaps;

    private final OperatorOutput<O> output;
    private final Answers<F, V, O> answers;
    private final LateRows<F> late;
    private final LateChanges lateChanges;
    private final KeyGroupCounter changesLate;
    private final KeyGroupCounter storedTableTime;

    /** How far the table's own watermarks came, not counting the final one. */
    private long tableTime;

    /** {@code maxAge} is {@code Long.MAX_VALUE} for no limit. */
    TemporalSearchLogic(OperatorContext<O> context, SearchPlan<F, V> search, EnrichmentPlan<F, V, O> plan, long maxAge)
            throws Exception {
        this.context = context;
        this.groups = context.storage().groups();
        this.maxAge = maxAge;
        remembered = Times.millis(plan.rememberDeletes(), "rememberDeletes");
        table = search.openPartitioned(context);
        facts = context.storage()
                .pagedState(JoinSide.FACT, context.serializer(search.facts().type()));
        facts.holdingRowsOf(JoinSide.FACT).sharingSlot(0, TimeIndex::keyOf);
        waitingFacts = new TimeIndex<>(facts, 0);
        changes = context.storage().pagedState("held", context.serializer(KeyedChangeType.stored(search.valueType())));
        waitingChanges = new TimeIndex<>(changes, 0);
        gaps = new RangeIndex<>(PagedEntries.in(context), "gaps", Types.BOOLEAN, search.range() != null);
        output = new OperatorOutput<>(context);
        answers = new Answers<>(output, plan);
        late = new LateRows<>(context, search.facts(), search.late());
        lateChanges = new LateChanges(context);
        changesLate = context.metrics().of(JoinSide.TABLE).count("rowsLate");
        storedTableTime = context.time().stored("table.closed");
        tableTime = storedTableTime.min();
        context.metrics().of(JoinSide.FACT).held(facts);
        context.metrics().of("held").held(changes);
        context.metrics().of(JoinSide.TABLE).gauge("closedTime", this::tableClosed);
        context.growth().watch(facts::rowsHeld);
        context.growth().watch(changes::rowsHeld);
        context.waits().forTime(facts::rowsHeld, "facts");
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<F> ofFacts = this::acceptFact;
        RowReceiver<KeyedChange<V>> ofTable = this::acceptChange;
        return input == 0 ? ofFacts : ofTable;
    }

    private void acceptFact(Key key, F fact, long time) throws Exception {
        late.requireTime(time);
        int group = groups.of(key);
        if (context.time().isLate(group, time)) {
            late.admits(false, group, fact, time);
        } else if (key.isNull() || (time <= answerableThrough() && time < waitingFacts.earliest())) {
            answer(key, fact, time);
        } else {
            waitingFacts.appendKeyed(key, time, 0, facts.encode(fact));
        }
    }

    private void acceptChange(Key route, KeyedChange<V> change, long time) throws Exception {
        if (!change.isHistory()) {
            return;
        }
        if (change.snapshot() || route.isNull()) {
            table.apply(change, time, Times.START);
            return;
        }
        long closed = tableClosed();
        if (time <= closed && closed > Times.LOADED) {
            changesLate.add(groups.of(route), 1);
            lateChanges.report(closed);
        }
        byte[] gap = change.afterGap() && change.isUpsert() ? table.idOf(change) : null;
        if (gap != null && gaps.timeOf(route, gap) == Times.END) {
            gaps.put(route, gap, time, true);
        }
        waitingChanges.append(route, Math.min(time, Times.END - 1), 0, 0, changes.encode(change));
        if (time <= context.time().through()) {
            context.advanceSoon();
        }
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        InputTime input = context.time().input(1);
        if (!input.hasEnded() && input.closed() > tableTime) {
            tableTime = input.closed();
            storedTableTime.raise(tableTime);
        }
        while (releaseChanges(budget) && releaseFacts(budget)) {
            if (nextChange() == Times.END || nextChange() > changeableThrough()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public long watermark() {
        return Math.min(context.time().through(), before(waitingFacts.earliest()));
    }

    private boolean releaseChanges(WorkBudget budget) throws Exception {
        long through = changeableThrough();
        boolean done = waitingChanges.drain(through, budget, due -> {
            KeyedChange<V> change = due.row();
            byte[] gap = change.afterGap() && change.isUpsert() ? table.idOf(change) : null;
            if (gap != null) {
                gaps.remove(change.route(), gap);
            }
            table.apply(change, due.order(), due.order());
            return TimeIndex.DONE;
        });
        return done
                && (nextForgetting() == Times.END
                        || nextForgetting() > through
                        || table.departures().forgetThrough(Times.minus(through, remembered) - 1, budget));
    }

    private boolean releaseFacts(WorkBudget budget) throws Exception {
        return waitingFacts.drain(answerableThrough(), budget, due -> {
            answer(TimeIndex.keyOf(due), due.row(), due.order());
            return TimeIndex.DONE;
        });
    }

    private void answer(Key key, F fact, long time) throws Exception {
        int group = groups.of(key);
        byte[] value = table.valueOf(key, fact);
        Found<V> found = table.find(key, value);
        RangeIndex.Winner<Boolean> gap =
                value != null && found.miss() == Miss.NO_VERSION_YET ? gaps.find(key, value) : null;
        if (gap != null) {
            late.report(
                    group,
                    fact,
                    time,
                    () -> "is older than the table's oldest record that fits it, from " + Times.instant(gap.time())
                            + ", and compaction may have removed the row of that time",
                    () -> "To have the history, keep it in the table's topic with min.compaction.lag.ms; to join old"
                            + " facts to what the topic holds now, start afresh with a LookupJoin or with"
                            + " loadAsSnapshot()");
            return;
        }
        boolean tooOld = found.time() != Times.START && Times.minus(time, found.time()) > maxAge;
        output.enter(key, group);
        answers.give(fact, time, tooOld ? Found.none(Miss.TOO_OLD) : found, time);
    }

    /** It is never behind the operator's closed time, which moves on while the table is idle. */
    private long tableClosed() {
        return Math.max(
                Math.max(context.time().input(1).closed(), tableTime),
                context.time().through());
    }

    private long answerableThrough() {
        return Math.min(tableClosed(), before(nextChange()));
    }

    private long changeableThrough() {
        return Math.min(context.time().through(), waitingFacts.earliest());
    }

    /** The first time at which a fact may find something else than now, or {@code Times.END}. */
    private long nextChange() {
        return Math.min(waitingChanges.earliest(), nextForgetting());
    }

    private long nextForgetting() {
        return remembered == Long.MAX_VALUE
                ? Times.END
                : Times.plus(Times.plus(table.departures().oldest(), remembered), 1);
    }

    private static long before(long time) {
        return time == Times.END ? time : Times.minus(time, 1);
    }
}
