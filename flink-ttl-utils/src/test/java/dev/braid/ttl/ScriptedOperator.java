package dev.braid.ttl;

import dev.braid.ttl.internal.eventtime.ExpiringProcessOperator;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/** A keyed function with state {@code S}, in Flink's test harness. Each row carries the code that it runs. */
final class ScriptedOperator<S> implements AutoCloseable {
    interface Declaration<S> {
        S declare(KeyedProcessFunction<String, ?, String> function);
    }

    record Row(String key, ThrowingConsumer<KeyedProcessFunction<String, ?, String>.Context, Exception> code) {}

    final KeyedOneInputStreamOperatorTestHarness<String, Row, String> harness;

    /** What the function's own timers do. */
    ThrowingConsumer<S, Exception> onTimer = state -> {};

    S state;
    private long checkpoints;

    ScriptedOperator(Backend backend, Declaration<S> declaration) throws Exception {
        this(backend, declaration, null);
    }

    ScriptedOperator(Backend backend, Declaration<S> declaration, OperatorSubtaskState snapshot) throws Exception {
        harness = new KeyedOneInputStreamOperatorTestHarness<>(
                new ExpiringProcessOperator<>(new Function(declaration)), Row::key, Types.STRING, 4, 1, 0);
        harness.setStateBackend(backend.create());
        try {
            harness.setup(Types.STRING.createSerializer(null));
            harness.initializeState(snapshot);
            harness.open();
        } catch (Exception failure) {
            harness.close();
            throw failure;
        }
    }

    void write(String key, long time, ThrowingConsumer<S, Exception> code) throws Exception {
        harness.processElement(new Row(key, context -> code.accept(state)), time);
    }

    <T> T read(String key, long time, FunctionWithException<S, T, Exception> code) throws Exception {
        List<T> answer = new ArrayList<>();
        write(key, time, s -> answer.add(code.apply(s)));
        return answer.get(0);
    }

    void watermark(long time) throws Exception {
        harness.processWatermark(time);
    }

    /** Snapshots this operator, closes it, and returns its successor. */
    <T> ScriptedOperator<T> restoreAs(Backend backend, Declaration<T> declaration) throws Exception {
        OperatorSubtaskState snapshot = harness.snapshot(++checkpoints, 0);
        close();
        return new ScriptedOperator<>(backend, declaration, snapshot);
    }

    /** The results so far, as {@code value@timestamp}. Fails if one trails a watermark. */
    List<String> results() {
        List<String> results = new ArrayList<>();
        long watermark = Long.MIN_VALUE;
        for (Object element : harness.getOutput()) {
            if (element instanceof Watermark mark) {
                watermark = mark.getTimestamp();
            } else if (element instanceof StreamRecord<?> row) {
                if (row.getTimestamp() <= watermark) {
                    throw new AssertionError(row + " trails the watermark " + watermark);
                }
                results.add(row.getValue() + "@" + row.getTimestamp());
            }
        }
        return results;
    }

    AbstractKeyedStateBackend<?> backend() {
        return (AbstractKeyedStateBackend<?>) harness.getOperator().getKeyedStateBackend();
    }

    /** What the backend really holds. RocksDB counts each entry of a map, and its timers. */
    int stored() throws Exception {
        // RocksDB holds the deletes of fired timers in a batch, which a snapshot writes out.
        harness.snapshot(++checkpoints, 0);
        return backend().numKeyValueStateEntries();
    }

    @Override
    public void close() throws Exception {
        harness.close();
    }

    private final class Function extends KeyedProcessFunction<String, Row, String> {
        private final Declaration<S> declaration;

        Function(Declaration<S> declaration) {
            this.declaration = declaration;
        }

        @Override
        public void open(OpenContext context) {
            state = declaration.declare(this);
        }

        @Override
        public void processElement(Row row, Context context, Collector<String> out) throws Exception {
            row.code().accept(context);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            onTimer.accept(state);
        }
    }
}
