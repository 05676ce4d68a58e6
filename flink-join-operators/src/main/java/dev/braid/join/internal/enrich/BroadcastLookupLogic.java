package dev.braid.join.internal.enrich;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.LateRows;
import dev.braid.join.internal.OnLate;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.functions.Answers;
import dev.braid.join.internal.functions.EnrichmentPlan;
import dev.braid.join.internal.host.LoadHold;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * The lookup join on a broadcast table. Its facts are not shuffled, so it has no current key and is no function. Its
 * loading, its table and its answers are the same pieces as the partitioned join's.
 */
public final class BroadcastLookupLogic<F, V, O> implements OperatorLogic {
    private final OperatorContext<O> context;
    private final Settings<F, V> settings;

    /** Stands in for the key of a fact, which this subtask may not own. */
    private final Key anchor;

    private final LoadHold<F> hold;
    private final LookupTable<V> table;
    private final Answers<F, V, O> answers;
    private final LateRows<F> late;

    /** What the builder was told. The table has loaded once its watermark is at least {@code loadedAt}. */
    public record Settings<F, V>(
            JoinSide<F> facts,
            KeySelector<F, Key> keys,
            TypeInformation<?> keyType,
            TypeInformation<V> valueType,
            FoldRules rules,
            long cap,
            long loadedAt,
            OnLate late,
            boolean acceptsLate)
            implements Serializable {}

    public BroadcastLookupLogic(OperatorContext<O> context, EnrichmentPlan<F, V, O> plan, Settings<F, V> settings)
            throws Exception {
        this.context = context;
        this.settings = settings;
        this.anchor = context.storage().groups().anchor(0, 0);
        context.time().resumeAfterEnd();
        context.withholdKeyedState();
        forgetTimeIfRescaled(context);
        table = new LookupTable<>(
                BroadcastRows.home(context, settings.keyType(), settings.cap()),
                settings.valueType(),
                settings.rules(),
                LookupTable.remembering(plan.rememberDeletes()));
        answers = new Answers<>(new OperatorOutput<>(context), plan);
        late = new LateRows<>(context, settings.facts(), settings.late());
        hold = new LoadHold<>(context, settings.facts(), settings.keys(), settings.loadedAt(), this::answer);
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        RowReceiver<F> ofFacts = (none, fact, time) -> {
            boolean isLate = context.time().isLate(0, time);
            if ((!isLate || late.admits(settings.acceptsLate(), 0, fact, time))
                    && !hold.holds(anchor, fact, time, isLate)) {
                answer(settings.keys().getKey(fact), fact, time, isLate);
            }
        };
        RowReceiver<KeyedChange<V>> ofTable = (none, change, time) -> {
            if (!change.isHistory()) {
                table.apply(change, time);
            }
        };
        return input == 0 ? ofFacts : ofTable;
    }

    private void answer(Key key, F fact, long time, boolean isLate) throws Exception {
        answers.give(fact, time, table.find(key, time), isLate ? context.time().open(0, time) : time);
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return hold.release(budget) && (hold.awaitsLoading() || table.expire(budget));
    }

    @Override
    public long watermark() {
        return hold.closed(context.time().through());
    }

    /** Stops a job whose broadcast table is over its cap. The detail, which may be empty, follows the cap. */
    public static JobStoppedException outgrown(String uid, long cap, String detail) {
        return new JobStoppedException("The broadcast table of \"" + uid + "\" has outgrown its cap of " + cap
                + " rows" + detail + ". Raise the cap and restore, or drop broadcast(…) and change the uid to"
                + " partition the table");
    }

    /**
     * Facts that are not shuffled belong to no key group. After a rescale they come from other partitions than those
     * whose watermarks closed this subtask's time, and would be taken for late.
     */
    public static void forgetTimeIfRescaled(OperatorContext<?> context) {
        Key anchor = context.storage().groups().anchor(0, 0);
        long range = (long) anchor.hashCode() << Integer.SIZE
                | context.storage().groups().count();
        KeyGroupCounter stored = context.storage().counters().counter("broadcast.range", 0);
        if (stored.min() != range || stored.max() != range) {
            context.time().forget();
        }
        stored.fill(range);
    }
}
