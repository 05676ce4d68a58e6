package dev.braid.view;

import dev.braid.common.OperatorIds;
import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.types.InferredTypes;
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
import org.apache.flink.api.common.InvalidProgramException;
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
 * A collection of rows that changes in steps, as a stream of its changes. A step holds one or more whole transactions.
 * Each change is a row with a weight: +1 adds a copy of the row, and -1 takes one back.
 *
 * <p>Every operator turns a step's change of its input into that step's change of its output. So after any step, the
 * output is what a batch query would give on the input so far.
 *
 * <pre>{@code
 * StepClock clock = StepClock.create(env, "clock").atMost(1);
 * ZStream<Entry> ledger = ZStream.inserts(clock.stamp(transfers))
 *         .flatMap((transfer, out) -> {
 *             out.collect(new Entry(transfer.from(), -transfer.cents()));
 *             out.collect(new Entry(transfer.to(), transfer.cents()));
 *         }, Types.POJO(Entry.class));
 * ZStream<Entry> balances = ledger.groupBy(Entry::account)
 *         .uid("balances")
 *         .aggregate(Aggregate.sumLong(Entry::cents), Entry::new, Types.POJO(Entry.class));
 * DataStream<Weighted<Entry>> changes = balances.inStepOrder("changes");
 * }</pre>
 *
 * <p>A record's timestamp is its step, and a watermark closes the steps up to its value. Both come from a {@link
 * dev.braid.view.step.StepClock}, and nothing after the clock may assign others.
 *
 * <p>Two rows are equal if their serialized bytes are. Functions must be deterministic, because a row that is taken
 * back is computed anew. All but key selectors may be rich functions.
 *
 * @param <T> the type of the rows
 */
public final class ZStream<T> {
    /** The number of a job's first step. Later steps count up from it. */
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

    /** Gives a row a new weight from its total weight, for {@link ZStream#mapWeights}. */
    @FunctionalInterface
    public interface WeightFunction extends Serializable {
        /**
         * Computes a row's weight in the result.
         *
         * @param weight the sum of the row's weights in all steps so far
         * @return the number of copies that the result has, which must be zero for a weight of zero
         */
        long apply(long weight);
    }

    /**
     * Makes a collection of changes that already have their weights and steps.
     *
     * @param <T> the type of the rows
     * @param stepped the changes, with steps as timestamps and watermarks that close the steps
     * @return the collection that the changes add up to
     * @throws IllegalArgumentException if the stream's type is not {@link Weighted#type}
     */
    public static <T> ZStream<T> of(DataStream<Weighted<T>> stepped) {
        if (stepped.getType() instanceof WeightedType<T> type) {
            return new ZStream<>(stepped, type.rowType(), false);
        }
        throw new IllegalArgumentException(
                "The stream has the type " + stepped.getType() + "; give it the type Weighted.type(rowType)");
    }

    /**
     * Makes a collection of events, in which each record adds one row. Since no row is ever taken back, its minima,
     * maxima and top rows keep only their results in state, and it can be cut into windows.
     *
     * @param <T> the type of the rows
     * @param stepped the records, as {@link dev.braid.view.step.StepClock#stamp} returns them
     * @return the collection of all records so far
     */
    public static <T> ZStream<T> inserts(DataStream<T> stepped) {
        return of(OperatorIds.stateless(stepped.map(row -> Weighted.of(row, 1), Weighted.type(stepped.getType())))
                        .setParallelism(stepped.getParallelism())
                        .name("inserts"))
                .insertsOnly(true);
    }

    /**
     * Starts to make a collection of a table's rows from its upserts and deletes. The operator keeps each key's row in
     * state, so that it can take that row back when the key changes.
     *
     * @param <K> the type of the table's keys
     * @param <V> the type of the table's rows
     * @param stepped the changes, as {@link dev.braid.view.step.StepClock#stampTable} returns them
     * @return a builder, whose {@link ZUpserts#uid} gives the collection
     * @throws IllegalArgumentException if the stream's type is not {@link Change#type}
     */
    public static <K, V> ZUpserts<K, V> fromChanges(DataStream<Change<K, V>> stepped) {
        return new ZUpserts<>(stepped);
    }

