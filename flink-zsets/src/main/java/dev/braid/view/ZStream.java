package dev.braid.view;

import dev.braid.common.OperatorIds;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.table.Change;
import dev.braid.view.internal.Constants;
import dev.braid.view.internal.FillGraph;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import dev.braid.view.internal.RowWise;
import dev.braid.view.internal.WeightedType;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * The changes to a collection, step by step. A record's timestamp is its step, which a watermark at or after it closes.
 * Every operator turns a step's change of its input into that step's change of its output, so the sum of the output
 * through any step is the batch answer on the sum of the input.
 *
 * <p>Two rows are equal if their serialized bytes are. Functions must be deterministic, because a retraction is
 * computed anew; they may be rich functions, but for key selectors.
 */
public final class ZStream<T> {
    /** Steps are numbered from this one. */
    public static final long FIRST_STEP = 1;

    private final DataStream<Weighted<T>> stream;
    private final TypeInformation<T> rowType;

    /** Whether it is known that no weight is ever negative. */
    private final boolean insertsOnly;

    private ZStream(DataStream<Weighted<T>> stream, TypeInformation<T> rowType, boolean insertsOnly) {
        this.stream = stream;
        this.rowType = rowType;
        this.insertsOnly = insertsOnly;
    }

    /** A function of a row's total weight. It must give zero for zero. */
    @FunctionalInterface
    public interface WeightFunction extends Serializable {
        long apply(long weight);
    }

    public static <T> ZStream<T> of(DataStream<Weighted<T>> stepped) {
        if (stepped.getType() instanceof WeightedType<T> type) {
            return new ZStream<>(stepped, type.rowType(), false);
        }
        throw new IllegalArgumentException(
                "The stream has the type " + stepped.getType() + "; give it the type Weighted.type(rowType)");
    }

    /** The collection of all the stream's records so far. Its minima, maxima and top rows keep only their results. */
    public static <T> ZStream<T> inserts(DataStream<T> stepped) {
        return of(OperatorIds.stateless(stepped.map(row -> Weighted.of(row, 1), Weighted.type(stepped.getType())))
                        .setParallelism(stepped.getParallelism())
                        .name("inserts"))
                .insertsOnly(true);
    }

    /** The rows of the table that a stream of upserts and deletes folds to. */
    public static <K, V> ZUpserts<K, V> fromChanges(DataStream<Change<K, V>> stepped) {
        return new ZUpserts<>(stepped);
    }

    /** Rows, perhaps none, that are there from the first step on. */
    public static <T> ZStream<T> constant(
            StreamExecutionEnvironment env, String uid, List<T> rows, TypeInformation<T> rowType) {
        return of(Constants.of(env, rows, rowType, OperatorBuilder.requireUid(uid, "constant")))
                .insertsOnly(true);
    }

    public TypeInformation<T> rowType() {
        return rowType;
    }

    /** The changes as they are made: not consolidated, and with open steps interleaved. */
    public DataStream<Weighted<T>> stream() {
        return stream;
    }

    /**
     * The same collection behind an operator of your own, which must pass on every change as it is, with its step. What
     * is known of the collection, such as that it has inserts alone, still holds.
     */
    public ZStream<T> through(UnaryOperator<DataStream<Weighted<T>>> operator) {
        return of(operator.apply(stream)).insertsOnly(insertsOnly);
    }

    /** The consolidated changes from one subtask: step after step, each with its retractions first. */
    public DataStream<Weighted<T>> inStepOrder(String uid) {
        GroupKeys<T, Boolean> one = new GroupKeys<>(this, row -> true, Types.BOOLEAN);
        return new PartitionedChanges<>(this, one, Types.BOOLEAN, uid)
                .consolidate("steps in order", 1, 0)
                .setParallelism(1);
    }

    public <R> ZStream<R> map(MapFunction<T, R> function) {
        try {
            return map(function, TypeExtractor.getMapReturnTypes(function, rowType));
        } catch (InvalidTypesException e) {
            throw new InvalidTypesException("The type of the result cannot be inferred; call map(function, type)", e);
        }
    }

