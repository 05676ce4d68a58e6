package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.enrich.Loading;
import dev.braid.table.spi.Marks;
import java.io.IOException;
import org.apache.flink.api.java.functions.KeySelector;

/**
 * Holds facts, the first input, until a table, the second, has loaded. They queue in order of arrival, in one tree for
 * each key group. While any is queued, later ones queue behind it and no watermark goes out.
 */
public final class LoadHold<F> implements RowHold<F> {
    /** The one time under which the queue holds every fact. A fact's own time is its mark. */
    private static final long QUEUED = 0;

    private static final int LATE = 1;

    private final OperatorContext<?> context;
    private final KeySelector<F, Key> keys;
    private final long loadedAt;
    private final Receiver<F> receiver;
    private final PagedState<F> facts;
    private final TimeIndex<F> queue;
    private final KeyGroupCounter loadedGroups;
    private boolean loaded;

    /** The table has loaded once its watermark is at least {@code loadedAt}. */
    public LoadHold(
            OperatorContext<?> context, JoinSide<F> side, KeySelector<F, Key> keys, long loadedAt, Receiver<F> receiver)
            throws Exception {
        this.context = context;
        this.keys = keys;
        this.loadedAt = Math.max(loadedAt, Loading.ANY_WATERMARK);
        this.receiver = receiver;
        facts = context.storage().pagedState(side.label(), context.serializer(side.type()));
        queue = new TimeIndex<>(facts, 0);
        loadedGroups = context.storage().counters().counter("table.loaded", 0);
        noteLoading();
        context.waits().forOther(() -> loaded ? 0 : facts.rowsHeld(), "facts", this::stillLoading);
        context.metrics().of(side.label()).held(facts);
        context.metrics().of(JoinSide.TABLE).gauge("loaded", () -> loaded ? 1 : 0);
    }

    /** The key only chooses the fact's queue. On release it is asked of the selector. */
    @Override
    public boolean holds(Key key, F fact, long time, boolean isLate) throws IOException {
        if (isOpen()) {
            return false;
        }
        queue.append(key, QUEUED, isLate ? LATE : 0, Marks.pack(time), facts.encode(fact));
        return true;
    }

    @Override
    public boolean release(WorkBudget budget) throws Exception {
        noteLoading();
        return !loaded
                || queue.drain(QUEUED, budget, queued -> {
                    F fact = queued.row();
                    receiver.released(keys.getKey(fact), fact, Marks.unpack(queued.mark()), queued.flags() == LATE);
                    return TimeIndex.DONE;
                });
    }

    @Override
    public long closed(long before) {
        if (!isOpen()) {
            return Times.START;
        }
        return context.time().input(0).hasEnded() ? Times.END : before;
    }

    @Override
    public boolean awaitsLoading() {
        return !loaded;
    }

    private boolean isOpen() {
        return loaded && queue.earliest() == Times.END;
    }

    /** A table that loaded in an earlier run is waited for only while its source says that it has a backlog. */
    private void noteLoading() {
        InputTime table = context.time().input(1);
        if (!loaded && (loadedGroups.min() == 1 ? !table.isCatchingUp() : table.hasReached(loadedAt))) {
            loaded = true;
            loadedGroups.fill(1);
            table.ignore();
            context.time().update();
        }
    }

    private String stillLoading() {
        if (loadedGroups.min() == 1) {
            return "the table input to read what was written while the job was down";
        }
        String awaited = loadedAt == Loading.ANY_WATERMARK
                ? "its first watermark. Check that every partition of its input sends one, even if it is empty"
                : loadedAt == Times.END ? "its end" : "its watermark to reach " + Times.instant(loadedAt);
        return "the table input to load, which takes " + awaited;
    }
}
