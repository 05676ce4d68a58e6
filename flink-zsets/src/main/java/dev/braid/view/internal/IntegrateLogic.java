package dev.braid.view.internal;

import dev.braid.engine.operator.Core;
import dev.braid.engine.state.Cursor;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Emits the whole collection in every step. A note that sorts after a step's changes walks the group's rows. */
final class IntegrateLogic<T> extends StepLogic<Weighted<T>> {
    /** Followed by the id at which a paused walk goes on. */
    private static final byte[] WALK = {-1};

    IntegrateLogic(Core<Weighted<T>> core, TypeInformation<T> rowType) throws Exception {
        super(core, List.of(rowType));
    }

    @Override
    public Inlet<Weighted<T>> inlet(int input) {
        return netted();
    }

    @Override
    long horizon() {
        return core.time().reached();
    }

    @Override
    void work(Turn turn) throws IOException {
        Cursor<Cell> due = turn.due();
        byte[] id = due.id();
        if (!Ids.startsWith(id, WALK)) {
            bags.add(turn, Ids.keyPart(id), due.rowBytes(), due.mark());
            due.remove();
            turn.defer(WALK);
            return;
        }
        due.remove();
        Cursor<Cell> rows = turn.rows();
        boolean more = rows.seek(Turn.ROWS, Ids.from(id, WALK.length));
        while (more) {
            core.emit(Weighted.of(rows.row().get(), rows.mark()), turn.step());
            more = rows.next();
            if (more && turn.chunk().isSpent()) {
                turn.defer(Ids.plus(WALK, rows.id()));
                return;
            }
        }
        if (rows.size() > 0) {
            due.put(turn.step() + 1, WALK, 0, 0, null);
        }
    }
}
