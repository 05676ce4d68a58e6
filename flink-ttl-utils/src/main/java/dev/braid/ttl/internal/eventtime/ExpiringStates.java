package dev.braid.ttl.internal.eventtime;

import dev.braid.ttl.ExpiryCallback;
import dev.braid.ttl.Retention;
import dev.braid.common.Times;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.InternalTimerServiceImpl;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/**
 * The event-time TTL states of one operator. Their timers are in a service of their own, with the state's name as the
 * namespace, so the user's function neither sees them nor can delete one.
 */
public final class ExpiringStates<K, O> implements Triggerable<K, String> {
    public static final String NO_BATCH_MODE = "Event-time TTL needs watermarks, which BATCH mode does not send;"
            + " set execution.runtime-mode to STREAMING, which also runs bounded input";

    /** A sweep reads all of a key's list or map, so it may run only this often in an entry's life. */
    private static final int SWEEPS_PER_TTL = 16;

    /** The operator whose function is being opened on this thread. Flink gives a function no way to reach it. */
    private static final ThreadLocal<ExpiringStates<?, ?>> OPENING = new ThreadLocal<>();

    final CallClock clock = new CallClock();
    final HeapTimers heapTimers;

    private final AbstractUdfStreamOperator<O, ?> operator;
    private final StreamingRuntimeContext runtime;
    private final Output<StreamRecord<O>> output;
    private final InternalTimerService<String> timers;
    private final InternalTimerServiceImpl<?, ?> userTimers;
    private final Map<String, ExpiringState<?>> states = new HashMap<>();

    ExpiringStates(
            AbstractUdfStreamOperator<O, ?> operator,
            Triggerable<K, VoidNamespace> userTrigger,
            Output<StreamRecord<O>> output) {
        this.operator = operator;
        this.runtime = operator.getRuntimeContext();
        this.output = output;
        this.heapTimers = new HeapTimers(operator);
        // The name is Flink's own, so timers restore from a savepoint of a plain process function.
        if (!(operator.getInternalTimerService("user-timers", VoidNamespaceSerializer.INSTANCE, userTrigger)
                instanceof InternalTimerServiceImpl<?, ?> streaming)) {
            throw new IllegalStateException(NO_BATCH_MODE);
        }
        this.userTimers = streaming;
        this.timers = operator.getInternalTimerService("braid.expiry", StringSerializer.INSTANCE, this);
    }

    @SuppressWarnings("unchecked") // The operator was built from this very function.
    public static <K, O> ExpiringStates<K, O> of(Object function) {
        ExpiringStates<?, ?> opening = OPENING.get();
        if (opening == null || opening.operator.getUserFunction() != function) {
            throw new IllegalStateException("EventTimeTtl.of(this) works only in open(), in a function that was"
                    + " attached with EventTimeTtl.process(stream, function) in place of stream.process(function): "
                    + function.getClass().getName());
        }
        return (ExpiringStates<K, O>) opening;
    }

    void open(RunnableWithException openFunction) throws Exception {
        OPENING.set(this);
        try {
            openFunction.run();
        } finally {
            OPENING.remove();
        }
        adoptChangedTtls();
    }

    /**
     * Restored timers were set for the TTL of that run: too late if it was longer, and absent if there was none. Every
     * key of such a state is then swept once, as in a subtask that a rescale left with no record of the TTLs. So is
     * every key after a native savepoint from which Flink has left out the timers on the heap.
     */
    private void adoptChangedTtls() throws Exception {
        ListState<Map<String, Long>> record = operator.getOperatorStateBackend()
                .getListState(new ListStateDescriptor<>("braid.ttls", Types.MAP(Types.STRING, Types.LONG)));
        Map<String, Long> before = new HashMap<>();
        record.get().forEach(before::putAll);
        boolean timersLost = heapTimers.inUse()
                && timers instanceof InternalTimerServiceImpl<?, ?> service
                && service.numEventTimeTimers() == 0;
        Map<String, Long> now = new HashMap<>();
        for (Map.Entry<String, ExpiringState<?>> state : states.entrySet()) {
            StateExpiry<?> expiry = state.getValue().expiry;
            now.put(state.getKey(), expiry.ttl());
            if (expiry.ttl() < before.getOrDefault(state.getKey(), Long.MAX_VALUE)
                    || (timersLost && expiry.expires())) {
                sweepEveryKeySoon(state.getKey(), expiry);
            }
        }
        record.update(List.of(now));
    }

    private void sweepEveryKeySoon(String name, StateExpiry<?> expiry) throws Exception {
        KeyedStateBackend<K> backend = operator.getKeyedStateBackend();
        try (Stream<K> keys = backend.getKeys(name, VoidNamespace.INSTANCE)) {
            for (Iterator<K> rest = keys.iterator(); rest.hasNext(); ) {
                operator.setCurrentKey(rest.next());
                expiry.sweepAtNextWatermark();
            }
        }
    }

