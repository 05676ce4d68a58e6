package dev.braid.ttl.internal.eventtime;

import dev.braid.common.Times;
import dev.braid.ttl.ExpiryCallback;
import dev.braid.ttl.Retention;
import dev.braid.ttl.spi.EventTimeStates;
import dev.braid.ttl.spi.ExpiryHost;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** The event-time TTL states of one function. */
public final class ExpiringStates<K, O> implements EventTimeStates {
    public static final String NO_BATCH_MODE = "Event-time TTL needs watermarks, which BATCH mode does not send;"
            + " set execution.runtime-mode to STREAMING, which also runs bounded input";

    /** A sweep reads all of a key's list or map, so it may run only this often in an entry's life. */
    private static final int SWEEPS_PER_TTL = 16;

    /** The operator whose function is being opened on this thread. Flink gives a function no way to reach it. */
    private static final ThreadLocal<ExpiringStates<?, ?>> OPENING = new ThreadLocal<>();

    private static final String TTLS = "braid.ttls";

    private final CallClock clock = new CallClock();
    private final ExpiryHost<K, O> host;
    private final Map<String, ExpiringState<?>> states = new HashMap<>();

    private ExpiringStates(ExpiryHost<K, O> host) {
        this.host = host;
    }

    /** See {@link EventTimeStates#open}. */
    public static EventTimeStates open(ExpiryHost<?, ?> host, RunnableWithException openFunction) throws Exception {
        ExpiringStates<?, ?> states = new ExpiringStates<>(host);
        OPENING.set(states);
        try {
            openFunction.run();
        } finally {
            OPENING.remove();
        }
        states.adoptChangedTtls();
        return states;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The operator was built from this very function.
    public static <K, O> ExpiringStates<K, O> of(Function function) {
        ExpiringStates<?, ?> opening = OPENING.get();
        if (opening == null || opening.host.function() != function) {
            throw new IllegalStateException("EventTimeTtl.of(this) works only in open(), in a function that runs"
                    + " under CoProcessJoin or was attached with EventTimeTtl.process(stream, function) in place of"
                    + " stream.process(function): " + function.getClass().getName());
        }
        return (ExpiringStates<K, O>) opening;
    }

    /**
     * Restored timers were set for the TTL of that run: too late if it was longer, and absent if there was none. Every
     * key of such a state is then swept once, as in a subtask that a rescale left with no record of the TTLs. So is
     * every key after a native savepoint from which Flink has left out the timers on the heap.
     */
    private void adoptChangedTtls() throws Exception {
        if (states.isEmpty() && !host.operatorState().getRegisteredStateNames().contains(TTLS)) {
            return;
        }
        ListState<Map<String, Long>> record =
                host.operatorState().getListState(new ListStateDescriptor<>(TTLS, Types.MAP(Types.STRING, Types.LONG)));
        Map<String, Long> before = new HashMap<>();
        record.get().forEach(before::putAll);
        boolean timersLost = host.mayHaveLostTimers();
        Map<String, Long> now = new HashMap<>();
        for (Map.Entry<String, ExpiringState<?>> state : states.entrySet()) {
            StateExpiry<?> expiry = state.getValue().expiry;
            now.put(state.getKey(), expiry.ttl());
            if (expiry.ttl() < before.getOrDefault(state.getKey(), Long.MAX_VALUE)
                    || (timersLost && expiry.expires())) {
                host.forEachKey(state.getKey(), expiry::sweepAtNextWatermark);
            }
        }
        record.update(List.of(now));
    }

    @Override
    public boolean isEmpty() {
        return states.isEmpty();
    }

    @Override
    public void inRow(long time, RunnableWithException userCode) throws Exception {
        clock.inRow(time, userCode);
    }

    @Override
    public void inTimer(long time, RunnableWithException userCode) throws Exception {
        clock.inTimer(time, userCode);
    }

    @Override
    public void inProcessingTimer(RunnableWithException userCode) throws Exception {
        clock.inProcessingTimer(userCode);
    }

    @Override
    public void passed(long watermark) {
        clock.passed(watermark);
    }

    public <T> ValueState<T> value(
            String name, TypeInformation<T> type, Retention retention, @Nullable ExpiryCallback<K, T, O> onExpiry) {
        StateExpiry<T> expiry = expiry(name, retention, 1, onExpiry);
        return declared(
                name,
                new ExpiringValue<>(host.runtime().getState(new ValueStateDescriptor<>(name, stamped(type))), expiry));
    }

    public <T> ListState<T> list(
            String name, TypeInformation<T> type, Retention retention, @Nullable ExpiryCallback<K, T, O> onExpiry) {
        StateExpiry<T> expiry = expiry(name, retention, slice(retention), onExpiry);
        return declared(
                name,
                new ExpiringList<>(
                        host.runtime().getListState(new ListStateDescriptor<>(name, stamped(type))), expiry));
    }

    public <M, V> MapState<M, V> map(
            String name,
            TypeInformation<M> keyType,
            TypeInformation<V> valueType,
            Retention retention,
            @Nullable ExpiryCallback<K, Map.Entry<M, V>, O> onExpiry) {
        StateExpiry<Map.Entry<M, V>> expiry = expiry(name, retention, slice(retention), onExpiry);
        MapStateDescriptor<M, Stamped<V>> descriptor =
                new MapStateDescriptor<>(name, host.runtime().createSerializer(keyType), stamped(valueType));
        return declared(name, new ExpiringMap<>(host.runtime().getMapState(descriptor), expiry));
    }

    private <S extends ExpiringState<?>> S declared(String name, S state) {
        states.put(name, state);
        return state;
    }

    private <T> TypeSerializer<Stamped<T>> stamped(TypeInformation<T> type) {
        return new StampedSerializer<>(host.runtime().createSerializer(type));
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
        ValueState<Long> timerTime =
                host.runtime().getState(new ValueStateDescriptor<>("braid.timer." + name, Types.LONG));
        Counter deleted =
                host.runtime().getMetricGroup().addGroup("braid").addGroup(name).counter("entriesExpired");
        return new StateExpiry<>(
                name,
                retention,
                slice,
                clock,
                timers(name),
                host::firingWatermark,
                timerTime,
                deleted,
                onExpiry == null ? null : listener(onExpiry));
    }

    private ExpiryHost.Timers timers(String name) {
        try {
            return host.timers(
                    name, () -> Objects.requireNonNull(states.get(name)).onTimer());
        } catch (Exception e) {
            throw new FlinkRuntimeException("Cannot open the timers of state \"" + name + "\"", e);
        }
    }

    private <E> StateExpiry.Listener<E> listener(ExpiryCallback<K, E, O> callback) {
        return (entry, refreshedAt, due) -> {
            // An entry is overdue only when its TTL was lowered across a savepoint.
            long timestamp = Math.max(due, Times.plus(clock.watermark(), 1));
            callback.onExpiry(entry, new CallbackContext<>(host.currentKey(), refreshedAt, timestamp, host));
        };
    }

    private record CallbackContext<K, O>(K key, long refreshedAt, long timestamp, ExpiryHost<K, O> host)
            implements ExpiryCallback.Context<K, O> {
        @Override
        public void collect(O result) {
            host.emit(result, timestamp);
        }

        @Override
        public <X> void output(OutputTag<X> tag, X value) {
            host.emit(tag, value, timestamp);
        }
    }
}
