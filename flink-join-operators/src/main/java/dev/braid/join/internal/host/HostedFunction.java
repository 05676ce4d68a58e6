package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.takeover.StockOperator;
import dev.braid.engine.takeover.StockState;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.keyed.HostedStateStore;
import dev.braid.ttl.spi.EventTimeStates;
import dev.braid.ttl.spi.ExpiryHost;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.TimeDomain;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** A {@code KeyedCoProcessFunction} in one subtask, with its keyed state, its timers and its current call. */
final class HostedFunction<K, L, R, O> {
    final FunctionContexts<K, L, R, O> contexts;
    private final OperatorContext<O> context;
    private final KeyedCoProcessFunction<K, L, R, O> function;
    private final OperatorOutput<O> output;
    private final HostedStateStore keyedState;
    private final HostedTimers timers;
    private final List<ExpiryTimers> expiryTimers = new ArrayList<>();

    /** Null unless the function has state with an event-time TTL. */
    private @Nullable EventTimeStates expiring;

    /** It stays after the call has returned, as Flink's current key does. */
    private @Nullable Call call;

    /** Null except while the rows of Flink's interval join are being taken over. */
    private @Nullable StockBuffers stockRows;

    HostedFunction(
            OperatorContext<O> context,
            KeyedCoProcessFunction<K, L, R, O> function,
            TypeInformation<K> keyType,
            OperatorOutput<O> output)
            throws Exception {
        this.context = context;
        this.function = function;
        this.output = output;
        context.storage().counters().keepUndeclared();
        keyedState = new HostedStateStore(context, this::key);
        timers = new HostedTimers(
                context,
                this::key,
                (key, time) -> onTimer(key, time, TimeDomain.EVENT_TIME),
                (key, time) -> onTimer(key, time, TimeDomain.PROCESSING_TIME),
                function instanceof KeyedJoinFunction<?, ?, ?, ?>);
        contexts = new FunctionContexts<>(
                context, function, new KeyCodec<>(context.serializer(keyType)), this::call, timers);
    }

    void open() throws Exception {
        EventTimeStates states = EventTimeStates.open(new Expiring(), () -> context.adopt(function, keyedState));
        expiring = states.isEmpty() ? null : states;
        if (context instanceof StockHeir.Host host) {
            host.onStockState(this::inherit);
        }
    }

    private void inherit(StockState stock, List<StockHeir.Inlet<?>> inputs) throws Exception {
        if (stock.expected() == StockOperator.INTERVAL_JOIN) {
            StockBuffers buffers = new StockBuffers(stock, inputs);
            stockRows = buffers;
            buffers.read();
            stockRows = null;
        } else if (inputs.get(0).keys() instanceof StockHeir.Keys keys && expiring == null) {
            stock.read(
                    keys::encodeStock,
                    state -> state.kind().equals(StockState.Declaration.TIMERS)
                            ? timers.inherit(stock, state.name())
                            : keyedState.inherit(stock, state));
        } else if (expiring != null) {
            throw stock.refusal("its function has state with an EventTimeTtl, which cannot be carried over. Keep"
                    + " connect().process(), or start without the savepoint");
        } else {
            throw stock.refusal("its function is a KeyedJoinFunction, which Flink's operator cannot have run. Move"
                    + " with the function as it was");
        }
    }

    Call call() {
        if (call == null) {
            throw new IllegalStateException("No key is current in \"" + context.uid() + "\". Keyed state, buffers and"
                    + " timers can be used while a row or a timer is being processed, and not in open");
        }
        return call;
    }

    Key key() {
        Key key = call().key;
        if (key.isNull()) {
            throw new IllegalStateException("A row of \"" + context.uid() + "\" has no key, so it has no state");
        }
        return key;
    }

    void processLeft(L row, Call next) throws Exception {
        enter(next);
        if (stockRows != null) {
            stockRows.hold(next);
        } else if (expiring == null) {
            function.processElement1(row, contexts.ofRows, contexts);
        } else {
            expiring.inRow(next.time, () -> function.processElement1(row, contexts.ofRows, contexts));
        }
    }

