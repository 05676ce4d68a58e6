package dev.braid.join.internal.enrich;

import dev.braid.join.internal.LateRows;
import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Marks;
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
import java.io.Serializable;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * The lookup join. Until the table has loaded, facts queue in order of arrival, in one tree for each key group. While
 * any is queued, later ones queue behind it, nothing expires, and no watermark goes out.
 */
public final class LookupLogic<F, V, O> implements Logic {
    /** In place of a broadcast cap. */
    public static final long PARTITIONED = 0;

    /** The one time under which the queue's timeline holds every fact. A fact's own time is its mark. */
    private static final long QUEUED = 0;

    private static final int LATE = 1;

    private final Core<O> core;
    private final Settings settings;
    private final boolean broadcasts;
    private final KeySelector<F, Key> keys;

    /** Stands in for the key of a fact that was not shuffled, which this subtask may not own. */
    private final Key anchor;

    private final Shelf<F> facts;
    private final Timeline<F> queue;
    private final LookupTable<V> table;
    private final Answers<F, V, O> answers;
    private final LateRows<F> late;
    private final Column loadedGroups;
    private boolean loaded;

    /** What the builder was told. The table has loaded once its watermark is at least {@code loadedAt}. */
    public record Settings(long broadcastCap, long loadedAt, boolean acceptsLate) implements Serializable {}

    public LookupLogic(Core<O> core, EnrichmentPlan<F, V, O> plan, Settings settings) throws Exception {
        this.core = core;
        this.settings = settings;
        this.broadcasts = settings.broadcastCap() != PARTITIONED;
        this.keys = plan.keys();
        this.anchor = core.storage().groups().anchor(0, 0);
        core.time().resumeAfterEnd();
        if (broadcasts) {
            core.withholdKeyedState();
            forgetTimeIfRescaled();
        }
        facts = core.storage()
                .shelf(EnrichmentPlan.FACT, core.serializer(plan.facts().type()));
        queue = new Timeline<>(facts, 0);
        table = new LookupTable<>(
                broadcasts
                        ? BroadcastRows.home(core, plan.keyType(), settings.broadcastCap())
                        : PartitionedRows.home(core),
                plan);
        answers = new Answers<>(core, plan);
        late = new LateRows<>(core, plan.facts(), plan.late());
        loadedGroups = core.storage().ledger().column("table.loaded", 0);
        if (hasLoaded()) {
            finishLoading();
        }
        core.waits().forOther(() -> loaded ? 0 : facts.rowsHeld(), "facts", this::stillLoading);
        core.meters().of(EnrichmentPlan.FACT).held(facts);
        core.meters().of(EnrichmentPlan.TABLE).gauge("loaded", () -> loaded ? 1 : 0);
    }

    @Override
    public Inlet<?> inlet(int input) {
        Inlet<F> ofFacts = this::acceptFact;
        Inlet<Edit<V>> ofTable = (key, edit, time) -> {
            if (!edit.isHistory()) {
                table.apply(edit, time);
            }
        };
        return input == 0 ? ofFacts : ofTable;
    }

    private void acceptFact(Key routedBy, F fact, long time) throws Exception {
        int group = broadcasts ? 0 : core.storage().groups().of(routedBy);
        boolean isLate = core.time().isLate(group, time);
        if (isLate) {
            if (!settings.acceptsLate()) {
                late.report(group, fact, time, core.time().through(group));
                return;
            }
            late.count(group);
        }
        long stamp = isLate ? core.time().open(group, time) : time;
        Key home = broadcasts ? anchor : routedBy;
        if (loaded && queue.earliest() == Times.END) {
            Key key = broadcasts ? keys.getKey(fact) : routedBy;
            answers.give(home, group, fact, time, table.find(key, time), stamp);
            return;
        }
        queue.append(home, QUEUED, isLate ? LATE : 0, Marks.pack(time), facts.encode(fact));
    }

    @Override
    public boolean advance(Chunk chunk) throws Exception {
        if (!loaded && hasLoaded()) {
            finishLoading();
        }
        return !loaded || (queue.drain(QUEUED, chunk, this::answerQueued) && table.expire(chunk));
    }

    private long answerQueued(Cursor<F> queued) throws Exception {
        F fact = queued.row();
        Key key = keys.getKey(fact);
        Key home = broadcasts ? anchor : key;
        int group = core.storage().groups().of(home);
        long time = Marks.unpack(queued.mark());
        long stamp = queued.flags() == LATE ? core.time().open(group, time) : time;
        answers.give(home, group, fact, time, table.find(key, time), stamp);
        return Timeline.DONE;
    }

    @Override
    public long watermark() {
        if (!loaded || queue.earliest() != Times.END) {
            return Times.START;
        }
        return core.time().input(0).hasEnded() ? Times.END : core.time().through();
    }

    /** A table that loaded in an earlier run is waited for only while its source says that it has a backlog. */
    private boolean hasLoaded() {
        InputTime input = core.time().input(1);
        return loadedGroups.min() == 1 ? !input.isCatchingUp() : input.hasReached(settings.loadedAt());
    }

    private void finishLoading() {
        loaded = true;
        loadedGroups.fill(1);
        core.time().input(1).ignore();
        core.time().update();
    }

    /**
     * Facts that are not shuffled belong to no key group. After a rescale they come from other partitions than those
     * whose watermarks closed this subtask's time, and would be taken for late.
     */
    private void forgetTimeIfRescaled() {
        long range = (long) anchor.hashCode() << Integer.SIZE
                | core.storage().groups().count();
        Column stored = core.storage().ledger().column("broadcast.range", 0);
        if (stored.min() != range || stored.max() != range) {
            core.time().forget();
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
