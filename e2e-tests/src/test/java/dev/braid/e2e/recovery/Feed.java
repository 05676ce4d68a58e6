package dev.braid.e2e.recovery;

import dev.braid.e2e.LoopSource;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.watermark.Watermark;

/** One input, as far as the test has released it. */
final class Feed implements LoopSource<Entry>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final int input;
    private transient ListState<Integer> stored;
    private int next;
    private volatile boolean running = true;

    Feed(int input) {
        this.input = input;
    }

    @Override
    public void run(Output<Entry> context) {
        while (running && next < Controls.end(input)) {
            Controls.SENT.set(input, next);
            if (next >= Controls.released) {
                LockSupport.parkNanos(2_000_000);
                continue;
            }
            synchronized (context.getCheckpointLock()) {
                Entry entry = Entry.ALL.get(next++);
                if (entry.input() == input) {
                    context.collectWithTimestamp(entry, entry.time());
                }
                if (next % 50 == 0) {
                    context.emitWatermark(new Watermark(next - Entry.DISORDER - 1));
                }
            }
        }
        Controls.SENT.set(input, next);
    }

    @Override
    public void cancel() {
        running = false;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        stored = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("next", Types.INT));
        stored.get().forEach(place -> next = place);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        stored.update(List.of(next));
    }
}