    void processRight(R row, Call next) throws Exception {
        enter(next);
        if (stockRows != null) {
            stockRows.hold(next);
        } else if (expiring == null) {
            function.processElement2(row, contexts.ofRows, contexts);
        } else {
            expiring.inRow(next.time, () -> function.processElement2(row, contexts.ofRows, contexts));
        }
    }

    /** Runs other code of the function's, perhaps in the middle of a call, which is current again afterwards. */
    void run(Call inner, RunnableWithException code) throws Exception {
        Call outer = call;
        enter(inner);
        if (expiring == null) {
            code.run();
        } else {
            expiring.inTimer(inner.resultTime, code);
        }
        if (outer != null) {
            enter(outer);
        }
    }

    /** Fires the event-time timers through the watermark, and returns whether the function had any. */
    boolean advanceTo(long watermark) throws Exception {
        boolean fired = timers.advanceTo(watermark);
        if (expiring != null) {
            for (ExpiryTimers each : expiryTimers) {
                each.stored.fire(watermark, (key, time) -> underKey(key, each.onTimer));
            }
            expiring.passed(watermark);
        }
        return fired;
    }

    boolean cleanUp(WorkBudget budget) throws Exception {
        return keyedState.cleanUp(budget);
    }

    private void enter(Call next) {
        call = next;
        output.enter(next.key, next.group);
    }

    private void onTimer(Key key, long time, TimeDomain domain) throws Exception {
        Call timer = new Call(key, context.storage().groups().of(key), time, true);
        timer.domain = domain;
        timer.stampsResults = domain == TimeDomain.EVENT_TIME;
        timer.closed = timers.currentWatermark();
        if (function instanceof KeyedJoinFunction<?, ?, ?, ?>) {
            timer.resultTime = timer.stampsResults
                    ? Math.max(time, Times.plus(context.time().sent(), 1))
                    : Times.START;
        }
        enter(timer);
        if (expiring == null) {
            function.onTimer(time, contexts.ofTimers, contexts);
        } else if (domain == TimeDomain.EVENT_TIME) {
            expiring.inTimer(time, () -> function.onTimer(time, contexts.ofTimers, contexts));
        } else {
            expiring.inProcessingTimer(() -> function.onTimer(time, contexts.ofTimers, contexts));
        }
    }

    private void underKey(Key key, RunnableWithException action) throws Exception {
        enter(new Call(key, context.storage().groups().of(key), Times.START, false));
        action.run();
    }

    private final class ExpiryTimers implements ExpiryHost.Timers {
        final StoredTimers stored;
        final RunnableWithException onTimer;

        ExpiryTimers(String state, RunnableWithException onTimer) throws Exception {
            this.stored = new StoredTimers(context.storage(), "timers.expiry[" + state + "]");
            this.onTimer = onTimer;
        }

        @Override
        public void register(long time) {
            stored.add(key(), time);
        }

        @Override
        public void delete(long time) {
            stored.remove(key(), time);
        }
    }

    /** This subtask, as event-time TTL sees it. */
    private final class Expiring implements ExpiryHost<K, O> {
        @Override
        public Function function() {
            return function;
        }

        @Override
        public RuntimeContext runtime() {
            return function.getRuntimeContext();
        }

        @Override
        public OperatorStateStore operatorState() {
            return context.operatorState();
        }

        @Override
        public K currentKey() {
            return contexts.currentKey();
        }

        @Override
        public void emit(O result, long time) {
            context.emit(result, time);
        }

        @Override
        public <X> void emit(OutputTag<X> tag, X value, long time) {
            context.emit(tag, value, time);
        }

        @Override
        public Timers timers(String state, RunnableWithException onTimer) throws Exception {
            ExpiryTimers added = new ExpiryTimers(state, onTimer);
            expiryTimers.add(added);
            return added;
        }

        @Override
        public long firingWatermark() {
            return timers.currentWatermark();
        }

        @Override
        public boolean mayHaveLostTimers() {
            return false;
        }

        @Override
        public void forEachKey(String state, RunnableWithException action) throws Exception {
            keyedState.forEachKey(state, key -> underKey(key, action));
        }
    }
}
