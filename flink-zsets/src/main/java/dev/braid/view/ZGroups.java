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
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * A collection in groups, ready for one operator. But for {@link #distinct}, these need a true collection: no row's
 * total weight is ever negative.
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

    /** Groups that lack only the uid of their operator. */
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

        public ZGroups<K, T> uid(String id) {
            return new ZGroups<>(this, id);
        }
    }

    /** Makes a group's row. The key is null for the group of null keys, and a value for an aggregate of nothing. */
    @FunctionalInterface
    public interface ResultFunction<K, V, R> extends Function {
        /** Returns null if the group is to have no row. */
        @Nullable
        R apply(K key, V value) throws Exception;
    }

    /** Makes a result from a row and its place in its group, counted from 1. */
    @FunctionalInterface
    public interface RankFunction<T, R> extends Function {
        R apply(T row, long rank) throws Exception;
    }

    /** One row for each group that has rows. */
    public <V, R> ZStream<R> aggregate(
            Aggregate<T, V> aggregate, ResultFunction<K, V, R> result, TypeInformation<R> resultType) {
        return aggregate(
                List.of(aggregate), new Single<>(groups.rows.shippable(result, "result function")), resultType);
    }

    /** The same for any number of aggregates, in one operator. */
    public <R> ZStream<R> aggregate(
            List<? extends Aggregate<T, ?>> aggregates,
            ResultFunction<K, Aggregate.Results, R> result,
            TypeInformation<R> resultType) {
        List<Aggregate<T, ?>> all = List.copyOf(aggregates);
        return aggregate(all, new Several<>(all, groups.rows.shippable(result, "result function")), resultType);
    }

    /**
     * Cuts each group's events into windows that close by event time.
     *
     * @param time gives a row's event time, in milliseconds since 1970
     * @param watermarks from {@link dev.braid.view.step.StepClock#stampWatermarks}, of the stream that the rows are
     *     from
     * @throws IllegalArgumentException if rows can be retracted, which a closed window could not follow
     */
    public ZWindows<K, T> window(Windows windows, KeySelector<T, Long> time, DataStream<Long> watermarks) {
        if (!groups.rows.insertsOnly()) {
            throw new IllegalArgumentException("The windows of \"" + keyed.uid() + "\" need events, as from"
                    + " ZStream.inserts. For rows that can be retracted, make the window's start"
                    + " part of the group's key");
        }
        return new ZWindows<>(keyed, keys, windows, groups.rows.shippable(time, "time selector"), watermarks);
    }

    /** The first {@code limit} rows of each group, counting copies. Of rows that tie, those in the result stay. */
    public ZStream<T> top(long limit, Order<T> order) {
        return top(limit, order, false, (row, rank) -> row, groups.rows.rowType());
    }

    /** The same with ranks, as {@code ROW_NUMBER()} gives them. A change costs as many rows as it shifts. */
    public <R> ZStream<R> ranked(long limit, Order<T> order, RankFunction<T, R> result, TypeInformation<R> resultType) {
        return top(limit, order, true, groups.rows.shippable(result, "rank function"), resultType);
    }

    /** One copy of each row whose weight is positive. The key only places the rows, so their type can evolve. */
    public ZStream<T> distinct() {
        return keyed.mapWeights("distinct in groups", DISTINCT).insertsOnly(groups.rows.insertsOnly());
    }

    /** At most one upsert or delete for a key in a step, stamped with the step. No group may ever have two rows. */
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
