package dev.braid.view.internal;

import dev.braid.engine.operator.Core;
import dev.braid.engine.state.RowBytes;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Emits each row once in a step, with its net weight, a key's retractions first. It keeps only open steps. */
final class ConsolidateLogic<T> extends StepLogic<Weighted<T>> {
    private static final int RETRACT = 0;
    private static final int INSERT = 1;

    private final int now;
    private final int next;

    /** A change counts {@code now} times in its own step and {@code next} times in the one after. */
    ConsolidateLogic(Core<Weighted<T>> core, TypeInformation<T> rowType, int now, int next) throws Exception {
        super(core, List.of(rowType));
        this.now = now;
        this.next = next;
    }

    @Override
    public Inlet<Weighted<T>> inlet(int input) {
        return (key, change, step) -> {
            int group = admit(key, step);
            byte[] id = Ids.of(key);
            RowBytes row = encode(0, change.row());
            if (now != 0) {
                open.add(group, step, id, RETRACT, INSERT, row, Math.multiplyExact(change.weight(), now));
            }
            if (next != 0) {
                open.add(group, step + 1, id, RETRACT, INSERT, row, Math.multiplyExact(change.weight(), next));
            }
        };
    }

    /** The end of input makes no further step: what is delayed beyond the last stays in state. */
    @Override
    long horizon() {
        return next == 0 ? super.horizon() : core.time().reached();
    }

    @Override
    void work(Turn turn) throws IOException {
        core.emit(Weighted.of(turn.due().row().get(), turn.due().mark()), turn.step());
        turn.due().remove();
    }
}
