package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.PagedState;
import dev.braid.join.internal.JoinSide;
import java.io.IOException;

/**
 * Holds each row until the other input's time is closed through its own. Rows wait in an index shared by all keys, so
 * one costs no timer and, if it leaves before the next checkpoint, no write.
 */
final class TimeHold<T> implements RowHold<T> {
    private final KeyGroups groups;
    private final HostedInput<?> awaited;
    private final Receiver<T> receiver;
    private final PagedState<T> rows;
    private final TimeIndex<T> waiting;

    TimeHold(OperatorContext<?> context, String name, JoinSide<T> side, HostedInput<?> awaited, Receiver<T> receiver)
            throws Exception {
        this.groups = context.storage().groups();
        this.awaited = awaited;
        this.receiver = receiver;
        rows = context.storage().pagedState(name, context.serializer(side.type()));
        rows.holdingRowsOf(side.label()).sharingSlot(0, TimeIndex::keyOf);
        waiting = new TimeIndex<>(rows, 0);
        context.metrics().of(name).held(rows);
        context.growth().watch(rows::rowsHeld);
        context.waits().forTime(rows::rowsHeld, name.equals(JoinSide.FACT) ? "facts" : side.label() + " rows");
    }

    /** A row that is due does not overtake earlier ones that a release has yet to reach; that takes it along. */
    @Override
    public boolean holds(Key key, T row, long time, boolean isLate) throws IOException {
        if (key.isNull() || isLate || time == Times.START) {
            return false;
        }
        boolean isDue = time <= awaited.closed(groups.of(key));
        if (isDue && (time < waiting.earliest() || time > awaited.closedInAllGroups())) {
            return false;
        }
        waiting.appendKeyed(key, time, 0, rows.encode(row));
        return true;
    }

    @Override
    public boolean release(WorkBudget budget) throws Exception {
        return waiting.drain(awaited.closedInAllGroups(), budget, due -> {
            receiver.released(TimeIndex.keyOf(due), due.row(), due.order(), false);
            return TimeIndex.DONE;
        });
    }

    @Override
    public long closed(long before) {
        long oldest = waiting.earliest();
        return oldest == Times.END ? before : Math.min(before, oldest - 1);
    }
}
