package dev.braid.table.internal;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.Lane;
import dev.braid.table.spi.TableLogic;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A table operator with the {@linkplain Lane lanes} that its readers need. Readers may come and go across a savepoint,
 * so a lane that is new starts from the state of the other.
 */
public final class Lanes<V> implements OperatorLogic {
    /** The stored codes for the lanes that an operator has. A lone lane has the main state; of two, the live one. */
    private static final int LIVE = 0;

    private static final int HISTORY = 1;
    private static final int BOTH = 2;

    private final List<TableNode.Port> ports;
    private final KeyGroupCounter stored;
    private final int lanes;
    private final @Nullable TableLogic live;
    private final @Nullable HistoryLogic<V> history;

    /** Changes that a live lane has yet to apply, because its state was a history lane's. */
    private @Nullable PendingChanges backlog;

    private boolean historyFirst;

    public Lanes(OperatorContext<KeyedChange<V>> context, TableNode node, TableLogic.Factory<V> factory)
            throws Exception {
        ports = node.ports();
        stored = context.storage().counters().counter("lanes", LIVE);
        long before = stored.max();
        // Once there are two they stay, because operators downstream may have two as well.
        lanes = !node.keepsHistory() ? LIVE : node.isLive() || before == BOTH ? BOTH : HISTORY;
        // Each lane runs the life cycle of its own copy of the user's functions.
        TableLogic.Factory<V> second = lanes == BOTH || before == BOTH
                ? InstantiationUtil.clone(factory, Thread.currentThread().getContextClassLoader())
                : factory;
        LaneState main = LaneState.main(context);
        live = lanes == HISTORY ? null : factory.create(new Lane<>(context, main));
        PendingChanges held = lanes == LIVE && before == LIVE ? null : new PendingChanges(context, ports);
        if (held != null && lanes != LIVE) {
            LaneState state = lanes == HISTORY ? main : before == BOTH ? LaneState.second(context) : main.copy();
            HistoryLane<V> lane = new HistoryLane<>(context, state, before == LIVE);
            history = new HistoryLogic<>(lane, second.create(lane), held, ports, node.grace());
        } else {
            history = null;
            if (held != null && before == BOTH) {
                second.create(new Lane<>(context, LaneState.secondEmptied(context)));
                held.clear();
            }
        }
        backlog = before == HISTORY && lanes != HISTORY ? held : null;
        if (backlog == null) {
            stored.fill(lanes);
        }
    }

    @SuppressWarnings("unchecked") // Each input of a table operator is one of changes.
    static List<RowReceiver<KeyedChange<?>>> receiversOf(TableLogic logic, int count) {
        return IntStream.range(0, count)
                .mapToObj(input -> (RowReceiver<KeyedChange<?>>) logic.receiver(input))
                .toList();
    }

    /** A source table's change is for both lanes, and a derived table's for the one that made it. */
    @Override
    public RowReceiver<KeyedChange<?>> receiver(int input) {
        RowReceiver<KeyedChange<?>> ofLive =
                live == null ? null : receiversOf(live, ports.size()).get(input);
        RowReceiver<KeyedChange<?>> ofHistory = history == null ? null : history.receiver(input);
        boolean isSource = ports.get(input).isSource();
        return (key, change, time) -> {
            catchUp();
            // The history lane goes first: it stores the row before a user's function can change it.
            if (ofHistory != null && (isSource || change.isHistory())) {
                ofHistory.accept(key, change, time);
            }
            if (ofLive != null && !change.isHistory()) {
                ofLive.accept(key, change, time);
            }
        };
    }

    /** The lanes take turns to go first, so that long work in one does not starve the other. */
    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        catchUp();
        historyFirst = !historyFirst;
        OperatorLogic first = historyFirst ? history : live;
        OperatorLogic second = historyFirst ? live : history;
        boolean firstIsDone = first == null || first.advance(budget);
        boolean secondIsDone = second == null || second.advance(budget);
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
        List<RowReceiver<KeyedChange<?>>> receivers = receiversOf(live, ports.size());
        backlog.forEach(held -> receivers.get(held.input()).accept(held.change().route(), held.change(), held.time()));
        if (history == null) {
            backlog.clear();
        }
        backlog = null;
        stored.fill(lanes);
    }
}
