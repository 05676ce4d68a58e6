package dev.braid.flinksql.internal.temporal;

import dev.braid.common.Times;
import dev.braid.engine.index.TimeIndex;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyGroups;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.BiConsumerWithException;

/**
 * The facts that wait for the watermark. Those that one watermark releases come out in the order of their arrival, as
 * from Flink's operator, since a fact may retract an earlier one. So they wait in one index by time, and pass through
 * a second by their number. That sorts any amount of them in bounded heap, and reads no fact that is not due.
 */
final class WaitingFacts {
    private static final int BY_TIME_SLOT = 0;
    private static final int BY_NUMBER_SLOT = 1;

    private final KeyGroups groups;
    private final PagedState<RowData> rows;
    private final TimeIndex<RowData> byTime;
    private final TimeIndex<RowData> byNumber;

    /** A number above that of every fact that the key group has had. */
    private final KeyGroupCounter numbers;

    WaitingFacts(OperatorContext<?> context, TypeInformation<RowData> type) throws Exception {
        String name = SqlTemporalJoin.FACT;
        groups = context.storage().groups();
        rows = context.storage().pagedState(name, context.serializer(type));
        rows.holdingRowsOf(name).sharingSlot(BY_TIME_SLOT, TimeIndex::keyOf).listingKeysBy(PagedState.KeyLister.NONE);
        byTime = new TimeIndex<>(rows, BY_TIME_SLOT);
        byNumber = new TimeIndex<>(rows, BY_NUMBER_SLOT);
        numbers = context.storage().counters().counter(name + ".numbers", 0);
        context.metrics().of(name).held(rows);
        context.growth().watch(rows::rowsHeld);
        context.waits().forTime(rows::rowsHeld, "facts");
    }

    long nextNumber(Key key) {
        return numbers.get(groups.of(key));
    }

    /** No other waiting fact of the key may have this number. */
    void add(Key key, RowData fact, long time, long number) throws IOException {
        int group = groups.of(key);
        numbers.set(group, Math.max(numbers.get(group), number + 1));
        byTime.appendKeyed(key, time, number, rows.encode(fact));
    }

    /** A time that no fact is before, apart from those that are being released. */
    long earliest() {
        return byTime.earliest();
    }

    /** Whether some facts have been found due, and are not handed over yet. */
    boolean isReleasing() {
        return byNumber.earliest() != Times.END;
    }

    /** Hands over the facts at or before the watermark, and returns whether none is left. */
    boolean release(long watermark, WorkBudget budget, BiConsumerWithException<Key, RowData, IOException> receiver)
            throws Exception {
        return byTime.drain(watermark, budget, due -> {
                    byNumber.put(TimeIndex.keyOf(due), due.mark(), 0, 0, due.rowView());
                    return TimeIndex.DONE;
                })
                && byNumber.drain(Times.END - 1, budget, next -> {
                    receiver.accept(Key.of(next.id()), next.row());
                    return TimeIndex.DONE;
                });
    }
}