    /**
     * Flink advances its timer services one after the other, in no set order. The user's must go first: when the
     * watermark jumps, a timer must still find the entries that were alive at its time.
     */
    void advance(long watermark, RunnableWithException advanceAndPassOn) throws Exception {
        userTimers.advanceWatermark(watermark);
        advanceAndPassOn.run();
        clock.passed(watermark);
    }

    @Override
    public void onEventTime(InternalTimer<K, String> timer) throws Exception {
        ExpiringState<?> state = states.get(timer.getNamespace());
        // A restored timer may belong to a state that the function no longer declares.
        if (state != null) {
            state.onTimer();
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<K, String> timer) {
        throw new IllegalStateException("Expiry sets no processing-time timer");
    }

    public <T> ValueState<T> value(
            String name, TypeInformation<T> type, Retention retention, @Nullable ExpiryCallback<K, T, O> onExpiry) {
        StateExpiry<T> expiry = expiry(name, retention, 1, onExpiry);
        return declared(
                name, new ExpiringValue<>(runtime.getState(new ValueStateDescriptor<>(name, stamped(type))), expiry));
    }

    public <T> ListState<T> list(
            String name, TypeInformation<T> type, Retention retention, @Nullable ExpiryCallback<K, T, O> onExpiry) {
        StateExpiry<T> expiry = expiry(name, retention, slice(retention), onExpiry);
        return declared(
                name, new ExpiringList<>(runtime.getListState(new ListStateDescriptor<>(name, stamped(type))), expiry));
    }

    public <M, V> MapState<M, V> map(
            String name,
            TypeInformation<M> keyType,
            TypeInformation<V> valueType,
            Retention retention,
            @Nullable ExpiryCallback<K, Map.Entry<M, V>, O> onExpiry) {
        StateExpiry<Map.Entry<M, V>> expiry = expiry(name, retention, slice(retention), onExpiry);
        MapStateDescriptor<M, Stamped<V>> descriptor =
                new MapStateDescriptor<>(name, runtime.createSerializer(keyType), stamped(valueType));
        return declared(name, new ExpiringMap<>(runtime.getMapState(descriptor), expiry));
    }

    private <S extends ExpiringState<?>> S declared(String name, S state) {
        states.put(name, state);
        return state;
    }

    private <T> TypeSerializer<Stamped<T>> stamped(TypeInformation<T> type) {
        return new StampedSerializer<>(runtime.createSerializer(type));
    }

    private static long slice(Retention retention) {
        return Math.max(1, retention.ttl().toMillis() / SWEEPS_PER_TTL);
    }

    private <E> StateExpiry<E> expiry(
            String name, Retention retention, long slice, @Nullable ExpiryCallback<K, E, O> onExpiry) {
        if (OPENING.get() != this) {
            throw new IllegalStateException(
                    "Declare state \"" + name + "\" in open(): its timers may fire before" + " the first row comes");
        }
        if (states.containsKey(name)) {
            throw new IllegalArgumentException("State \"" + name + "\" is declared twice; give each its own name");
        }
        if (retention.clock() == Retention.Clock.PROCESSING_TIME) {
            throw new IllegalArgumentException("State \"" + name + "\" is given the retention \"" + retention
                    + "\", but EventTimeTtl expires only by event time; use TtlDescriptors for it");
        }
        ValueState<Long> timerTime = runtime.getState(new ValueStateDescriptor<>("braid.timer." + name, Types.LONG));
        Counter deleted =
                runtime.getMetricGroup().addGroup("braid").addGroup(name).counter("entriesExpired");
        return new StateExpiry<>(
                name,
                retention,
                slice,
                clock,
                timers,
                timerTime,
                deleted,
                onExpiry == null ? null : listener(onExpiry));
    }

    private <E> StateExpiry.Listener<E> listener(ExpiryCallback<K, E, O> callback) {
        return (entry, refreshedAt, due) -> {
            // An entry is overdue only when its TTL was lowered across a savepoint.
            long timestamp = Math.max(due, Times.plus(clock.watermark(), 1));
            K key = operator.<K>getKeyedStateBackend().getCurrentKey();
            callback.onExpiry(entry, new CallbackContext<>(key, refreshedAt, timestamp, output));
        };
    }

    private record CallbackContext<K, O>(K key, long refreshedAt, long timestamp, Output<StreamRecord<O>> out)
            implements ExpiryCallback.Context<K, O> {
        @Override
        public void collect(O result) {
            out.collect(new StreamRecord<>(result, timestamp));
        }

        @Override
        public <X> void output(OutputTag<X> tag, X value) {
            out.collect(tag, new StreamRecord<>(value, timestamp));
        }
    }
}
