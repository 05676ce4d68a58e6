package dev.braid.view.internal;

import dev.braid.engine.operator.Core;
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

    WeightLogic(Core<Weighted<T>> core, TypeInformation<T> rowType, boolean byRow, ZStream.WeightFunction function)
            throws Exception {
        super(core, List.of(rowType));
        this.byRow = byRow;
        this.function = function;
    }

    @Override
    public Inlet<Weighted<T>> inlet(int input) {
        if (!byRow) {
            return netted();
        }
        return (key, change, step) -> {
            RowBytes row = encode(0, change.row());
            open.add(admit(key, step), step, Ids.of(Keyed.hashKey(row.checksum())), row, change.weight());
        };
    }

    @Override
    void work(Turn turn) throws IOException {
        byte[] key = Ids.keyPart(turn.due().id());
        RowBytes row = turn.due().rowBytes();
        long left = turn.due().mark();
        long change = 0;
        while (left != 0 && bags.find(turn, key, row)) {
            long held = turn.rows().mark();
            long part = Bags.portion(held, left);
            change += function.apply(Math.addExact(held, part)) - function.apply(held);
            bags.update(turn, held + part, 0, 0);
            left -= part;
        }
        if (left != 0) {
            bags.insert(turn, key, row, 0, left, 0);
            change += function.apply(left);
        }
        if (change != 0) {
            core.emit(Weighted.of(decode(row), change), turn.step());
        }
        turn.due().remove();
    }
}
