package dev.braid.table;

import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.engine.operator.Unions;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** Steps that keep each key's rows in order, for a table's {@linkplain ChangelogTable#changes() changes}. */
public final class InOrder {
    private InOrder() {}

    /**
     * As {@code DataStream.flatMap}. Flink deals rows out in turn between operators of different parallelism, so this
     * one takes that of its input.
     *
     * @param uid the operator's uid and name. Each branch of a union gets an operator, whose uid starts with this
     */
    public static <I, O> DataStream<O> flatMap(
            DataStream<I> input, String uid, TypeInformation<O> type, FlatMapFunction<I, O> function) {
        if (Unions.isUnion(input)) {
            return Unions.mapBranches(input, (branch, index) -> flatMap(branch, uid + "-" + index, type, function));
        }
        Transformation<I> upstream = input.getTransformation();
        SingleOutputStreamOperator<O> output =
                input.flatMap(function, type).name(uid).uid(uid);
        output.getTransformation().setParallelism(upstream.getParallelism(), upstream.isParallelismConfigured());
        return output;
    }

    /**
     * As {@code DataStream.keyBy}, for rows whose order matters. After a rescale, an unaligned checkpoint can put a
     * key's rows out of order, so barriers are always aligned on this shuffle.
     */
    public static <T, K> KeyedStream<T, K> keyBy(DataStream<T> rows, KeySelector<T, K> key, TypeInformation<K> type) {
        return OrderedShuffles.keyBy(rows, key, type);
    }
}
