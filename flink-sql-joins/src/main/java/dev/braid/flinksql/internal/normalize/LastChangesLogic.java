package dev.braid.flinksql.internal.normalize;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorLogic;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;

/** Passes on each key's last change in a mini-batch. A batch ends where Flink's does, and is empty at a barrier. */
final class LastChangesLogic implements OperatorLogic {
    private final OperatorLogic next;
    private final RowReceiver<RowData> receiver;
    private final long batchSize;

    /** Rows come off a shuffle, so each is an object of its own and needs no copy. */
    private final Map<Key, RowData> lastChanges = new LinkedHashMap<>();

    private long batched;

    @SuppressWarnings("unchecked") // The function takes RowData.
    LastChangesLogic(OperatorLogic next, long batchSize) {
        this.next = next;
        this.receiver = (RowReceiver<RowData>) next.receiver(0);
        this.batchSize = batchSize;
    }

    @Override
    public RowReceiver<RowData> receiver(int input) {
        return (key, change, unstamped) -> {
            lastChanges.put(key, change);
            if (++batched >= batchSize) {
                flush();
            }
        };
    }

    @Override
    public void timeMoved() throws Exception {
        flush();
        next.timeMoved();
    }

    @Override
    public void beforeBarrier() throws Exception {
        flush();
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        return next.advance(budget);
    }

    @Override
    public long watermark() {
        return next.watermark();
    }

    private void flush() throws Exception {
        for (Map.Entry<Key, RowData> change : lastChanges.entrySet()) {
            receiver.accept(change.getKey(), change.getValue(), Times.START);
        }
        lastChanges.clear();
        batched = 0;
    }
}
