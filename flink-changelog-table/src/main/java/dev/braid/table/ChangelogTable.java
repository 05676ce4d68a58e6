package dev.braid.table;

import dev.braid.engine.operator.UserCode;
import dev.braid.table.spi.ChangeType;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * A stream of upserts and deletes, and the table that they fold to. Operations on it emit on each change and converge:
 * their result is right once the changes have gone through. Braid alone implements it.
 *
 * <p>Keys are equal by value, and come back in one form: the decimals 1.50 and 1.5 are one key, 1.5. Functions given to
 * a table must be deterministic.
 */
public interface ChangelogTable<K, V> {
    /** Each row replaces the one before it with its key. The key cannot be null. */
    static <K, V> TableBuilder<K, V> fromUpserts(DataStream<V> rows, KeySelector<V, K> key) {
        return fromUpserts(rows, key, UserCode.keyType(key, rows.getType(), "fromUpserts(rows, key, keyType)"));
    }

    /** As {@link #fromUpserts(DataStream, KeySelector)}, for a key whose type Flink cannot infer. */
    static <K, V> TableBuilder<K, V> fromUpserts(
            DataStream<V> rows, KeySelector<V, K> key, TypeInformation<K> keyType) {
        UserCode.shippable(key, "key selector", rows);
        return TableBuilder.of(rows, keyType, rows.getType(), row -> Change.upsert(key.getKey(row), row))
                .keyedBy(key);
    }

    /** The inverse of {@link #changes}. The stream must have the type {@link Change#type}. */
    static <K, V> TableBuilder<K, V> fromChanges(DataStream<Change<K, V>> changes) {
        ChangeType<K, V> type = ChangeType.of(changes);
        return TableBuilder.of(changes, type.keyType(), type.valueType(), change -> change);
    }

    /**
     * The upserts and deletes that change the table, each key's in order: no repeats, no stale versions and no
     * truncates. To keep that order, give what follows the same parallelism, or key it by the change's key.
     */
    DataStream<Change<K, V>> changes();

    TypeInformation<K> keyType();

    TypeInformation<V> valueType();

    /** The rows that meet a condition. One that stops meeting it is deleted. */
    UnnamedTable<K, V> filter(FilterFunction<V> condition);

    /** The same keys with other values. A row that is mapped to null is deleted. */
    <W> UnnamedTable<K, W> mapValues(MapFunction<V, W> mapper);

    /**
     * The same rows under another key that is unique too. A row whose new key is null is left out. If two rows have one
     * key, the job stops with a {@link dev.braid.common.JobStoppedException} that names them. A key may pass from one
     * row to another, whichever change arrives first.
     */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key);

    /** As {@link #rekey(KeySelector)}, for a key whose type Flink cannot infer. */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> keyType);

    /** As {@link #rekey(KeySelector)}, for a key that rows may share. The table has the row that the choice picks. */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, OnCollision<V> choice);

    /** As {@link #rekey(KeySelector, OnCollision)}, for a key whose type Flink cannot infer. */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> keyType, OnCollision<V> choice);

    /** Groups rows for an aggregate. A row whose group key is null, or has a null part, is in no group. */
    <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key);

    /** As {@link #groupBy(KeySelector)}, for a key whose type Flink cannot infer. */
    <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key, TypeInformation<G> keyType);
}
