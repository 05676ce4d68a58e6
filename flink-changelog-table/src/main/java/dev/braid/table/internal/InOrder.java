package dev.braid.table.internal;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.transformations.UnionTransformation;

/**
 * Adds stateless operators that keep the order of a key's changes. Flink deals rows out in turn between operators of
 * different parallelism, so each of these takes that of its input.
 */
public final class InOrder {
    private InOrder() {}

    public static <I, O> DataStream<O> flatMap(
            DataStream<I> input, String uid, TypeInformation<O> type, FlatMapFunction<I, O> function) {
        Transformation<I> upstream = input.getTransformation();
        if (!(upstream instanceof UnionTransformation<I>)) {
            SingleOutputStreamOperator<O> output =
                    input.flatMap(function, type).name(uid).uid(uid);
            output.getTransformation().setParallelism(upstream.getParallelism(), upstream.isParallelismConfigured());
            return output;
        }
        List<Transformation<O>> branches = new ArrayList<>();
        for (Transformation<?> branch : upstream.getInputs()) {
            @SuppressWarnings("unchecked") // A union's inputs have its type.
            var stream = new DataStream<>(input.getExecutionEnvironment(), (Transformation<I>) branch);
            branches.add(
                    flatMap(stream, uid + "-" + branches.size(), type, function).getTransformation());
        }
        return new DataStream<>(input.getExecutionEnvironment(), new UnionTransformation<>(branches));
    }
}
