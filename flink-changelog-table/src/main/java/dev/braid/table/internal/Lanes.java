package dev.braid.table.internal;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableLogic;

import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.Logic;
import dev.braid.engine.state.Column;
import dev.braid.engine.index.Chunk;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table operator with the {@linkplain Lane lanes} that its readers need. Readers may come and go across a savepoint,
 * so a lane that is new starts from the state of the other.
 */
public final class Lanes<V> implements Logic {
    /** The stored codes for the lanes that an operator has. A lone lane has the main state; of two, the live one. */
    private static final int LIVE = 0;

    private static final int HISTORY = 1;
    private static final int BOTH = 2;

    private final List<TableNode.Port> ports;
    private final Column stored;
    private final int lanes;
    private final @Nullable TableLogic live;
    private final @Nullable HistoryLogic<V> history;

    /** Edits that a live lane has yet to apply, because its state was a history lane's. */
    private @Nullable HeldEdits backlog;

    private boolean historyFirst;

    public Lanes(Core<Edit<V>> core, TableNode node, TableLogic.Factory<V> factory) throws Exception {
        ports = node.ports();
        stored = core.storage().ledger().column("lanes", LIVE);
        long before = stored.max();
        // Once there are two they stay, because operators downstream may have two as well.
        lanes = !node.keepsHistory() ? LIVE : node.isLive() || before == BOTH ? BOTH : HISTORY;
        // Each lane runs the life cycle of its own copy of the user's functions.
        TableLogic.Factory<V> second = lanes == BOTH || before == BOTH
                ? InstantiationUtil.clone(factory, Thread.currentThread().getContextClassLoader())
                : factory;
        LaneState main = LaneState.main(core);
        live = lanes == HISTORY ? null : factory.create(new Lane<>(core, main));
        HeldEdits held = lanes == LIVE && before == LIVE ? null : new HeldEdits(core, ports);
        if (held != null && lanes != LIVE) {
            LaneState state = lanes == HISTORY ? main : before == BOTH ? LaneState.second(core) : main.copy();
            HistoryLane<V> lane = new HistoryLane<>(core, state, before == LIVE);
            history = new HistoryLogic<>(lane, second.create(lane), held, ports, node.grace());
        } else {
            history = null;
            if (held != null && before == BOTH) {
                second.create(new Lane<>(core, LaneState.secondEmptied(core)));
                held.clear();
            }
        }
        backlog = before == HISTORY && lanes != HISTORY ? held : null;
        if (backlog == null) {
            stored.fill(lanes);
        }
    }

    @SuppressWarnings("unchecked") // Each input of a table operator is one of edits.
    static List<Inlet<Edit<?>>> inletsOf(TableLogic logic, int count) {
        return IntStream.range(0, count)
                .mapToObj(input -> (Inlet<Edit<?>>) logic.inlet(input))
                .toList();
    }

    /** A source table's edit is for both lanes, and a derived table's for the one that made it. */
    @Override
    public Inlet<Edit<?>> inlet(int input) {
        Inlet<Edit<?>> ofLive =
                live == null ? null : inletsOf(live, ports.size()).get(input);
        Inlet<Edit<?>> ofHistory = history == null ? null : history.inlet(input);
        boolean isSource = ports.get(input).isSource();
        return (key, edit, time) -> {
            catchUp();
            // The history lane goes first: it stores the row before a user's function can change it.
            if (ofHistory != null && (isSource || edit.isHistory())) {
                ofHistory.accept(key, edit, time);
            }
            if (ofLive != null && !edit.isHistory()) {
                ofLive.accept(key, edit, time);
            }
        };
    }

    /** The lanes take turns to go first, so that long work in one does not starve the other. */
    @Override
    public boolean advance(Chunk chunk) throws Exception {
        catchUp();
        historyFirst = !historyFirst;
        Logic first = historyFirst ? history : live;
        Logic second = historyFirst ? live : history;
        boolean firstIsDone = first == null || first.advance(chunk);
        boolean secondIsDone = second == null || second.advance(chunk);
        return firstIsDone && secondIsDone;
    }

    @Override
    public long watermark() {
        return Math.min(live == null ? Times.END : live.watermark(), history == null ? Times.END : history.watermark());
    }

    private void catchUp() throws Exception {
        if (backlog == null || live == null) {
            return;
        }
        List<Inlet<Edit<?>>> inlets = inletsOf(live, ports.size());
        backlog.forEach(held -> inlets.get(held.input()).accept(held.edit().route(), held.edit(), held.time()));
        if (history == null) {
            backlog.clear();
        }
        backlog = null;
        stored.fill(lanes);
    }
}
