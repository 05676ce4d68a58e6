package dev.braid.ttl.internal.eventtime;

import dev.braid.ttl.spi.EventTimeStates;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Flink's operator for a {@link KeyedProcessFunction}, which also tells its states the time of each call. */
public final class ExpiringProcessOperator<K, I, O> extends KeyedProcessOperator<K, I, O> {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("NullAway.Init")
    private transient FlinkExpiryHost<K, O> host;

    @SuppressWarnings("NullAway.Init")
    private transient EventTimeStates states;

    public ExpiringProcessOperator(KeyedProcessFunction<K, I, O> function) {
        super(function);
    }

    @Override
    public void open() throws Exception {
        host = new FlinkExpiryHost<>(this, this, output);
        states = EventTimeStates.open(host, super::open);
    }

    @Override
    public void processElement(StreamRecord<I> row) throws Exception {
        states.inRow(FlinkExpiryHost.timeOf(row), () -> super.processElement(row));
    }

    @Override
    public void onEventTime(InternalTimer<K, VoidNamespace> timer) throws Exception {
        states.inTimer(timer.getTimestamp(), () -> super.onEventTime(timer));
    }

    @Override
    public void onProcessingTime(InternalTimer<K, VoidNamespace> timer) throws Exception {
        states.inProcessingTimer(() -> super.onProcessingTime(timer));
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId, long timestamp, CheckpointOptions options, CheckpointStreamFactory factory)
            throws Exception {
        host.heapTimers.beforeSnapshot(options);
        return super.snapshotState(checkpointId, timestamp, options, factory);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        host.heapTimers.snapshot(context, getTimeServiceManager().orElseThrow());
        super.snapshotState(context);
    }

    @Override
    public void processWatermark(Watermark mark) throws Exception {
        host.fireUserTimers(mark.getTimestamp());
        super.processWatermark(mark);
        states.passed(mark.getTimestamp());
    }
}
