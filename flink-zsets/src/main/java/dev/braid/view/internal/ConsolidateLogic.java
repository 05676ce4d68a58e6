package dev.braid.view.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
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
    ConsolidateLogic(OperatorContext<Weighted<T>> context, TypeInformation<T> rowType, int now, int next)
            throws Exception {
        super(context, List.of(rowType));
        this.now = now;
        this.next = next;
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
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
        return next == 0 ? super.horizon() : context.time().reached();
    }

    @Override
    void work(StepSlice slice) throws IOException {
        context.emit(Weighted.of(slice.due().row().get(), slice.due().mark()), slice.step());
        slice.due().remove();
    }

    @Override
    @SuppressWarnings("unchecked") // It is a row of the one input.
    void relay(int input, Key key, Object change, long mark) {
        context.emit((Weighted<T>) change, mark);
    }
}
