package dev.braid.e2e.recovery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Folds all results in checkpointed state, which makes it an exactly-once sink. A table's key has its last value. An
 * event, or a view's row, has its count.
 */
final class Transcript extends AbstractStreamOperator<Void> implements OneInputStreamOperator<Transcript.Line, Void> {
    private static final long serialVersionUID = 1L;

    /** A weight of zero sets the key's value, or with none removes it. */
    public record Line(String key, @Nullable String value, long weight) {}

    private final Map<String, String> results = new HashMap<>();
    private transient ListState<Map<String, String>> stored;

    @Override
    public void processElement(StreamRecord<Line> record) {
        if (Controls.congested) {
            LockSupport.parkNanos(3_000_000);
        }
        Line line = record.getValue();
        results.compute(line.key(), (key, old) -> {
            if (line.weight() == 0) {
                return line.value();
            }
            long count = line.weight() + (old == null ? 0 : Long.parseLong(old));
            return count == 0 ? null : Long.toString(count);
        });
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        stored = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("results", Types.MAP(Types.STRING, Types.STRING)));
        stored.get().forEach(results::putAll);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        stored.update(List.of(new HashMap<>(results)));
    }

    @Override
    public void finish() {
        Controls.transcript = Map.copyOf(results);
    }
}
