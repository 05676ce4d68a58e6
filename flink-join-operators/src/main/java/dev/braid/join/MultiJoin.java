package dev.braid.join;

import dev.braid.engine.operator.UserCode;
import dev.braid.engine.types.InferredTypes;
import dev.braid.join.internal.table.MultiJoinPlan;
import dev.braid.table.ChangelogTable;
import dev.braid.table.UnnamedTable;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.PendingTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Joins any number of tables on one key, into a table that follows them all. Each input row is stored once, and no
 * partial result is. A key has a result for every combination of one row from each input, if every inner input has a
 * row. A left input without one gives null.
 *
 * <pre>{@code
 * MultiJoin<Long> join = MultiJoin.on(Types.LONG);
 * var order = join.inner(orders);
 * var line = join.inner(lines, Line::order);
 * var parcel = join.left(parcels);
 * ChangelogTable<Row, Detail> details = join
 *         .select(rows -> new Detail(rows.get(order), rows.get(line), rows.get(parcel)))
 *         .uid("details");
 * }</pre>
 *
 * @param <K> the join's key
 */
public final class MultiJoin<K> {
    private static final String KIND = "multi-join";

    private final TypeInformation<K> keyType;
    private final List<MultiJoinPlan.Source<K, ?>> sources = new ArrayList<>();

    /**
     * A handle on one table of a {@link MultiJoin}, with which {@link Rows#get} reads that table's row.
     *
     * @param <V> the table's rows
     */
    @SuppressWarnings("UnusedTypeParameter") // It gives Rows.get its type.
    public static final class Input<V extends @Nullable Object> implements Serializable {
        private static final long serialVersionUID = 1L;

        /** The table's place among the join's inputs. */
        private final int index;

        private Input(int index) {
            this.index = index;
        }
    }

    /**
     * One row of each input of a {@link MultiJoin}. It is valid only during the call that gets it, and the rows must
     * not be changed.
     */
    public static final class Rows {
        private final @Nullable Object[] rows;

        private Rows(@Nullable Object[] rows) {
            this.rows = rows;
        }

        /**
         * Returns one table's row in this combination.
         *
         * @param input the handle that this join returned when the table was added
         * @param <V> the table's rows
         * @return the row, which is null only if the table was added as a left input and has none
         */
        @SuppressWarnings({"unchecked", "NullAway"}) // An input has its table's type, and says if it can be null.
        public <V extends @Nullable Object> V get(Input<V> input) {
            return (V) rows[input.index];
        }
    }

    private MultiJoin(TypeInformation<K> keyType) {
        this.keyType = Objects.requireNonNull(keyType, "keyType");
    }

    /**
     * Starts a join of several tables on one key.
     *
     * @param keyType the type of that key
     * @param <K> the join's key
     * @return a builder that needs two tables or more, of which one is inner
     */
    public static <K> MultiJoin<K> on(TypeInformation<K> keyType) {
        return new MultiJoin<>(keyType);
    }

    /**
     * Adds a table whose primary key is the join's key, and without whose row there is no result.
     *
     * @param table the table
     * @param <V> the table's rows
     * @return a handle with which {@link Rows#get} reads this table's row
     * @throws IllegalArgumentException if the table's key is of another type than the join's, or the table forgets
     *     expired rows instead of deleting them
     */
    public <V> Input<V> inner(ChangelogTable<K, V> table) {
        return new Input<>(add(table, null, true));
    }

    /**
     * Adds a table that can have many rows for a key, and without one of which there is no result.
     *
     * @param table the table
     * @param key gives a row's value of the join's key
     * @param <V> the table's rows
     * @return a handle with which {@link Rows#get} reads this table's row
     * @throws IllegalArgumentException if the table forgets expired rows instead of deleting them
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public <V> Input<V> inner(ChangelogTable<?, V> table, KeySelector<V, K> key) {
        return new Input<>(add(table, Objects.requireNonNull(key, "key"), true));
    }

    /**
     * Adds a table whose primary key is the join's key, and whose row may be missing.
     *
     * @param table the table
     * @param <V> the table's rows
     * @return a handle with which {@link Rows#get} reads this table's row
     * @throws IllegalArgumentException if the table's key is of another type than the join's, or the table forgets
     *     expired rows instead of deleting them
     */
    public <V> Input<@Nullable V> left(ChangelogTable<K, V> table) {
        return new Input<>(add(table, null, false));
    }

