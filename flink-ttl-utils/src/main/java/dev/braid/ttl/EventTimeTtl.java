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
 * Keyed state whose entries expire by event time, for a function of your own. Unlike Flink's TTL, it gives a replay the
 * same answers as the live run, and it can call you back when an entry expires. Declare the state in {@code open}:
 *
 * <pre>{@code
 * public static class Sessions extends KeyedProcessFunction<String, Click, String> {
 *     private transient ValueState<Long> clicks;
 *
 *     public void open(OpenContext context) {
 *         Retention halfAnHour = Retention.eventTime(Duration.ofMinutes(30));
 *         clicks = EventTimeTtl.of(this).value("clicks", Types.LONG, halfAnHour, (count, expiry) -> {
 *             expiry.collect(expiry.key() + " left after " + count + " clicks");
 *         });
 *     }
 *
 *     public void processElement(Click click, Context context, Collector<String> out) throws Exception {
 *         Long before = clicks.value();
 *         clicks.update(before == null ? 1 : before + 1);
 *     }
 * }
 * }</pre>
 *
 * <p>Then attach the function to a keyed stream with {@code EventTimeTtl.process}, or run it under
 * {@code CoProcessJoin}:
 *
 * <pre>{@code
 * DataStream<String> sessions = EventTimeTtl.process(clicks, new Sessions()).uid("sessions");
 * }</pre>
 *
 * <p>An entry written at time {@code t} is seen by every row and timer up to and including {@code t + ttl}, and by none
 * after, however the watermark moves. A row behind the watermark, or a processing-time timer, acts as if it were
 * stamped at the watermark. An entry is deleted once the watermark has passed its life, by at most one timer for each
 * key and state.
 *
 * @param <K> the type of the stream's key
 * @param <O> the type of the function's output
 */
public final class EventTimeTtl<K, O> {
    private final ExpiringStates<K, O> states;

    private EventTimeTtl(ExpiringStates<K, O> states) {
        this.states = states;
    }

    /**
     * Applies a function that has event-time TTL state to a keyed stream. Call it in place of
     * {@code stream.process(function)}. Under the same uid, the timers and ordinary state of that operator carry over.
     *
     * @param <K> the type of the stream's key
     * @param <I> the type of the stream's rows
     * @param <O> the type of the function's output
     * @param stream the rows, with timestamps and watermarks
     * @param function the function, which may call {@code EventTimeTtl.of(this)} in its {@code open}
     * @return the operator, which should be given a uid
     * @throws IllegalArgumentException if the job is set to BATCH mode, which sends no watermarks
     */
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

    /**
     * Applies a function that has event-time TTL state to two keyed streams. Call it in place of
     * {@code first.connect(second).process(function)}. Under the same uid, the timers and ordinary state of that
     * operator carry over.
     *
     * @param <K> the type of both streams' key
     * @param <A> the type of the first stream's rows
     * @param <B> the type of the second stream's rows
     * @param <O> the type of the function's output
     * @param first the rows for {@code processElement1}, with timestamps and watermarks
     * @param second the rows for {@code processElement2}, with timestamps and watermarks
     * @param function the function, which may call {@code EventTimeTtl.of(this)} in its {@code open}
     * @return the operator, which should be given a uid
     * @throws IllegalArgumentException if the job is set to BATCH mode, which sends no watermarks
     */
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

    /**
     * Starts declaring the event-time TTL state of a function of one input. Call it as {@code EventTimeTtl.of(this)} in
     * the function's {@code open}.
     *
     * @param <K> the type of the stream's key
     * @param <O> the type of the function's output
     * @param function the function that is being opened
     * @return the means to declare the function's state, valid until {@code open} returns
     * @throws IllegalStateException if it is called outside {@code open}, or the function was attached neither with
     *     {@code EventTimeTtl.process} nor with {@code CoProcessJoin}
     */
    public static <K, O> EventTimeTtl<K, O> of(KeyedProcessFunction<K, ?, O> function) {
        return new EventTimeTtl<>(ExpiringStates.of(function));
    }

