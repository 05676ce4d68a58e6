package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.Cursor;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Emits the whole collection in every step. A note that sorts after a step's changes walks the group's rows. */
final class IntegrateLogic<T> extends StepLogic<Weighted<T>> {
    /** Followed by the id at which a paused walk goes on. */
    private static final byte[] WALK = {-1};

    IntegrateLogic(OperatorContext<Weighted<T>> context, TypeInformation<T> rowType) throws Exception {
        super(context, List.of(rowType));
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
        return netted();
    }

    @Override
    long horizon() {
        return context.time().reached();
    }

    @Override
    void work(StepSlice slice) throws IOException {
        Cursor<Cell> due = slice.due();
        byte[] id = due.id();
        if (!Ids.startsWith(id, WALK)) {
            weightedRows.add(slice, Ids.keyPart(id), due.rowBytes(), due.mark());
            due.remove();
            slice.defer(WALK);
            return;
        }
        due.remove();
        Cursor<Cell> rows = slice.rows();
        boolean more = rows.seek(StepSlice.ROWS, Ids.from(id, WALK.length));
        while (more) {
            context.emit(Weighted.of(rows.row().get(), rows.mark()), slice.step());
            more = rows.next();
            if (more && slice.budget().isSpent()) {
                slice.defer(Ids.plus(WALK, rows.id()));
                return;
            }
        }
        if (rows.size() > 0) {
            due.put(slice.step() + 1, WALK, 0, 0, null);
        }
    }
}