    /**
     * Makes a collection of fixed rows, which are there from the first step on.
     *
     * @param <T> the type of the rows
     * @param env the job's environment
     * @param uid the uid of the source that emits the rows
     * @param rows the rows, of which there may be none
     * @param rowType the type with which to serialize the rows
     * @return a collection that never changes after the first step
     * @throws IllegalStateException if the uid is blank
     * @throws java.io.UncheckedIOException if the rows cannot be written as {@code rowType}
     */
    public static <T> ZStream<T> constant(
            StreamExecutionEnvironment env, String uid, List<T> rows, TypeInformation<T> rowType) {
        return of(Constants.of(env, rows, rowType, OperatorBuilder.requireUid(uid, "constant")))
                .insertsOnly(true);
    }

    /** {@return the type of this collection's rows, without their weights} */
    public TypeInformation<T> rowType() {
        return rowType;
    }

    /**
     * Returns the changes as the operators make them. Changes that cancel each other may both be there, and open steps
     * are interleaved, so apply a step only when the watermark reaches it. {@link #inStepOrder} does that for you.
     *
     * @return the weighted rows, each with its step as its timestamp
     */
    public DataStream<Weighted<T>> stream() {
        return stream;
    }

    /**
     * Passes the changes through an operator of your own, such as one that counts them. What is known of the
     * collection, such as that it has only inserts, still holds afterwards.
     *
     * @param operator adds the operator, which must pass on every change as it is, with its step
     * @return the same collection, read from the operator's output
     * @throws IllegalArgumentException if the output's type is not {@link Weighted#type}
     */
    public ZStream<T> through(UnaryOperator<DataStream<Weighted<T>>> operator) {
        return of(operator.apply(stream)).insertsOnly(insertsOnly);
    }

    /**
     * Emits each step's net changes from one subtask, step after step. Within a step, the rows that are taken back come
     * first.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return the weighted rows, each with its step as its timestamp
     * @throws IllegalStateException if the uid is blank
     */
    public DataStream<Weighted<T>> inStepOrder(String uid) {
        GroupKeys<T, Boolean> one = new GroupKeys<>(this, row -> true, Types.BOOLEAN);
        return new PartitionedChanges<>(this, one, Types.BOOLEAN, uid)
                .consolidate("steps in order", 1, 0)
                .setParallelism(1);
    }

    /**
     * Replaces each row with a function of it, and infers the type of the result. Weights stay as they are.
     *
     * @param <R> the type of the new rows
     * @param function must always give the same result for the same row, and never null
     * @return the collection of the results
     * @throws InvalidTypesException if the type cannot be inferred; then call {@link #map(MapFunction,
     *     TypeInformation)}
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <R> ZStream<R> map(MapFunction<T, R> function) {
        try {
            return map(function, InferredTypes.portable(TypeExtractor.getMapReturnTypes(function, rowType)));
        } catch (InvalidTypesException e) {
            throw new InvalidTypesException("The type of the result cannot be inferred; call map(function, type)", e);
        }
    }

    /**
     * Replaces each row with a function of it, whose type you state. Weights stay as they are.
     *
     * @param <R> the type of the new rows
     * @param function must always give the same result for the same row, and never null
     * @param type the type of the function's results
     * @return the collection of the results
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <R> ZStream<R> map(MapFunction<T, R> function, TypeInformation<R> type) {
        return apply("map", RowWise.map(shippable(function, "map function")), type);
    }

    /**
     * Replaces each row with any number of rows, each of which gets that row's weight.
     *
     * @param <R> the type of the new rows
     * @param function must always give the same results for the same row
     * @param type the type of the function's results
     * @return the collection of all the results
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public <R> ZStream<R> flatMap(FlatMapFunction<T, R> function, TypeInformation<R> type) {
        return apply("flatMap", RowWise.flatMap(shippable(function, "flatMap function")), type);
    }

    /**
     * Keeps the rows that pass a test, as SQL's {@code WHERE} does.
     *
     * @param predicate must always give the same answer for the same row
     * @return the collection of the rows that pass
     * @throws InvalidProgramException if the predicate cannot be serialized
     */
    public ZStream<T> filter(FilterFunction<T> predicate) {
        return apply("filter", RowWise.filter(shippable(predicate, "filter")), rowType);
    }

    /**
     * Adds another collection to this one, as {@code UNION ALL} does. A row that is in both gets the sum of its
     * weights.
     *
     * @param other a collection whose steps come from the same clock
     * @return the collection of the rows of both
     * @throws IllegalArgumentException if the two have different row types
     */
    public ZStream<T> union(ZStream<T> other) {
        return new ZStream<>(
                FillGraph.of(stream).union(stream, other.stream), rowType, insertsOnly && other.insertsOnly);
    }

