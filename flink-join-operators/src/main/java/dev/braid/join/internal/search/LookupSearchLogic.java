package dev.braid.join.internal.search;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.internal.LateRows;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.enrich.BroadcastLookupLogic;
import dev.braid.join.internal.enrich.LookupTable;
import dev.braid.join.internal.functions.Answers;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.host.LoadHold;
import dev.braid.table.spi.KeyedChange;
import dev.braid.ttl.spi.Expiry;

/** The lookup join by column or range, partitioned or broadcast. Once the table has loaded, nothing waits. */
final class LookupSearchLogic<F, V, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final SearchPlan<F, V> search;
    private final RowSearch.Lookup settings;
    private final SearchedRows<F, V> table;
    private final Expiry forgetting;
    private final OperatorOutput<O> output;
    private final Answers<F, V, O> answers;
    private final LateRows<F> late;
    private final LoadHold<F> hold;

    LookupSearchLogic(
            OperatorContext<O> context,
            SearchPlan<F, V> search,
            EnrichmentPlan<F, V, O> plan,
            RowSearch.Lookup settings)
            throws Exception {
        this.context = context;
        this.search = search;
        this.settings = settings;
        context.time().resumeAfterEnd();
        if (settings.isBroadcast()) {
            context.withholdKeyedState();
            BroadcastLookupLogic.forgetTimeIfRescaled(context);
            table = new SearchedRows<>(
                    context, BroadcastEntries.in(context, search.keyType()), search.valueType(), search.range());
            keepUnderCap();
        } else {
            table = search.openPartitioned(context);
        }
        forgetting = new Expiry(context, LookupTable.remembering(plan.rememberDeletes()));
        forgetting.wakeFor(table.departures().oldest());
        output = new OperatorOutput<>(context);
        answers = new Answers<>(output, plan);
        late = new LateRows<>(context, search.facts(), search.late());
        hold = new LoadHold<>(context, search.facts(), search.keys(), settings.loadedAt(), this::answer);
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<F> ofFacts = this::acceptFact;
        RowReceiver<KeyedChange<V>> ofTable = (route, change, time) -> {
            if (!change.isHistory()) {
                table.apply(change, time, context.clock());
                keepUnderCap();
                forgetting.wakeFor(table.departures().oldest());
            }
        };
        return input == 0 ? ofFacts : ofTable;
    }

    private void acceptFact(Key given, F fact, long time) throws Exception {
        Key key = settings.isBroadcast() ? search.keys().getKey(fact) : given;
        int group = groupOf(key);
        boolean isLate = context.time().isLate(group, time);
        Key queue = settings.isBroadcast() ? context.storage().groups().anchor(group, 0) : key;
        if ((!isLate || late.admits(settings.acceptsLate(), group, fact, time))
                && !hold.holds(queue, fact, time, isLate)) {
            answer(key, fact, time, isLate);
        }
    }

    private void answer(Key key, F fact, long time, boolean isLate) throws Exception {
        // The timer comes once a slice, and a miss's reason should not depend on where that ends.
        if (table.departures().oldest() <= forgetting.deadThrough(Times.START)) {
            WorkBudget budget = new WorkBudget();
            budget.begin();
            forget(budget);
        }
        int group = groupOf(key);
        if (!settings.isBroadcast()) {
            output.enter(key, group);
        }
        long own = isLate ? context.time().open(group, time) : time;
        long resultTime = time == Times.START
                ? time
                : Math.max(own, Times.plus(context.time().sent(), 1));
        answers.give(fact, time, table.find(key, table.valueOf(key, fact)), resultTime);
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return hold.release(budget) && (hold.awaitsLoading() || forget(budget));
    }

    @Override
    public long watermark() {
        return hold.closed(context.time().through());
    }

    private boolean forget(WorkBudget budget) throws Exception {
        boolean done = table.departures().forgetThrough(forgetting.deadThrough(Times.START), budget);
        forgetting.wakeFor(table.departures().oldest());
        return done;
    }

    private int groupOf(Key key) {
        return settings.isBroadcast() ? 0 : context.storage().groups().of(key);
    }

    private void keepUnderCap() throws Exception {
        if (!settings.isBroadcast()) {
            return;
        }
        if (table.size() > settings.cap()) {
            throw BroadcastLookupLogic.outgrown(context.uid(), settings.cap(), "");
        }
        table.departures().keepAtMost(settings.cap());
    }
}
