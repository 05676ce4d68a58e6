package dev.braid.view;

import dev.braid.engine.operator.UserCode;
import dev.braid.table.Change;
import dev.braid.view.internal.Accumulation;
import dev.braid.view.internal.Finisher;
import dev.braid.view.internal.GroupKeys;
import dev.braid.view.internal.PartitionedChanges;
import dev.braid.view.internal.Top;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A collection in groups, ready for one operator. Get it from {@link ZStream#groupBy} and {@link Unnamed#uid}.
 *
 * <pre>{@code
 * ZStream<Entry> balances = ledger.groupBy(Entry::account)
 *         .uid("balances")
 *         .aggregate(Aggregate.sumLong(Entry::cents), Entry::new, Types.POJO(Entry.class));
 * }</pre>
 *
 * <p>Every operator but {@link #distinct} needs a true collection, in which no row's total weight is ever negative.
 *
 * @param <K> the type of the groups' keys
 * @param <T> the type of the rows
 */
public final class ZGroups<K, T> {
    static final ZStream.WeightFunction DISTINCT = weight -> weight > 0 ? 1 : 0;

    private final Unnamed<K, T> groups;
    private final GroupKeys<T, K> keys;
    private final PartitionedChanges<T> keyed;

    private ZGroups(Unnamed<K, T> groups, String uid) {
        this.groups = groups;
        this.keys = new GroupKeys<>(groups.rows, groups.key, groups.keyType);
        this.keyed = new PartitionedChanges<>(groups.rows, keys, groups.keyType, uid);
    }

    /**
     * Groups that still need the uid of their operator.
     *
     * @param <K> the type of the groups' keys
     * @param <T> the type of the rows
     */
    public static final class Unnamed<K, T> {
        private final ZStream<T> rows;
        private final KeySelector<T, K> key;
        private final TypeInformation<K> keyType;
        private final @Nullable K onlyKey;

        Unnamed(ZStream<T> rows, KeySelector<T, K> key, TypeInformation<K> keyType, @Nullable K onlyKey) {
            this.rows = rows;
            this.key = key;
            this.keyType = keyType;
            this.onlyKey = onlyKey;
        }

        /**
         * Names the operator that will work on these groups. Keep the uid from one version of the job to the next.
         *
         * @param id the operator's uid, under which savepoints keep its state
         * @return the groups, ready for one operator
         * @throws IllegalStateException if the uid is blank
         */
        public ZGroups<K, T> uid(String id) {
            return new ZGroups<>(this, id);
        }
    }

    /**
     * Makes a group's row from its key and its aggregates.
     *
     * @param <K> the type of the groups' keys
     * @param <V> the type of the aggregate's value, or {@link Aggregate.Results} for a list of aggregates
     * @param <R> the type of the result
     */
    @FunctionalInterface
    public interface ResultFunction<K, V, R> extends Function {
        /**
         * Makes a group's row. It must always give the same result for the same arguments.
         *
         * @param key the group's key, which is null for the group of rows with null keys
         * @param value the aggregate's value, which is null for any aggregate of no values except a count
         * @return the row, or null if the group is to have none, as with SQL's {@code HAVING}
         * @throws Exception to fail the job
         */
        @Nullable
        R apply(K key, V value) throws Exception;
    }

    /**
     * Makes a result from a row and its place in its group.
     *
     * @param <T> the type of the rows
     * @param <R> the type of the result
     */
    @FunctionalInterface
    public interface RankFunction<T, R> extends Function {
        /**
         * Makes the result for one of a group's top rows. It must always give the same result for the same arguments.
         *
         * @param row the row
         * @param rank the row's place in its group, counted from 1
         * @return the result
         * @throws Exception to fail the job
         */
        R apply(T row, long rank) throws Exception;
    }

    /**
     * Computes one aggregate for each group that has rows. When a group changes, its old row is taken back and the new
     * one added.
     *
     * @param <V> the type of the aggregate's value
     * @param <R> the type of the result
     * @param aggregate what to compute
     * @param result makes a group's row from its key and the value
     * @param resultType the type of those rows
     * @return a collection with one row for each group
     * @throws InvalidProgramException if the aggregate or the function cannot be serialized
     */
    public <V, R> ZStream<R> aggregate(
            Aggregate<T, V> aggregate, ResultFunction<K, V, R> result, TypeInformation<R> resultType) {
        return aggregate(
                List.of(aggregate), new Single<>(groups.rows.shippable(result, "result function")), resultType);
    }

    /**
     * Computes several aggregates for each group that has rows, in one operator. When a group changes, its old row is
     * taken back and the new one added.
     *
     * @param <R> the type of the result
     * @param aggregates what to compute
     * @param result makes a group's row from its key and the values
     * @param resultType the type of those rows
     * @return a collection with one row for each group
     * @throws InvalidProgramException if an aggregate or the function cannot be serialized
     */
    public <R> ZStream<R> aggregate(
            List<? extends Aggregate<T, ?>> aggregates,
            ResultFunction<K, Aggregate.Results, R> result,
            TypeInformation<R> resultType) {
        List<Aggregate<T, ?>> all = List.copyOf(aggregates);
        return aggregate(all, new Several<>(all, groups.rows.shippable(result, "result function")), resultType);
    }

    /**
     * Cuts each group's events into windows that close by event time. A record's timestamp is its step, so copy its
     * event time into the row with {@link dev.braid.view.step.StepClock#stampArrivals}.
     *
     * @param windows the kind and size of the windows
     * @param time gives a row's event time, in milliseconds since 1970
     * @param watermarks what {@link dev.braid.view.step.StepClock#stampWatermarks} returns for the stream that the rows
     *     are from
     * @return the windows, ready to be aggregated
     * @throws IllegalArgumentException if rows can be taken back, which a closed window could not follow
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public ZWindows<K, T> window(Windows windows, KeySelector<T, Long> time, DataStream<Long> watermarks) {
        if (!groups.rows.insertsOnly()) {
            throw new IllegalArgumentException("The windows of \"" + keyed.uid() + "\" need events, as from"
                    + " ZStream.inserts. For rows that can be retracted, make the window's start"
                    + " part of the group's key");
        }
        return new ZWindows<>(keyed, keys, windows, groups.rows.shippable(time, "time selector"), watermarks);
    }

    /**
     * Keeps the first rows of each group in an order. Of rows that tie, those that are already in the result stay. If
     * rows can be taken back, the operator keeps all of them in state, and otherwise only the top ones.
     *
     * @param limit the most rows for each group, counting copies
     * @param order sorts each group's rows
     * @return the collection of each group's first rows
     * @throws IllegalArgumentException if the limit is negative
     * @throws InvalidProgramException if the order cannot be serialized
     */
    public ZStream<T> top(long limit, Order<T> order) {
        return top(limit, order, false, (row, rank) -> row, groups.rows.rowType());
    }

    /**
     * Keeps the first rows of each group in an order, and numbers them as {@code ROW_NUMBER()} does. A change costs as
     * many rows as it shifts, so use {@link #top(long, Order)} if you do not need the numbers.
     *
     * @param <R> the type of the result
     * @param limit the most rows for each group, counting copies, or {@code Long.MAX_VALUE} for all
     * @param order sorts each group's rows
     * @param result makes a result from a row and its rank
     * @param resultType the type of those results
     * @return the collection of the results
     * @throws IllegalArgumentException if the limit is negative
     * @throws InvalidProgramException if the order or the function cannot be serialized
     */
    public <R> ZStream<R> ranked(long limit, Order<T> order, RankFunction<T, R> result, TypeInformation<R> resultType) {
        return top(limit, order, true, groups.rows.shippable(result, "rank function"), resultType);
    }

    /**
     * Keeps one copy of each row whose total weight is positive. The group's key only decides where a row is stored, so
     * the rows' type can evolve across a restore, which it cannot with {@link ZStream#distinct}.
     *
     * @return the collection of the distinct rows
     */
    public ZStream<T> distinct() {
        return keyed.mapWeights("distinct in groups", DISTINCT).insertsOnly(groups.rows.insertsOnly());
    }

    /**
     * Turns the collection into upserts and deletes by the groups' key, for a table or a compacted topic. The key must
     * be unique: the job fails if a step gives a key two rows, or has a row with a null key.
     *
     * @return at most one change for each key in a step, with the step as its timestamp
     */
    public DataStream<Change<K, T>> toChanges() {
        return keyed.toChanges(keys, groups.keyType);
    }

    private <R> ZStream<R> aggregate(
            List<Aggregate<T, ?>> aggregates, Finisher<K, R> finisher, TypeInformation<R> resultType) {
        List<Accumulation<T, ?, ?>> parts = new ArrayList<>();
        aggregates.forEach(aggregate ->
                parts.add(groups.rows.insertsOnly() ? aggregate.accumulation().ofInserts() : aggregate.accumulation()));
        UserCode.requireSerializable(parts, "aggregate");
        return keyed.aggregate(keys, groups.onlyKey, parts, finisher, resultType);
    }

    private <R> ZStream<R> top(
            long limit, Order<T> order, boolean ranked, RankFunction<T, R> result, TypeInformation<R> type) {
        if (limit < 0) {
            throw new IllegalArgumentException("The limit " + limit + " is negative; use Long.MAX_VALUE for none");
        }
        UserCode.requireSerializable(order.ordering(), "order");
        return keyed.top(new Top<>(limit, order.ordering(), ranked, groups.rows.insertsOnly()), result, type);
    }

    private record Single<K, V, R>(ResultFunction<K, V, R> function) implements Finisher<K, R> {
        @Override
        @SuppressWarnings({"unchecked", "NullAway"
        }) // The one aggregate's result. The function's comment tells of nulls.
        public @Nullable R apply(@Nullable K key, List<@Nullable Object> results) throws Exception {
            return function.apply(key, (V) results.get(0));
        }
    }

    private record Several<K, R>(
            List<? extends Aggregate<?, ?>> aggregates, ResultFunction<K, Aggregate.Results, R> function)
            implements Finisher<K, R> {
        @Override
        @SuppressWarnings("NullAway") // The function's comment tells of null keys.
        public @Nullable R apply(@Nullable K key, List<@Nullable Object> results) throws Exception {
            return function.apply(key, new Aggregate.Results(aggregates, results));
        }
    }
}
