package dev.braid.ttl.internal.eventtime;

import dev.braid.common.Times;
import dev.braid.ttl.spi.ExpiryHost;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;

/**
 * Event-time TTL in one of Flink's own operators. Its timers are in a service of their own, with the state's name as
 * the namespace.
 */
final class FlinkExpiryHost<K, O> implements ExpiryHost<K, O>, Triggerable<K, String> {
    final HeapTimers heapTimers;
    private final AbstractUdfStreamOperator<O, ?> operator;
    private final Output<StreamRecord<O>> output;
    private final InternalTimerService<String> timers;
    private final InternalTimerServiceImpl<?, ?> userTimers;
    private final Map<String, RunnableWithException> onTimer = new HashMap<>();

    FlinkExpiryHost(
            AbstractUdfStreamOperator<O, ?> operator,
            Triggerable<K, VoidNamespace> userTrigger,
            Output<StreamRecord<O>> output) {
        this.operator = operator;
        this.output = output;
        this.heapTimers = new HeapTimers(operator);
        // The name is Flink's own, so timers restore from a savepoint of a plain process function.
        if (!(operator.getInternalTimerService("user-timers", VoidNamespaceSerializer.INSTANCE, userTrigger)
                instanceof InternalTimerServiceImpl<?, ?> streaming)) {
            throw new IllegalStateException(ExpiringStates.NO_BATCH_MODE);
        }
        this.userTimers = streaming;
        this.timers = operator.getInternalTimerService("braid.expiry", StringSerializer.INSTANCE, this);
    }

    static long timeOf(StreamRecord<?> row) {
        return row.hasTimestamp() ? row.getTimestamp() : Times.START;
    }

    /**
     * Flink advances its timer services one after the other, in no set order. The user's must go first: when the
     * watermark jumps, a timer must still find the entries that were alive at its time.
     */
    void fireUserTimers(long watermark) throws Exception {
        userTimers.advanceWatermark(watermark);
    }

    @Override
    public void onEventTime(InternalTimer<K, String> timer) throws Exception {
        RunnableWithException action = onTimer.get(timer.getNamespace());
        // A restored timer may belong to a state that the function no longer declares.
        if (action != null) {
            action.run();
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<K, String> timer) {
        throw new IllegalStateException("Expiry sets no processing-time timer");
    }

    @Override
    public Function function() {
        return operator.getUserFunction();
    }

    @Override
    public RuntimeContext runtime() {
        return operator.getRuntimeContext();
    }

    @Override
    public OperatorStateStore operatorState() {
        return operator.getOperatorStateBackend();
    }

    @Override
    public K currentKey() {
        return operator.<K>getKeyedStateBackend().getCurrentKey();
    }

    @Override
    public void emit(O result, long time) {
        output.collect(new StreamRecord<>(result, time));
    }

    @Override
    public <X> void emit(OutputTag<X> tag, X value, long time) {
        output.collect(tag, new StreamRecord<>(value, time));
    }

    @Override
    public Timers timers(String state, RunnableWithException action) {
        onTimer.put(state, action);
        return new Timers() {
            @Override
            public void register(long time) {
                timers.registerEventTimeTimer(state, time);
            }

            @Override
            public void delete(long time) {
                timers.deleteEventTimeTimer(state, time);
            }
        };
    }

    @Override
    public long firingWatermark() {
        return timers.currentWatermark();
    }

    @Override
    public boolean mayHaveLostTimers() {
        return heapTimers.inUse()
                && timers instanceof InternalTimerServiceImpl<?, ?> service
                && service.numEventTimeTimers() == 0;
    }

    @Override
    public void forEachKey(String state, RunnableWithException action) throws Exception {
        KeyedStateBackend<K> backend = operator.getKeyedStateBackend();
        try (Stream<K> keys = backend.getKeys(state, VoidNamespace.INSTANCE)) {
            for (Iterator<K> rest = keys.iterator(); rest.hasNext(); ) {
                operator.setCurrentKey(rest.next());
                action.run();
            }
        }
    }
}
