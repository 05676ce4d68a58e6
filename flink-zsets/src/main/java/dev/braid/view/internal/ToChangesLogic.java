package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.table.Change;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Turns a key's net change in a step into one upsert or one delete. It keeps only open steps. */
final class ToChangesLogic<K, T> extends StepLogic<Change<K, T>> {
    private final GroupKeys<T, K> keys;

    ToChangesLogic(OperatorContext<Change<K, T>> context, TypeInformation<T> rowType, GroupKeys<T, K> keys)
            throws Exception {
        super(context, List.of(rowType));
        this.keys = keys;
    }

    @Override
    public RowReceiver<Weighted<T>> receiver(int input) {
        return netted();
    }

    @Override
    void work(StepSlice slice) throws IOException {
        byte[] keyPart = Ids.keyPart(slice.due().id());
        K key = keys.decode(keyPart);
        if (key == null) {
            throw new IllegalStateException("In step " + slice.step() + " a row of \"" + context.uid() + "\" has a null"
                    + " key, which a table cannot hold. Filter such rows out, or give them a key");
        }
        T inserted = null;
        boolean retracted = false;
        do {
            long weight = slice.due().mark();
            if (weight == 1 && inserted == null) {
                inserted = slice.due().row().get();
            } else if (weight == -1 && !retracted) {
                retracted = true;
            } else {
                throw new IllegalStateException("In step " + slice.step() + " several rows of \"" + context.uid()
                        + "\" have the key " + key + ". Group by a key that is unique, or keep one row with top(1, …)");
            }
        } while (slice.nextDue(keyPart));
        context.emit(inserted == null ? Change.delete(key) : Change.upsert(key, inserted), slice.step());
    }
}
