package dev.braid.ttl;

import dev.braid.ttl.internal.eventtime.ExpiringCoProcessOperator;
import dev.braid.ttl.internal.eventtime.ExpiringProcessOperator;
import dev.braid.ttl.internal.eventtime.ExpiringStates;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;

/**
 * Keyed state that expires by event time, for a function of your own. Attach the function with {@link #process} or
 * with {@code CoProcessJoin}, and declare its state in {@code open} through {@link #of}.
 *
 * <p>An entry written at time {@code t} is seen by every row and timer up to {@code t + ttl}, and by none after. That
 * depends on their timestamps alone, so a replay of the same rows in the same order gives the same answers, however
 * the watermark moves. A row behind the watermark, or a processing-time timer, acts at the watermark. An entry is
 * deleted once the watermark passes its life, by at most one timer for each key and state.
 *
 * @param <K> the stream's key
 * @param <O> the function's output
 */
public final class EventTimeTtl<K, O> {
    private final ExpiringStates<K, O> states;

    private EventTimeTtl(ExpiringStates<K, O> states) {
        this.states = states;
    }

    /** Stands in for {@code stream.process(function)}. */
    public static <K, I, O> SingleOutputStreamOperator<O> process(
            KeyedStream<I, K> stream, KeyedProcessFunction<K, I, O> function) {
        TypeInformation<O> outputType = TypeExtractor.getUnaryOperatorReturnType(
                function,
                KeyedProcessFunction.class,
                1,
                2,
                TypeExtractor.NO_INDEX,
                stream.getType(),
                function.getClass().getName(),
                /* allowMissing= */ true);
        return stream.transform(
                "KeyedProcess",
                outputType,
                new ExpiringProcessOperator<>(prepared(stream.getExecutionEnvironment(), function)));
    }

    /** Stands in for {@code first.connect(second).process(function)}. */
    public static <K, A, B, O> SingleOutputStreamOperator<O> process(
            KeyedStream<A, K> first, KeyedStream<B, K> second, KeyedCoProcessFunction<K, A, B, O> function) {
        TypeInformation<O> outputType = TypeExtractor.getBinaryOperatorReturnType(
                function,
                KeyedCoProcessFunction.class,
                1,
                2,
                3,
                TypeExtractor.NO_INDEX,
                first.getType(),
                second.getType(),
                function.getClass().getName(),
                /* allowMissing= */ true);
        return first.connect(second)
                .transform(
                        "Co-Keyed-Process",
                        outputType,
                        new ExpiringCoProcessOperator<>(prepared(first.getExecutionEnvironment(), function)));
    }

    private static <F> F prepared(StreamExecutionEnvironment env, F function) {
        if (env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
            throw new IllegalArgumentException(ExpiringStates.NO_BATCH_MODE);
        }
        return env.clean(function);
    }

    /** Call as {@code EventTimeTtl.of(this)} in the function's {@code open}. */
    public static <K, O> EventTimeTtl<K, O> of(KeyedProcessFunction<K, ?, O> function) {
        return new EventTimeTtl<>(ExpiringStates.of(function));
    }

    /** Call as {@code EventTimeTtl.of(this)} in the function's {@code open}. */
    public static <K, O> EventTimeTtl<K, O> of(KeyedCoProcessFunction<K, ?, ?, O> function) {
        return new EventTimeTtl<>(ExpiringStates.of(function));
    }

    /** A write out of order replaces the value, but does not shorten its life. */
    public <T> ValueState<T> value(String name, TypeInformation<T> type, Retention retention) {
        return states.value(name, type, retention, null);
    }

    public <T> ValueState<T> value(
            String name, TypeInformation<T> type, Retention retention, ExpiryCallback<K, T, O> onExpiry) {
        return states.value(name, type, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }

    /** Each element expires on its own. It is deleted, and called back, up to a sixteenth of the TTL later. */
    public <T> ListState<T> list(String name, TypeInformation<T> elementType, Retention retention) {
        return states.list(name, elementType, retention, null);
    }

    public <T> ListState<T> list(
            String name, TypeInformation<T> elementType, Retention retention, ExpiryCallback<K, T, O> onExpiry) {
        return states.list(name, elementType, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }

    /** Each entry expires on its own. It is deleted, and called back, up to a sixteenth of the TTL later. */
    public <M, V> MapState<M, V> map(
            String name, TypeInformation<M> keyType, TypeInformation<V> valueType, Retention retention) {
        return states.map(name, keyType, valueType, retention, null);
    }

    public <M, V> MapState<M, V> map(
            String name,
            TypeInformation<M> keyType,
            TypeInformation<V> valueType,
            Retention retention,
            ExpiryCallback<K, Map.Entry<M, V>, O> onExpiry) {
        return states.map(name, keyType, valueType, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }
}
