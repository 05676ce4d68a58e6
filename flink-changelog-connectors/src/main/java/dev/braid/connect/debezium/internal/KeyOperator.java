package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;
import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.engine.operator.ChainedOperator;
import dev.braid.engine.types.InferredTypes;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.BiConsumerWithException;

/**
 * Keeps each key's history and large values for as long as its row lives. The first input has a table's events by key.
 * The second brings its truncates and the borders of its snapshots to every subtask.
 */
public abstract class KeyOperator extends ChainedOperator<ChangeEvent>
        implements TwoInputStreamOperator<ChangeEvent, ChangeEvent, ChangeEvent>, Triggerable<String, VoidNamespace> {
    public static final OutputTag<Relay.Parcel> MOVING =
            new OutputTag<>("moving", InferredTypes.of(Relay.Parcel.class));

    private static final long serialVersionUID = 1L;

    /**
     * What a subtask remembers besides its keys. Checkpoints hold this class by name.
     *
     * @param since the processing time from which keys have had histories
     * @param olderRows whether the table may hold rows from before that
     * @param loaded whether a watermark has come
     */
    public record Memory(long since, boolean olderRows, boolean loaded, String retention) {}

    final TableSpec spec;
    private final RowLifetime lifetime;

    @SuppressWarnings("NullAway.Init")
    transient Histories histories;

    @SuppressWarnings("NullAway.Init")
    transient LargeValues values;

    @SuppressWarnings("NullAway.Init")
    transient Memory memory;

    @SuppressWarnings("NullAway.Init")
    private transient ListState<Memory> stored;

    transient boolean restored;

    KeyOperator(TableSpec spec, RowLifetime lifetime) {
        this.spec = spec;
        this.lifetime = lifetime;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        stored = context.getOperatorStateStore()
                .getUnionListState(
                        new ListStateDescriptor<>("braid.debezium.order.v1", InferredTypes.of(Memory.class)));
        restored = context.isRestored();
        memory = new Memory(now(), restored, false, "");
        stored.get().forEach(known -> memory = known);
    }

    @Override
    public void open() throws Exception {
        super.open();
        var store = Objects.requireNonNull(getKeyedStateStore());
        histories = new Histories(
                store,
                getInternalTimerService("braid.debezium.expiry", VoidNamespaceSerializer.INSTANCE, this),
                lifetime);
        values = new LargeValues(spec, store, this::emit, parcel -> output.collect(MOVING, new StreamRecord<>(parcel)));
        String retention = lifetime.retention() + " " + lifetime.needsAllKeys();
        if (restored && !retention.equals(memory.retention)) {
            adoptRetention();
        }
        memory = new Memory(memory.since, memory.olderRows, memory.loaded, retention);
    }

    /** Every row's life starts afresh, also that of values which were stored before keys had histories. */
    private void adoptRetention() throws Exception {
        KeyedStateBackend<String> backend = getKeyedStateBackend();
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, values.descriptor, (key, kept) -> {
                    if (histories.find() == null) {
                        KeyHistory history = new KeyHistory();
                        history.live = true;
                        history.hasValues = true;
                        histories.update(history);
                    }
                });
        forEachKey((key, history) -> {
            if (history.live) {
                history.expires = Times.END;
                histories.put(history, Times.START);
            }
        });
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        stored.update(List.of(memory));
    }

    @Override
    public void onEventTime(InternalTimer<String, VoidNamespace> timer) throws Exception {
        onProcessingTime(timer);
    }

    @Override
    public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) throws Exception {
        if (histories.onTimer(timer.getTimestamp())) {
            values.forget(timer.getKey());
        }
    }

    final void emit(ChangeEvent event) {
        output.collect(new StreamRecord<>(event));
    }

    /** What concerns the whole table is sent on by one subtask. */
    final boolean speaksForAll() {
        return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0;
    }

    final long now() {
        return Math.max(0, getProcessingTimeService().getCurrentProcessingTime());
    }

    final void forEachKey(BiConsumerWithException<String, KeyHistory, Exception> visitor) throws Exception {
        KeyedStateBackend<String> backend = getKeyedStateBackend();
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                histories.descriptor,
                (key, state) -> visitor.accept(key, state.value()));
    }
}
