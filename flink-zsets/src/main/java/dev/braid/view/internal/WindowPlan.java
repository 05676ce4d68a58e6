package dev.braid.view.internal;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.state.StateSignature;
import dev.braid.view.Weighted;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** All that an operator of windows is told. */
public record WindowPlan<K, T, R>(
        WindowSpec spec,
        GroupKeys<T, K> keys,
        KeySelector<T, Long> time,
        List<Accumulation<T, ?, ?>> parts,
        Result<K, R> result,
        TypeInformation<T> rowType,
        boolean dropsLate,
        MapFunction<T, Object> description)
        implements Serializable {
    private static final int FORMAT = 1;

    /** Makes a window's row from its key, its bounds and the results of its aggregates. */
    public interface Result<K, R> extends Serializable {
        /** The user's function behind it, which may be a rich one. */
        Object function();

        @Nullable
        R apply(@Nullable K key, long start, long end, List<@Nullable Object> results) throws Exception;
    }

    public OutputTag<T> late() {
        return new OutputTag<>("braid.late.window", rowType);
    }

    public SingleOutputStreamOperator<Weighted<R>> addTo(
            PartitionedChanges<T> keyed, DataStream<Long> watermarks, TypeInformation<R> resultType) {
        String settings =
                spec.describe() + ": " + parts.stream().map(Accumulation::kind).collect(Collectors.joining("; "));
        OperatorBuilder builder = new OperatorBuilder(
                        keyed.uid(), new StateSignature("view windows", FORMAT, settings), keyed.keyType())
                .input("input", keyed.rows().stream(), keys, StepLogic.GRACE)
                .unkeyedInput("watermarks", watermarks.broadcast(), StepLogic.GRACE);
        return PartitionedChanges.watched(
                builder,
                keyed.uid(),
                List.of(keyed.rows().stream()),
                Weighted.type(resultType),
                context -> new WindowLogic<>(context, this, resultType));
    }
}
