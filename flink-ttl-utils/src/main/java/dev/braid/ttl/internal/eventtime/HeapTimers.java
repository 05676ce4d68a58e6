package dev.braid.ttl.internal.eventtime;

import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;

/**
 * Keeps timers that are on the heap beside RocksDB across a native savepoint. Flink writes them to raw keyed state for
 * a checkpoint, and with the other state for a canonical savepoint, but leaves them out of a native one. This writes
 * them there as for a checkpoint, which Flink's restore reads by itself.
 */
final class HeapTimers {
    private final AbstractStreamOperator<?> operator;
    private boolean leftOut;

    HeapTimers(AbstractStreamOperator<?> operator) {
        this.operator = operator;
    }

    /** Whether the backend's own snapshot does not hold the timers. */
    boolean inUse() {
        return areWrittenByFlink(CheckpointType.CHECKPOINT);
    }

    void beforeSnapshot(CheckpointOptions options) {
        leftOut = options.getCheckpointType() instanceof SavepointType savepoint
                && savepoint.getFormatType() == SavepointFormatType.NATIVE
                && inUse()
                && !areWrittenByFlink(savepoint);
    }

    void snapshot(StateSnapshotContext context, InternalTimeServiceManager<?> timers) throws Exception {
        if (leftOut) {
            timers.snapshotToRawKeyedState(context.getRawKeyedOperatorStateOutput(), "event-time TTL");
        }
    }

    private boolean areWrittenByFlink(SnapshotType type) {
        return operator.getKeyedStateBackend() instanceof AbstractKeyedStateBackend<?> backend
                && backend.requiresLegacySynchronousTimerSnapshots(type);
    }
}
