package dev.braid.join.internal.enrich;

import dev.braid.join.internal.LateRows;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Marks;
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
import java.io.Serializable;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * The lookup join. Until the table has loaded, facts queue in order of arrival, in one tree for each key group. While
 * any is queued, later ones queue behind it, nothing expires, and no watermark goes out.
 */
public final class LookupLogic<F, V, O> implements OperatorLogic {
    /** In place of a broadcast cap. */
    public static final long PARTITIONED = 0;

    /** The one time under which the queue's time index holds every fact. A fact's own time is its mark. */
    private static final long QUEUED = 0;

    private static final int LATE = 1;

    private final OperatorContext<O> context;
    private final Settings settings;
    private final boolean broadcasts;
    private final KeySelector<F, Key> keys;

    /** Stands in for the key of a fact that was not shuffled, which this subtask may not own. */
    private final Key anchor;

    private final PagedState<F> facts;
    private final TimeIndex<F> queue;
    private final LookupTable<V> table;
    private final Answers<F, V, O> answers;
    private final LateRows<F> late;
    private final KeyGroupCounter loadedGroups;
    private boolean loaded;

    /** What the builder was told. The table has loaded once its watermark is at least {@code loadedAt}. */
    public record Settings(long broadcastCap, long loadedAt, boolean acceptsLate) implements Serializable {}

    public LookupLogic(OperatorContext<O> context, EnrichmentPlan<F, V, O> plan, Settings settings) throws Exception {
        this.context = context;
        this.settings = settings;
        this.broadcasts = settings.broadcastCap() != PARTITIONED;
        this.keys = plan.keys();
        this.anchor = context.storage().groups().anchor(0, 0);
        context.time().resumeAfterEnd();
        if (broadcasts) {
            context.withholdKeyedState();
            forgetTimeIfRescaled();
        }
        facts = context.storage()
                .pagedState(EnrichmentPlan.FACT, context.serializer(plan.facts().type()));
        queue = new TimeIndex<>(facts, 0);
        table = new LookupTable<>(
                broadcasts
                        ? BroadcastRows.home(context, plan.keyType(), settings.broadcastCap())
                        : PartitionedRows.home(context),
                plan);
        answers = new Answers<>(context, plan);
        late = new LateRows<>(context, plan.facts(), plan.late());
        loadedGroups = context.storage().counters().counter("table.loaded", 0);
        if (hasLoaded()) {
            finishLoading();
        }
        context.waits().forOther(() -> loaded ? 0 : facts.rowsHeld(), "facts", this::stillLoading);
        context.metrics().of(EnrichmentPlan.FACT).held(facts);
        context.metrics().of(EnrichmentPlan.TABLE).gauge("loaded", () -> loaded ? 1 : 0);
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<F> ofFacts = this::acceptFact;
        RowReceiver<KeyedChange<V>> ofTable = (key, change, time) -> {
            if (!change.isHistory()) {
                table.apply(change, time);
            }
        };
        return input == 0 ? ofFacts : ofTable;
    }

    private void acceptFact(Key routedBy, F fact, long time) throws Exception {
        int group = broadcasts ? 0 : context.storage().groups().of(routedBy);
        boolean isLate = context.time().isLate(group, time);
        if (isLate) {
            if (!settings.acceptsLate()) {
                late.report(group, fact, time, context.time().through(group));
                return;
            }
            late.count(group);
        }
        long stamp = isLate ? context.time().open(group, time) : time;
        Key home = broadcasts ? anchor : routedBy;
        if (loaded && queue.earliest() == Times.END) {
            Key key = broadcasts ? keys.getKey(fact) : routedBy;
            answers.give(home, group, fact, time, table.find(key, time), stamp);
            return;
        }
        queue.append(home, QUEUED, isLate ? LATE : 0, Marks.pack(time), facts.encode(fact));
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        if (!loaded && hasLoaded()) {
            finishLoading();
        }
        return !loaded || (queue.drain(QUEUED, budget, this::answerQueued) && table.expire(budget));
    }

    private long answerQueued(Cursor<F> queued) throws Exception {
        F fact = queued.row();
        Key key = keys.getKey(fact);
        Key home = broadcasts ? anchor : key;
        int group = context.storage().groups().of(home);
        long time = Marks.unpack(queued.mark());
        long stamp = queued.flags() == LATE ? context.time().open(group, time) : time;
        answers.give(home, group, fact, time, table.find(key, time), stamp);
        return TimeIndex.DONE;
    }

    @Override
    public long watermark() {
        if (!loaded || queue.earliest() != Times.END) {
            return Times.START;
        }
        return context.time().input(0).hasEnded() ? Times.END : context.time().through();
    }

    /** A table that loaded in an earlier run is waited for only while its source says that it has a backlog. */
    private boolean hasLoaded() {
        InputTime input = context.time().input(1);
        return loadedGroups.min() == 1 ? !input.isCatchingUp() : input.hasReached(settings.loadedAt());
    }

    private void finishLoading() {
        loaded = true;
        loadedGroups.fill(1);
        context.time().input(1).ignore();
        context.time().update();
    }

    /**
     * Facts that are not shuffled belong to no key group. After a rescale they come from other partitions than those
     * whose watermarks closed this subtask's time, and would be taken for late.
     */
    private void forgetTimeIfRescaled() {
        long range = (long) anchor.hashCode() << Integer.SIZE
                | context.storage().groups().count();
        KeyGroupCounter stored = context.storage().counters().counter("broadcast.range", 0);
        if (stored.min() != range || stored.max() != range) {
            context.time().forget();
        }
        stored.fill(range);
    }

    private String stillLoading() {
        if (loadedGroups.min() == 1) {
            return "the table input to read what was written while the job was down";
        }
        long at = settings.loadedAt();
        String awaited = at == Loading.ANY_WATERMARK
                ? "its first watermark. Check that every partition of its input sends one, even if it is empty"
                : at == Times.END ? "its end" : "its watermark to reach " + Times.instant(at);
        return "the table input to load, which takes " + awaited;
    }
}
