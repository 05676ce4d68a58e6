package dev.braid.table;

import dev.braid.engine.operator.UserCode;
import dev.braid.table.spi.ChangeType;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * The latest row of each key in a stream of upserts and deletes. Unlike a stream's aggregates, a table's take a row's
 * old value back when it changes. This keeps each customer's total as orders are placed, amended and cancelled:
 *
 * <pre>{@code
 * ChangelogTable<Long, Order> orders = ChangelogTable.fromUpserts(updates, Order::id)
 *         .deleteWhen(Order::cancelled)
 *         .keepForever()
 *         .uid("orders");
 * ChangelogTable<String, Long> spend = orders.groupBy(Order::customer).sum(Order::cents).uid("spend");
 * DataStream<Change<String, Long>> changes = spend.changes();
 * }</pre>
 *
 * <p>Operations on a table emit a result for each change, and that result is right once the changes have gone through.
 * The functions that you give them must be deterministic. Keys are equal by value and come back in one form, so the
 * decimals 1.50 and 1.5 are one key, 1.5. Only Braid implements this interface.
 *
 * @param <K> the type of the table's primary key
 * @param <V> the type of the table's rows
 */
public interface ChangelogTable<K, V> {
    /**
     * Starts a table from a stream in which each row replaces the last one with its key. By default rows apply in the
     * order in which they arrive, and none is a delete.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param rows the stream of rows
     * @param key gives a row's primary key. A null key fails the running job
     * @return a builder, on which you must still choose how long rows are kept
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the key's type, which
     *     another overload lets you state
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    static <K, V> TableBuilder<K, V> fromUpserts(DataStream<V> rows, KeySelector<V, K> key) {
        return fromUpserts(rows, key, UserCode.keyType(key, rows.getType(), "fromUpserts(rows, key, keyType)"));
    }

    /**
     * Starts a table from a stream in which each row replaces the last one with its key, for a key whose type Flink
     * cannot infer. By default rows apply in the order in which they arrive, and none is a delete.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param rows the stream of rows
     * @param key gives a row's primary key. A null key fails the running job
     * @param keyType the type of the primary key
     * @return a builder, on which you must still choose how long rows are kept
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    static <K, V> TableBuilder<K, V> fromUpserts(
            DataStream<V> rows, KeySelector<V, K> key, TypeInformation<K> keyType) {
        UserCode.shippable(key, "key selector", rows);
        return TableBuilder.of(rows, keyType, rows.getType(), row -> Change.upsert(key.getKey(row), row))
                .keyedBy(key);
    }

    /**
     * Starts a table from a stream of explicit upserts, deletes and truncates. By default they apply in the order in
     * which they arrive.
     *
     * @param <K> the type of the table's primary key
     * @param <V> the type of the table's rows
     * @param changes the stream, whose type must have been stated with {@link Change#type}
     * @return a builder, on which you must still choose how long rows are kept
     * @throws IllegalArgumentException if the stream has another type
     */
    static <K, V> TableBuilder<K, V> fromChanges(DataStream<Change<K, V>> changes) {
        ChangeType<K, V> type = ChangeType.of(changes);
        return TableBuilder.of(changes, type.keyType(), type.valueType(), change -> change);
    }

    /**
     * Turns this table into a stream of the upserts and deletes that change it. Repeated upserts and stale versions are
     * left out, and a truncate comes as the deletes that it causes.
     *
     * <p>Each key's changes are in order. To keep that order, give the next operator the same parallelism, or key the
     * stream by the change's key, as {@link InOrder} does.
     *
     * @return the changes, as the same stream at every call
     */
    DataStream<Change<K, V>> changes();

    /** {@return the Flink type of this table's primary key} */
    TypeInformation<K> keyType();

    /** {@return the Flink type of this table's rows} */
    TypeInformation<V> valueType();

    /**
     * Makes a table of the rows that meet a condition. A row that stops meeting it is deleted from that table.
     *
     * @param condition says whether to keep a row
     * @return the table, which joins the job once it is given a uid
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    UnnamedTable<K, V> filter(FilterFunction<V> condition);

    /**
     * Makes a table with the same keys, and with a value that is computed from each row.
     *
     * @param <W> the type of the new values
     * @param mapper gives a row's new value, or null to have no row under that key
     * @return the table, which joins the job once it is given a uid
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <W> UnnamedTable<K, W> mapValues(MapFunction<V, W> mapper);

    /**
     * Makes a table of the same rows under another key, which must be unique too. A row whose new key is null, or has a
     * null part, is left out. If two rows keep sharing a key, the running job stops with a
     * {@link dev.braid.common.JobStoppedException} that names them. A key may pass from one row to another, whichever
     * change arrives first.
     *
     * @param <N> the type of the new key
     * @param key gives a row's new key
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the key's type, which
     *     another overload lets you state
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key);

    /**
     * Makes a table of the same rows under another unique key, whose type Flink cannot infer. A row whose new key is
     * null, or has a null part, is left out. If two rows keep sharing a key, the running job stops with a
     * {@link dev.braid.common.JobStoppedException} that names them. A key may pass from one row to another, whichever
     * change arrives first.
     *
     * @param <N> the type of the new key
     * @param key gives a row's new key
     * @param keyType the type of the new key
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> keyType);

    /**
     * Makes a table of the same rows under another key, which several rows may share. Of the rows that share a key, the
     * table has the one that the choice picks, and the next takes over when that one goes. A row whose new key is null,
     * or has a null part, is left out.
     *
     * @param <N> the type of the new key
     * @param key gives a row's new key
     * @param choice picks one of the rows that share a key
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the key's type, which
     *     another overload lets you state
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, OnCollision<V> choice);

    /**
     * Makes a table of the same rows under another key, which several rows may share and whose type Flink cannot infer.
     * Of the rows that share a key, the table has the one that the choice picks, and the next takes over when that one
     * goes. A row whose new key is null, or has a null part, is left out.
     *
     * @param <N> the type of the new key
     * @param key gives a row's new key
     * @param keyType the type of the new key
     * @param choice picks one of the rows that share a key
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> keyType, OnCollision<V> choice);

    /**
     * Groups this table's rows for an aggregate, such as a count or a sum. A row whose group key is null, or has a null
     * part, is in no group.
     *
     * @param <G> the type of the group's key
     * @param key gives a row's group
     * @return the groups, on which to call the aggregate
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.functions.InvalidTypesException if Flink cannot infer the key's type, which
     *     another overload lets you state
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key);

    /**
     * Groups this table's rows for an aggregate, by a key whose type Flink cannot infer. A row whose group key is null,
     * or has a null part, is in no group.
     *
     * @param <G> the type of the group's key
     * @param key gives a row's group
     * @param keyType the type of the group's key
     * @return the groups, on which to call the aggregate
     * @throws IllegalArgumentException if this table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key, TypeInformation<G> keyType);
}
