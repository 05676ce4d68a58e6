package dev.braid.join;

import dev.braid.engine.operator.UserCode;
import dev.braid.join.internal.table.MultiJoinPlan;
import dev.braid.table.ChangelogTable;
import dev.braid.table.UnnamedTable;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.PendingTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Joins any number of tables on one key. Each row is stored once, and no partial result is. A key has a result for
 * every combination of one row from each input, if every inner input has a row; a left input without one gives null.
 *
 * <pre>{@code
 * MultiJoin<Long> join = MultiJoin.on(Types.LONG);
 * var order = join.inner(orders);
 * var line = join.left(lines, Line::orderId);
 * var joined = join.select(rows -> new Detail(rows.get(order), rows.get(line))).uid("details");
 * }</pre>
 */
public final class MultiJoin<K> {
    private static final String KIND = "multi-join";

    private final TypeInformation<K> keyType;
    private final List<MultiJoinPlan.Source<K, ?>> sources = new ArrayList<>();

    /** Names one input's row in {@link Rows}. */
    @SuppressWarnings("UnusedTypeParameter") // It gives Rows.get its type.
    public static final class Input<V extends @Nullable Object> implements Serializable {
        private static final long serialVersionUID = 1L;

        private final int index;

        private Input(int index) {
            this.index = index;
        }
    }

    /** One row of each input. It is valid during the call that gets it, and the rows must not be changed. */
    public static final class Rows {
        private final @Nullable Object[] rows;

        private Rows(@Nullable Object[] rows) {
            this.rows = rows;
        }

        @SuppressWarnings({"unchecked", "NullAway"}) // An input has its table's type, and says if it can be null.
        public <V extends @Nullable Object> V get(Input<V> input) {
            return (V) rows[input.index];
        }
    }

    private MultiJoin(TypeInformation<K> keyType) {
        this.keyType = Objects.requireNonNull(keyType, "keyType");
    }

    public static <K> MultiJoin<K> on(TypeInformation<K> keyType) {
        return new MultiJoin<>(keyType);
    }

    /** Adds a table whose primary key is the join's key, and without whose row there is no result. */
    public <V> Input<V> inner(ChangelogTable<K, V> table) {
        return new Input<>(add(table, null, true));
    }

    /** Adds a table that can have many rows for a key, and without one of which there is no result. */
    public <V> Input<V> inner(ChangelogTable<?, V> table, KeySelector<V, K> key) {
        return new Input<>(add(table, Objects.requireNonNull(key, "key"), true));
    }

    /** Adds a table whose primary key is the join's key, and whose row may be missing. */
    public <V> Input<@Nullable V> left(ChangelogTable<K, V> table) {
        return new Input<>(add(table, null, false));
    }

    /** Adds a table that can have many rows for a key, or none. */
    public <V> Input<@Nullable V> left(ChangelogTable<?, V> table, KeySelector<V, K> key) {
        return new Input<>(add(table, Objects.requireNonNull(key, "key"), false));
    }

    /**
     * A result for each combination, or none where the function gives null. Its key is a row: the join's key, and then
     * the primary key, or null, of each input that has a key selector. The function also runs on old rows, to tell
     * what has changed, so it must be deterministic.
     */
    public <O> UnnamedTable<Row, O> select(MapFunction<Rows, O> result) {
        List<TypeInformation<?>> parts = new ArrayList<>(List.of(keyType));
        sources.stream()
                .filter(source -> source.key() != null)
                .forEach(source -> parts.add(source.table().keyType()));
        return join(result, Types.ROW(parts.toArray(TypeInformation<?>[]::new)), true);
    }

    /** As {@link #select} where no input has a key selector, so that the join's key is the result's. */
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
                TypeExtractor.getMapReturnTypes(result, null, "the result function of the " + KIND, true),
                (uid, type) -> MultiJoinPlan.wire(uid, keyType, inputs, resultKey, keyedByRow, selection, type));
    }
}