    /**
     * Starts declaring the event-time TTL state of a function of two inputs. Call it as {@code EventTimeTtl.of(this)}
     * in the function's {@code open}.
     *
     * @param <K> the type of the stream's key
     * @param <O> the type of the function's output
     * @param function the function that is being opened
     * @return the means to declare the function's state, valid until {@code open} returns
     * @throws IllegalStateException if it is called outside {@code open}, or the function was attached neither with
     *     {@code EventTimeTtl.process} nor with {@code CoProcessJoin}
     */
    public static <K, O> EventTimeTtl<K, O> of(KeyedCoProcessFunction<K, ?, ?, O> function) {
        return new EventTimeTtl<>(ExpiringStates.of(function));
    }

    /**
     * Declares a value for each key that expires by event time. A row that arrives out of order replaces the value when
     * it writes, but does not shorten its life.
     *
     * @param <T> the type of the value
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param type the type of the value
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <T> ValueState<T> value(String name, TypeInformation<T> type, Retention retention) {
        return states.value(name, type, retention, null);
    }

    /**
     * Declares a value for each key that expires by event time, with a callback for when it does. The callback runs
     * when the watermark passes the end of the value's life, or just after a row that overwrites the expired value.
     *
     * @param <T> the type of the value
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param type the type of the value
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @param onExpiry called once with each value that expires
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <T> ValueState<T> value(
            String name, TypeInformation<T> type, Retention retention, ExpiryCallback<K, T, O> onExpiry) {
        return states.value(name, type, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }

    /**
     * Declares a list for each key whose elements expire one by one, by event time. An expired element is never
     * returned, and is deleted up to a sixteenth of the TTL later. {@code update} restarts the TTL of every element.
     *
     * @param <T> the type of the elements
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param elementType the type of the elements, which cannot be null
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <T> ListState<T> list(String name, TypeInformation<T> elementType, Retention retention) {
        return states.list(name, elementType, retention, null);
    }

    /**
     * Declares a list for each key whose elements expire one by one, by event time, with a callback for each. An
     * expired element is never returned. It is deleted, and passed to the callback, up to a sixteenth of the TTL later.
     *
     * @param <T> the type of the elements
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param elementType the type of the elements, which cannot be null
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @param onExpiry called once with each element that expires
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <T> ListState<T> list(
            String name, TypeInformation<T> elementType, Retention retention, ExpiryCallback<K, T, O> onExpiry) {
        return states.list(name, elementType, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }

    /**
     * Declares a map for each key whose entries expire one by one, by event time. An expired entry is never returned,
     * and is deleted up to a sixteenth of the TTL later.
     *
     * @param <M> the type of the map's keys
     * @param <V> the type of the map's values
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param keyType the type of the map's keys
     * @param valueType the type of the map's values
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <M, V> MapState<M, V> map(
            String name, TypeInformation<M> keyType, TypeInformation<V> valueType, Retention retention) {
        return states.map(name, keyType, valueType, retention, null);
    }

    /**
     * Declares a map for each key whose entries expire one by one, by event time, with a callback for each. An expired
     * entry is never returned. It is deleted, and passed to the callback, up to a sixteenth of the TTL later.
     *
     * @param <M> the type of the map's keys
     * @param <V> the type of the map's values
     * @param name the state's name, which is unique within the function and must stay the same across savepoints
     * @param keyType the type of the map's keys
     * @param valueType the type of the map's values
     * @param retention an event-time TTL, or {@link Retention#forever()}
     * @param onExpiry called once with each entry that expires
     * @return the state. It throws an {@link IllegalStateException} if it is used outside the handling of a row or a
     *     timer, or for a row without a timestamp
     * @throws IllegalArgumentException if the name is taken, or the retention goes by processing time
     * @throws IllegalStateException if it is called outside the function's {@code open}
     */
    public <M, V> MapState<M, V> map(
            String name,
            TypeInformation<M> keyType,
            TypeInformation<V> valueType,
            Retention retention,
            ExpiryCallback<K, Map.Entry<M, V>, O> onExpiry) {
        return states.map(name, keyType, valueType, retention, Objects.requireNonNull(onExpiry, "onExpiry"));
    }
}