    /**
     * Adds a table that can have many rows for a key, or none.
     *
     * @param table the table
     * @param key gives a row's value of the join's key
     * @param <V> the table's rows
     * @return a handle with which {@link Rows#get} reads this table's row
     * @throws IllegalArgumentException if the table forgets expired rows instead of deleting them
     * @throws InvalidProgramException if the selector cannot be serialized
     */
    public <V> Input<@Nullable V> left(ChangelogTable<?, V> table, KeySelector<V, K> key) {
        return new Input<>(add(table, Objects.requireNonNull(key, "key"), false));
    }

    /**
     * Makes a result of each combination of rows. Its key is a {@code Row} of the join's key and then, for each input
     * that has a key selector, its row's primary key or null. The function also runs on old rows, to tell what has
     * changed, so it must be deterministic.
     *
     * @param result makes a result, or returns null for none
     * @param <O> the results
     * @return the joined table, which still needs its uid
     * @throws InvalidProgramException if the function cannot be serialized
     * @throws IllegalStateException if there are fewer than two inputs, or none is inner
     */
    public <O> UnnamedTable<Row, O> select(MapFunction<Rows, O> result) {
        List<TypeInformation<?>> parts = new ArrayList<>(List.of(keyType));
        sources.stream()
                .filter(source -> source.key() != null)
                .forEach(source -> parts.add(source.table().keyType()));
        return join(result, Types.ROW(parts.toArray(TypeInformation<?>[]::new)), true);
    }

    /**
     * Makes one result for each key, keyed by the join's key, where no input has a key selector. The function also runs
     * on old rows, to tell what has changed, so it must be deterministic.
     *
     * @param result makes a result, or returns null for none
     * @param <O> the results
     * @return the joined table, which still needs its uid
     * @throws InvalidProgramException if the function cannot be serialized
     * @throws IllegalStateException if there are fewer than two inputs, or none is inner, or if an input has a key
     *     selector
     */
    public <O> UnnamedTable<K, O> selectPerKey(MapFunction<Rows, O> result) {
        if (sources.stream().anyMatch(source -> source.key() != null)) {
            throw new IllegalStateException(
                    "An input with a key selector can give a key many results; use select(…) instead");
        }
        return join(result, keyType, false);
    }

    private <V> int add(ChangelogTable<?, V> input, @Nullable KeySelector<V, K> key, boolean required) {
        ChangeFeedTable<?, V> table = ChangeFeedTable.of(input).refuseForgetting("a " + KIND);
        if (key != null) {
            UserCode.shippable(key, "key selector", table.feed().stream());
        } else if (!table.keyType().equals(keyType)) {
            throw new IllegalArgumentException("The key of table \"" + table.uid() + "\" is a " + table.keyType()
                    + " and the join's a " + keyType + ". Add the table with a key selector");
        }
        sources.add(new MultiJoinPlan.Source<>(table, key, required));
        return sources.size() - 1;
    }

    private <T, O> UnnamedTable<T, O> join(
            MapFunction<Rows, O> result, TypeInformation<T> resultKey, boolean keyedByRow) {
        if (sources.size() < 2 || sources.stream().noneMatch(MultiJoinPlan.Source::required)) {
            throw new IllegalStateException("A " + KIND + " needs two inputs or more, and one of them inner");
        }
        UserCode.shippable(result, "result function", sources.get(0).table().feed().stream());
        var selection = new MultiJoinPlan.Selection<>(result, rows -> result.map(new Rows(rows)));
        List<MultiJoinPlan.Source<K, ?>> inputs = List.copyOf(sources);
        return new PendingTable<>(
                KIND,
                InferredTypes.portable(
                        TypeExtractor.getMapReturnTypes(result, null, "the result function of the " + KIND, true)),
                (uid, type) -> MultiJoinPlan.wire(uid, keyType, inputs, resultKey, keyedByRow, selection, type));
    }
}
