package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Any number of aggregates of each group. A step's changes to a group are folded into its accumulators, and its result
 * is then made once. The last result is stored, not made again, so its retraction is exact even after an upgrade.
 */
final class AggregateLogic<K, T, R> extends StepLogic<Weighted<R>> {
    // The slots of cells. A lasting entry's slot also follows the key in its id.
    private static final int ACCUMULATORS = 1;
    private static final int RESULT = 2;
    private static final int FIRST_VALUES = 3;

    private final GroupKeys<T, K> keys;
    private final boolean global;
    private final List<Accumulation<T, ?, ?>> parts;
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
        super(context, slots(rowType, resultType, parts));
        this.keys = keys;
        this.global = onlyKey != null;
        this.parts = parts;
        this.finisher = finisher;
        context.adopt(finisher.function());
        for (Accumulation<T, ?, ?> part : parts) {
            part.open(context);
        }
        if (global) {
            seed(keys.encode(onlyKey));
        }
    }

    private static <T> List<TypeInformation<?>> slots(
            TypeInformation<T> rowType, TypeInformation<?> resultType, List<Accumulation<T, ?, ?>> parts) {
        TypeInformation<?>[] accumulators =
                parts.stream().map(Accumulation::accumulatorType).toArray(TypeInformation<?>[]::new);
        List<TypeInformation<?>> slots = new ArrayList<>(List.of(rowType, Types.ROW(accumulators), resultType));
        parts.forEach(part -> slots.add(part.valueType()));
        return slots;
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
        byte[] id = Ids.plus(key, ACCUMULATORS);
        GroupValues[] values = new GroupValues[parts.size()];
        Arrays.setAll(values, i -> new GroupValues(this, slice, FIRST_VALUES + i, valuesOf(key, i)));
        boolean known = rows.find(StepSlice.ROWS, id);
        long count = known ? rows.mark() : 0;
        Row accumulators = known ? rows.row().get() : empty();

        boolean more;
        do {
            if (due.hasRow()) {
                T row = due.row().get();
                count = Math.addExact(count, due.mark());
                for (int i = 0; i < values.length; i++) {
                    accumulators.setField(i, add(parts.get(i), accumulators.getFieldAs(i), row, due.mark(), values[i]));
                }
            }
            more = slice.nextDue(key);
        } while (more && !slice.budget().isSpent());

        if (more || count > 0) {
            rows.put(StepSlice.ROWS, id, 0, count, encode(ACCUMULATORS, accumulators));
        } else if (count < 0) {
            throw retractedTooMuch(slice.step(), "of the group " + keys.decode(key));
        } else if (rows.find(StepSlice.ROWS, id)) {
            rows.remove();
        }
        if (!more) {
            publish(slice, key, count > 0 || global ? result(key, count > 0 ? accumulators : empty(), values) : null);
        }
    }

    private static byte[] valuesOf(byte[] key, int part) {
        return Ids.plus(key, (long) FIRST_VALUES << 16 | part, 3);
    }

    private Row empty() {
        Row accumulators = new Row(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            accumulators.setField(i, parts.get(i).empty());
        }
        return accumulators;
    }

    @SuppressWarnings("unchecked") // The accumulator is the one that this aggregate made.
    private static <T, A> A add(Accumulation<T, A, ?> part, Object accumulator, T row, long weight, GroupValues values)
            throws Exception {
        return part.add((A) accumulator, row, weight, values);
    }

    @SuppressWarnings("unchecked") // The accumulator is the one that this aggregate made.
    private static <A> @Nullable Object resultOf(Accumulation<?, A, ?> part, Object accumulator, GroupValues values)
            throws Exception {
        return part.result((A) accumulator, values);
    }

    private @Nullable R result(byte[] key, Row accumulators, GroupValues[] values) throws Exception {
        List<@Nullable Object> results = new ArrayList<>(values.length);
        for (int i = 0; i < values.length; i++) {
            try {
                results.add(resultOf(parts.get(i), accumulators.getFieldAs(i), values[i]));
            } catch (Sums.Overflow e) {
                throw new JobStoppedException(
                        "A sum of \"" + context.uid() + "\" does not fit in a long"
                                + (global ? "" : " for the group " + JobStoppedException.quote(keys.decode(key)))
                                + ". Call sumWhole() in place of sumLong(), and restore the last checkpoint",
                        e);
            }
        }
        return finisher.apply(keys.decode(key), results);
    }

    private void publish(StepSlice slice, byte[] key, @Nullable R result) throws IOException {
        Cursor<Cell> rows = slice.rows();
        byte[] id = Ids.plus(key, RESULT);
        RowBytes bytes = result == null ? null : encode(RESULT, result);
        if (rows.find(StepSlice.ROWS, id)) {
            if (bytes != null && rows.rowIs(bytes)) {
                return;
            }
            context.emit(Weighted.of(rows.row().get(), -1), slice.step());
            if (bytes == null) {
                rows.remove();
            } else {
                rows.replace(0, 0, 0, bytes);
            }
        } else if (bytes != null) {
            rows.put(StepSlice.ROWS, id, 0, 0, bytes);
        }
        if (result != null) {
            context.emit(Weighted.of(result, 1), slice.step());
        }
    }
}
