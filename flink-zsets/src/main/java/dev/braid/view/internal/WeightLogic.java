package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.RowBytes;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Keeps each row's total weight, and emits the change in a function of it. */
final class WeightLogic<T> extends StepLogic<Weighted<T>> {
    private final ZStream.WeightFunction function;

    /** Whether the key is a hash of the row. That hash is weak, so a checksum takes its place in ids. */
    private final boolean byRow;

    WeightLogic(
            OperatorContext<Weighted<T>> context,
            TypeInformation<T> rowType,
            boolean byRow,
            ZStream.WeightFunction function)
            throws Exception {
        super(context, List.of(rowType));
        this.byRow = byRow;
        this.function = function;
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
        if (!byRow) {
            return netted();
        }
        return (key, change, step) -> {
            RowBytes row = encode(0, change.row());
            open.add(admit(key, step), step, Ids.of(PartitionedChanges.hashKey(row.checksum())), row, change.weight());
        };
    }

    @Override
    void work(StepSlice slice) throws IOException {
        byte[] key = Ids.keyPart(slice.due().id());
        RowBytes row = slice.due().rowBytes();
        long left = slice.due().mark();
        long change = 0;
        while (left != 0 && weightedRows.find(slice, key, row)) {
            long held = slice.rows().mark();
            long part = WeightedRows.portion(held, left);
            change += function.apply(Math.addExact(held, part)) - function.apply(held);
            weightedRows.update(slice, held + part, 0, 0);
            left -= part;
        }
        if (left != 0) {
            weightedRows.insert(slice, key, row, 0, left, 0);
            change += function.apply(left);
        }
        if (change != 0) {
            context.emit(Weighted.of(decode(row), change), slice.step());
        }
        slice.due().remove();
    }

    @Override
    long replay(StepSlice slice, long mark, long resumeAt) throws IOException {
        long weight = function.apply(slice.rows().mark());
        if (weight != 0) {
            context.emit(Weighted.of(slice.rows().row().get(), weight), mark);
        }
        return 0;
    }
}
