package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Any number of aggregates of each group. A step's changes to a group are folded into its accumulators, and its result
 * is then made once.
 */
final class AggregateLogic<K, T, R> extends StepLogic<Weighted<R>> {
    private final GroupKeys<T, K> keys;
    private final boolean global;
    private final GroupAggregates<T, R> aggregates;
    private final Finisher<K, R> finisher;

    AggregateLogic(
            OperatorContext<Weighted<R>> context,
            TypeInformation<T> rowType,
            TypeInformation<R> resultType,
            GroupKeys<T, K> keys,
            @Nullable K onlyKey,
            List<Accumulation<T, ?, ?>> parts,
            Finisher<K, R> finisher)
            throws Exception {
        super(context, GroupAggregates.slots(rowType, resultType, parts));
        this.keys = keys;
        this.global = onlyKey != null;
        this.finisher = finisher;
        context.adopt(finisher.function());
        this.aggregates = new GroupAggregates<>(this, parts);
        if (global) {
            seed(keys.encode(onlyKey));
        }
    }

    /** An entry without a row gives the only group a result in the first step, whether or not rows come. */
    private void seed(Key key) throws IOException {
        if (!context.storage().groups().owns(key)) {
            return;
        }
        int group = context.storage().groups().of(key);
        try (Cursor<Cell> rows = openRows(group)) {
            if (rows.size() == 0) {
                try (Cursor<Cell> entries = open.open(group, ZStream.FIRST_STEP)) {
                    entries.put(ZStream.FIRST_STEP, Ids.of(key), 0, 0, null);
                }
            }
        }
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
        return netted();
    }

    @Override
    void work(StepSlice slice) throws Exception {
        Cursor<Cell> due = slice.due();
        Cursor<Cell> rows = slice.rows();
        byte[] key = Ids.keyPart(due.id());
        byte[] id = Ids.plus(key, GroupAggregates.ACCUMULATORS);
        GroupValues[] values = aggregates.values(slice, key);
        boolean known = rows.find(StepSlice.ROWS, id);
        long count = known ? rows.mark() : 0;
        Row accumulators = known ? rows.row().get() : aggregates.empty();

        boolean more;
        do {
            if (due.hasRow()) {
                count = Math.addExact(count, due.mark());
                aggregates.add(accumulators, values, due.row().get(), due.mark());
            }
            more = slice.nextDue(key);
        } while (more && !slice.budget().isSpent());

        if (more || count > 0) {
            rows.put(StepSlice.ROWS, id, 0, count, encode(GroupAggregates.ACCUMULATORS, accumulators));
        } else if (count < 0) {
            throw retractedTooMuch(slice.step(), "of the group " + keys.decode(key));
        } else if (rows.find(StepSlice.ROWS, id)) {
            rows.remove();
        }
        if (!more) {
            aggregates.publish(
                    slice,
                    key,
                    count > 0 || global ? result(key, count > 0 ? accumulators : aggregates.empty(), values) : null);
        }
    }

    @Override
    long replay(StepSlice slice, long mark, long resumeAt) throws IOException {
        byte[] id = slice.rows().id();
        if (id[Ids.keyPart(id).length] == GroupAggregates.RESULT) {
            context.emit(Weighted.of(slice.rows().row().get(), 1), mark);
        }
        return 0;
    }

    private @Nullable R result(byte[] key, Row accumulators, GroupValues[] values) throws Exception {
        K group = keys.decode(key);
        return finisher.apply(
                group,
                aggregates.results(accumulators, values, global ? null : () -> JobStoppedException.quote(group)));
    }
}