    /**
     * Changes the sign of every weight, so that {@code a.union(b.negate())} subtracts {@code b} from {@code a}.
     *
     * @return the same rows with opposite weights
     */
    public ZStream<T> negate() {
        return apply(
                        "negate",
                        (change, out) -> out.collect(Weighted.of(change.row(), Math.negateExact(change.weight()))),
                        rowType)
                .insertsOnly(false);
    }

    /**
     * Adds up the changes of each step, so that a row comes at most once in a step, with its net weight. Each subtask
     * emits step after step. Only open steps are kept in state.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return the same collection, without changes that cancel each other
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<T> consolidate(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("consolidate", 1, 0))
                .insertsOnly(insertsOnly);
    }

    /**
     * Keeps one copy of each row whose total weight is positive, as {@code SELECT DISTINCT} does. The whole row is the
     * key of the state, so its type cannot evolve across a restore. {@link ZGroups#distinct} has no such limit.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return the collection of the distinct rows
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<T> distinct(String uid) {
        return PartitionedChanges.byRow(this, true, uid)
                .mapWeights("distinct", ZGroups.DISTINCT)
                .insertsOnly(insertsOnly);
    }

    /**
     * Gives each row a new weight, computed from its total weight so far. The whole row is the key of the
     * state, so its type cannot evolve across a restore.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @param function gives the new weight from the total
     * @return the same rows with their new weights
     * @throws IllegalArgumentException if the function does not give zero for zero
     * @throws IllegalStateException if the uid is blank
     * @throws InvalidProgramException if the function cannot be serialized
     */
    public ZStream<T> mapWeights(String uid, WeightFunction function) {
        if (function.apply(0) != 0) {
            throw new IllegalArgumentException("The function of \"" + uid + "\" gives " + function.apply(0)
                    + " for the weight 0, which every absent row has; it must give 0");
        }
        return PartitionedChanges.byRow(this, true, uid).mapWeights("weights", shippable(function, "weight function"));
    }

    /**
     * Moves every change to the next step, as DBSP's operator z⁻¹ does. It keeps one step in state.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return a stream that has, in each step, this one's change of the step before
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<T> delay(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("delay", 0, 1));
    }

    /**
     * Subtracts from each step's change that of the step before, which undoes {@link #integrate}. It keeps one step in
     * state.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return a stream of the differences between neighbouring steps
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<T> differentiate(String uid) {
        return of(PartitionedChanges.byRow(this, false, uid).consolidate("differentiate", 1, -1));
    }

    /**
     * Emits the whole collection in every step, so each step costs as much as the collection is large. The whole row is
     * the key of the state, so its type cannot evolve across a restore.
     *
     * @param uid the operator's uid, under which savepoints keep its state
     * @return a stream that has, in each step, the sum of all changes so far
     * @throws IllegalStateException if the uid is blank
     */
    public ZStream<T> integrate(String uid) {
        return PartitionedChanges.byRow(this, true, uid).integrate();
    }

    /**
     * Starts a join of this collection, as the left side, with another. The join keeps both in state, and follows
     * changes to either.
     *
     * @param <R> the type of the right rows
     * @param right a collection whose steps come from the same clock
     * @return a builder, whose last call is the type of the join
     */
    public <R> ZJoin<T, R> join(ZStream<R> right) {
        return new ZJoin<>(this, right);
    }

    /**
     * Groups the rows by a key, and infers the key's type. Rows with a null key make a group like any other.
     *
     * @param <K> the type of the keys
     * @param key gives a row's key
     * @return the groups, which next need a uid
     * @throws InvalidTypesException if the type cannot be inferred; then call {@link #groupBy(KeySelector,
     *     TypeInformation)}
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public <K> ZGroups.Unnamed<K, T> groupBy(KeySelector<T, K> key) {
        return groupBy(key, UserCode.keyType(key, rowType, "groupBy(selector, type)"));
    }

    /**
     * Groups the rows by a key whose type you state. Rows with a null key make a group like any other.
     *
     * @param <K> the type of the keys
     * @param key gives a row's key
     * @param keyType the type of the keys, which cannot change across a restore
     * @return the groups, which next need a uid
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public <K> ZGroups.Unnamed<K, T> groupBy(KeySelector<T, K> key, TypeInformation<K> keyType) {
        return new ZGroups.Unnamed<>(this, shippable(key, "key selector"), keyType, null);
    }

    /**
     * Puts all rows in one group, on one subtask. As in SQL without {@code GROUP BY}, an aggregate of this group has a
     * row even when there is no input.
     *
     * @return the one group, whose key is {@code true}, and which next needs a uid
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
