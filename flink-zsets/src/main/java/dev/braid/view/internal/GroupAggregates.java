package dev.braid.view.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates of an operator, applied to one group at a time. A group's entries share a prefix. Its last result is
 * stored, not made again, so its retraction is exact even after an upgrade.
 */
final class GroupAggregates<T, R> {
    // The slots of cells. A lasting entry's slot also follows the prefix in its id.
    static final int ACCUMULATORS = 1;
    static final int RESULT = 2;
    static final int FIRST_VALUES = 3;

    private final StepLogic<Weighted<R>> logic;
    private final List<Accumulation<T, ?, ?>> parts;

    GroupAggregates(StepLogic<Weighted<R>> logic, List<Accumulation<T, ?, ?>> parts) throws Exception {
        this.logic = logic;
        this.parts = parts;
        for (Accumulation<T, ?, ?> part : parts) {
            part.open(logic.context);
        }
    }

    static <T> List<TypeInformation<?>> slots(
            TypeInformation<T> rowType, TypeInformation<?> resultType, List<Accumulation<T, ?, ?>> parts) {
        TypeInformation<?>[] accumulators =
                parts.stream().map(Accumulation::accumulatorType).toArray(TypeInformation<?>[]::new);
        List<TypeInformation<?>> slots = new ArrayList<>(List.of(rowType, Types.ROW(accumulators), resultType));
        parts.forEach(part -> slots.add(part.valueType()));
        return slots;
    }

    GroupValues[] values(StepSlice slice, byte[] prefix) {
        GroupValues[] values = new GroupValues[parts.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] =
                    new GroupValues(logic, slice, FIRST_VALUES + i, Ids.plus(prefix, (long) FIRST_VALUES << 16 | i, 3));
        }
        return values;
    }

    Row empty() {
        Row accumulators = new Row(parts.size());
        for (int i = 0; i < parts.size(); i++) {
            accumulators.setField(i, parts.get(i).empty());
        }
        return accumulators;
    }

    void add(Row accumulators, GroupValues[] values, T row, long weight) throws Exception {
        for (int i = 0; i < values.length; i++) {
            accumulators.setField(i, add(parts.get(i), accumulators.getFieldAs(i), row, weight, values[i]));
        }
    }

    void merge(Row accumulators, GroupValues[] values, Row others, GroupValues[] othersValues) throws Exception {
        for (int i = 0; i < values.length; i++) {
            accumulators.setField(
                    i,
                    merge(parts.get(i), accumulators.getFieldAs(i), values[i], others.getFieldAs(i), othersValues[i]));
        }
    }

    /** The value of each aggregate. The group is named only if one overflows; null stands for the only group. */
    List<@Nullable Object> results(Row accumulators, GroupValues[] values, @Nullable Callable<String> group)
            throws Exception {
        List<@Nullable Object> results = new ArrayList<>(values.length);
        for (int i = 0; i < values.length; i++) {
            try {
                results.add(resultOf(parts.get(i), accumulators.getFieldAs(i), values[i]));
            } catch (Sums.Overflow e) {
                throw new JobStoppedException(
                        "A sum of \"" + logic.context.uid() + "\" does not fit in a long"
                                + (group == null ? "" : " for the group " + group.call())
                                + ". Call sumWhole() in place of sumLong(), and restore the last checkpoint",
                        e);
            }
        }
        return results;
    }

    /** Replaces the group's last result, if this one differs. */
    void publish(StepSlice slice, byte[] prefix, @Nullable R result) throws IOException {
        Cursor<Cell> rows = slice.rows();
        byte[] id = Ids.plus(prefix, RESULT);
        RowBytes bytes = result == null ? null : logic.encode(RESULT, result);
        if (rows.find(StepSlice.ROWS, id)) {
            if (bytes != null && rows.rowIs(bytes)) {
                return;
            }
            logic.context.emit(Weighted.of(rows.row().get(), -1), slice.step());
            if (bytes == null) {
                rows.remove();
            } else {
                rows.replace(0, 0, 0, bytes);
            }
        } else if (bytes != null) {
            rows.put(StepSlice.ROWS, id, 0, 0, bytes);
        }
        if (result != null) {
            logic.context.emit(Weighted.of(result, 1), slice.step());
        }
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

    @SuppressWarnings("unchecked") // The accumulators are the ones that this aggregate made.
    private static <A> A merge(
            Accumulation<?, A, ?> part, Object accumulator, GroupValues values, Object other, GroupValues othersValues)
            throws Exception {
        return part.merge((A) accumulator, values, (A) other, othersValues);
    }
}
