package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.join.KeyedJoinFunction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.TimeDomain;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** The contexts and the collector that a hosted function is called with. They describe whichever call is current. */
@SuppressWarnings("SameNameButDifferent") // Each of Flink's functions has its own Context.
final class FunctionContexts<K, L, R, O> implements Collector<O> {
    final KeyedCoProcessFunction<K, L, R, O>.Context ofRows;
    final KeyedCoProcessFunction<K, L, R, O>.OnTimerContext ofTimers;
    private final OperatorContext<O> context;
    private final Supplier<Call> current;
    private final KeyCodec<K> keys;
    private final boolean plain;
    private final StreamRecord<O> outgoing = new StreamRecord<>(null);

    FunctionContexts(
            OperatorContext<O> context,
            KeyedCoProcessFunction<K, L, R, O> function,
            KeyCodec<K> keys,
            Supplier<Call> current,
            TimerService timers) {
        this.context = context;
        this.current = current;
        this.keys = keys;
        this.plain = !(function instanceof KeyedJoinFunction<?, ?, ?, ?>);
        ofRows = function.new Context() {
            @Override
            public @Nullable Long timestamp() {
                Call call = current.get();
                return call.stamped ? Long.valueOf(call.time) : null;
            }

            @Override
            public TimerService timerService() {
                return timers;
            }

            @Override
            public <X> void output(OutputTag<X> tag, X value) {
                sideOutput(tag, value);
            }

            @Override
            public K getCurrentKey() {
                return currentKey();
            }
        };
        ofTimers = function.new OnTimerContext() {
            @Override
            public TimeDomain timeDomain() {
                return Objects.requireNonNull(current.get().domain, "The timer has returned");
            }

            @Override
            public Long timestamp() {
                return current.get().time;
            }

            @Override
            public TimerService timerService() {
                return timers;
            }

            @Override
            public <X> void output(OutputTag<X> tag, X value) {
                sideOutput(tag, value);
            }

            @Override
            public K getCurrentKey() {
                return currentKey();
            }
        };
    }

    @Override
    public void collect(O result) {
        Call call = current.get();
        if (call.stampsResults) {
            outgoing.replace(result, call.resultTime);
        } else {
            outgoing.replace(result).eraseTimestamp();
        }
        context.emitRecord(outgoing);
    }

    @Override
    public void close() {}

    @SuppressWarnings("unchecked") // Only this method sets the field.
    K currentKey() {
        Call call = current.get();
        if (call.decodedKey == null) {
            try {
                call.decodedKey = keys.decode(call.key);
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot read a key that its own serializer wrote", e);
            }
        }
        return (K) call.decodedKey;
    }

    /** Flink stamps a side output even where it does not stamp results, with a processing-time timer's time too. */
    private <X> void sideOutput(OutputTag<X> tag, X value) {
        Objects.requireNonNull(tag, "A side output needs a tag");
        Call call = current.get();
        if (plain) {
            context.emitRecord(tag, new StreamRecord<>(value, call.time));
        } else {
            context.emit(tag, value, call.stampsResults ? call.resultTime : Times.START);
        }
    }
}
