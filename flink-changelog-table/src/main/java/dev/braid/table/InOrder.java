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

/**
 * Stream operations that keep each key's rows in order, for use on a table's {@linkplain ChangelogTable#changes()
 * changes}. Flink's own can reorder them, and a sink would then end up with an old row.
 *
 * <pre>{@code
 * DataStream<String> lines = InOrder.flatMap(
 *         large.changes(), "lines", Types.STRING, (change, into) -> into.collect(change.toString()));
 * }</pre>
 */
public final class InOrder {
    private InOrder() {}

    /**
     * Applies a function to each row, as {@code DataStream.flatMap} does, without reordering the rows. Flink deals rows
     * out in turn between operators of different parallelism, so this operator takes the parallelism of its input.
     *
     * @param <I> the type of the rows
     * @param <O> the type of the results
     * @param input the rows
     * @param uid the operator's uid and name. Each branch of a union gets its own operator, whose uid starts with this
     * @param type the type of the results
     * @param function emits any number of results for a row
     * @return the results, in the order of their rows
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
     * Partitions a stream by key, as {@code DataStream.keyBy} does, and keeps each key's rows in order even across a
     * rescale. An unaligned checkpoint could reorder them there, so checkpoint barriers are always aligned on this
     * shuffle.
     *
     * @param <T> the type of the rows
     * @param <K> the type of the key
     * @param rows the rows
     * @param key gives a row's key
     * @param type the type of the key
     * @return the keyed stream
     */
    public static <T, K> KeyedStream<T, K> keyBy(DataStream<T> rows, KeySelector<T, K> key, TypeInformation<K> type) {
        return OrderedShuffles.keyBy(rows, key, type);
    }
}