    public <R> ZStream<R> map(MapFunction<T, R> function, TypeInformation<R> type) {
        return apply("map", RowWise.map(shippable(function, "map function")), type);
    }

    public <R> ZStream<R> flatMap(FlatMapFunction<T, R> function, TypeInformation<R> type) {
        return apply("flatMap", RowWise.flatMap(shippable(function, "flatMap function")), type);
    }

    public ZStream<T> filter(FilterFunction<T> predicate) {
        return apply("filter", RowWise.filter(shippable(predicate, "filter")), rowType);
    }

    /** Adds the weights, as {@code UNION ALL} does. */
    public ZStream<T> union(ZStream<T> other) {
        return new ZStream<>(
                FillGraph.of(stream).union(stream, other.stream), rowType, insertsOnly && other.insertsOnly);
    }

    public ZStream<T> negate() {
        return apply(
                        "negate",
                        (change, out) -> out.collect(Weighted.of(change.row(), Math.negateExact(change.weight()))),
                        rowType)
                .insertsOnly(false);
    }

    /** Each row at most once in a step, with its net weight. Each subtask emits step after step. */
    public ZStream<T> consolidate(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("consolidate", 1, 0))
                .insertsOnly(insertsOnly);
    }

    /**
     * One copy of each row whose weight is positive. The row is the key, so its type cannot evolve; {@link
     * ZGroups#distinct} has no such limit.
     */
    public ZStream<T> distinct(String uid) {
        return PartitionedChanges.byRow(this, true, uid)
                .mapWeights("distinct", ZGroups.DISTINCT)
                .insertsOnly(insertsOnly);
    }

    /** Gives each row a function of its total weight. The row is the key, so its type cannot evolve. */
    public ZStream<T> mapWeights(String uid, WeightFunction function) {
        if (function.apply(0) != 0) {
            throw new IllegalArgumentException("The function of \"" + uid + "\" gives " + function.apply(0)
                    + " for the weight 0, which every absent row has; it must give 0");
        }
        return PartitionedChanges.byRow(this, true, uid).mapWeights("weights", shippable(function, "weight function"));
    }

    /** In each step, the input of the step before: z⁻¹. */
    public ZStream<T> delay(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("delay", 0, 1));
    }

    /** In each step, the input less that of the step before. It undoes {@link #integrate}. */
    public ZStream<T> differentiate(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("differentiate", 1, -1));
    }

    /**
     * In each step, the sum of the input so far. So every step costs as much as the collection is large. The row is the
     * key, so its type cannot evolve.
     */
    public ZStream<T> integrate(String uid) {
        return PartitionedChanges.byRow(this, true, uid).integrate();
    }

    public <R> ZJoin<T, R> join(ZStream<R> right) {
        return new ZJoin<>(this, right);
    }

    /** A null key makes a group like any other. */
    public <K> ZGroups.Unnamed<K, T> groupBy(KeySelector<T, K> key) {
        return groupBy(key, UserCode.keyType(key, rowType, "groupBy(selector, type)"));
    }

    public <K> ZGroups.Unnamed<K, T> groupBy(KeySelector<T, K> key, TypeInformation<K> keyType) {
        return new ZGroups.Unnamed<>(this, shippable(key, "key selector"), keyType, null);
    }

    /**
     * All rows as one group, with the key {@code true}, on one subtask. Its aggregate has a row even if it has none.
     */
    public ZGroups.Unnamed<Boolean, T> groupAll() {
        return new ZGroups.Unnamed<>(this, row -> true, Types.BOOLEAN, true);
    }

    boolean insertsOnly() {
        return insertsOnly;
    }

    ZStream<T> insertsOnly(boolean known) {
        return new ZStream<>(stream, rowType, known);
    }

    <F> F shippable(F function, String role) {
        return UserCode.shippable(function, role, stream);
    }

    private <R> ZStream<R> apply(
            String name, FlatMapFunction<Weighted<T>, Weighted<R>> function, TypeInformation<R> type) {
        return of(OperatorIds.stateless(stream.flatMap(function, Weighted.type(type)))
                        .name(name))
                .insertsOnly(insertsOnly);
    }
}
