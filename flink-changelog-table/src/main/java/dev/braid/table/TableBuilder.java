package dev.braid.table;

import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.StatelessFunction;
import dev.braid.engine.operator.UserCode;
import dev.braid.table.internal.Ingest;
import dev.braid.table.internal.StoredTableLogic;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.KeyedChangeType;
import dev.braid.table.spi.PendingTable;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Says how a stream becomes a table: which rows are deletes, in which order changes apply, and how long rows are kept.
 * Get one from {@code ChangelogTable.fromUpserts} or {@code fromChanges}, and end with {@link #keepForever},
 * {@link #expireAfter} or {@link #retain}.
 *
 * <p>Unless they are ordered by a version, a key's changes apply as they arrive, so they must come through one subtask.
 * Those of Braid's Kafka input need not, because they say {@linkplain Change#withWrittenAt when they were written}.
 *
 * @param <K> the type of the table's primary key
 * @param <V> the type of the table's rows
 */
public final class TableBuilder<K, V> {
    private final Input<?, K, V> input;
    private final TypeInformation<K> keyType;
    private final TypeInformation<V> valueType;
    private @Nullable FilterFunction<V> deleteWhen;
    private @Nullable MapFunction<V, Long> versionOf;
    private @Nullable Retention markers;
    private @Nullable ValueMerger<V> merger;
    private @Nullable KeySelector<V, K> keyOfRow;
    private boolean acceptsTruncates;
    private Consumer<Retention> onRetention = retention -> {};

    private record Input<T, K, V>(DataStream<T> stream, MapFunction<T, Change<K, V>> toChange) {
        DataStream<KeyedChange<V>> keyedChanges(Ingest<K, V> ingest, KeyedChangeType<V> type) {
            MapFunction<T, Change<K, V>> change = toChange;
            return InOrder.flatMap(
                    stream,
                    ingest.uid() + "-rows",
                    type,
                    new StatelessFunction<T, KeyedChange<V>>(
                            (row, out) -> out.collect(ingest.keyed(change.map(row))),
                            ingest.deleteWhen(),
                            ingest.versionOf()));
        }
    }

    private TableBuilder(Input<?, K, V> input, TypeInformation<K> keyType, TypeInformation<V> valueType) {
        this.input = input;
        this.keyType = Objects.requireNonNull(keyType, "keyType");
        this.valueType = valueType;
    }

    static <T, K, V> TableBuilder<K, V> of(
            DataStream<T> stream,
            TypeInformation<K> keyType,
            TypeInformation<V> valueType,
            MapFunction<T, Change<K, V>> toChange) {
        return new TableBuilder<>(new Input<>(stream, toChange), keyType, valueType);
    }

    /** Says that each change's key follows from its row, so that a restore can check the stored ones. */
    TableBuilder<K, V> keyedBy(KeySelector<V, K> key) {
        keyOfRow = key;
        return this;
    }

    /**
     * Treats a row that meets a condition as a delete of its key. By default every row is an upsert.
     *
     * @param condition says whether a row stands for a delete
     * @return this builder
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    public TableBuilder<K, V> deleteWhen(FilterFunction<V> condition) {
        deleteWhen = UserCode.shippable(condition, "delete condition", input.stream());
        return this;
    }

    /**
     * Orders each key's changes by a version in the row, where by default they apply as they arrive. A row whose
     * version is less than that of the stored row is dropped. Of equal versions, the later arrival wins.
     *
     * @param version gives a row's version. Null fails the running job
     * @param rememberDeletes how long the version of a deleted or expired key is kept. An older row that arrives after
     *     that brings the key back
     * @return this builder
     * @throws IllegalStateException if the table has been given an order already
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    public TableBuilder<K, V> orderBy(MapFunction<V, Long> version, Retention rememberDeletes) {
        orderByChangeVersions(rememberDeletes);
        versionOf = UserCode.shippable(version, "version extractor", input.stream());
        return this;
    }

    /**
     * Orders each key's changes by their {@link Change#version()}, where by default they apply as they arrive. A change
     * whose version is less than that of the stored row is dropped. Of equal versions, the later arrival wins. A change
     * without a version always applies, and so does a streamed change that follows a {@linkplain Change#asSnapshot()
     * snapshot row}.
     *
     * @param rememberDeletes how long the version of a deleted or expired key is kept. An older change that arrives
     *     after that brings the key back
     * @return this builder
     * @throws IllegalStateException if the table has been given an order already
     */
    public TableBuilder<K, V> orderByChangeVersions(Retention rememberDeletes) {
        if (markers != null) {
            throw new IllegalStateException("This table's order was given twice; keep one of the calls");
        }
        markers = Objects.requireNonNull(rememberDeletes, "rememberDeletes");
        return this;
    }

    /**
     * Lets the stream carry {@linkplain Change#truncate() truncates}, which by default fail the job. It needs
     * {@link #orderByChangeVersions}, since only versions tell which rows came before a truncate. The table then stores
     * its rows itself, so this cannot be added or removed across a savepoint.
     *
     * @return this builder
     */
    public TableBuilder<K, V> acceptTruncates() {
        acceptsTruncates = true;
        return this;
    }

    /**
     * Completes each upsert from the row that it replaces, for updates that carry only part of a row. By default an
     * upsert replaces the whole row. The table then stores its rows itself, so this cannot be added or removed across a
     * savepoint.
     *
     * @param valueMerger makes the new row from the stored and the incoming one
     * @return this builder
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
     */
    public TableBuilder<K, V> merge(ValueMerger<V> valueMerger) {
        merger = UserCode.shippable(valueMerger, "merger", input.stream());
        return this;
    }

    /**
     * Registers a listener for the retention that is chosen for this table. It is for a source that keeps state of its
     * own for each row, and that should let that state go with the row.
     *
     * @param listener called with the retention while the job is built, after any listeners that were registered
     *     earlier
     * @return this builder
     */
    public TableBuilder<K, V> onRetention(Consumer<Retention> listener) {
        onRetention = onRetention.andThen(listener);
        return this;
    }

    /**
     * Keeps each row until it is deleted. The table's state grows for as long as new keys come.
     *
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalStateException if {@link #acceptTruncates} was called without {@link #orderByChangeVersions}
     */
    public UnnamedTable<K, V> keepForever() {
        return retain(Retention.forever(), OnExpiry.DELETE);
    }

    /**
     * Deletes a row once a span of event time has passed since its last write. The table's readers see that as an
     * ordinary delete. The stream needs timestamps and watermarks.
     *
     * @param ttl the time to live, in whole milliseconds
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if the TTL is not positive, is finer than a millisecond, or is too long to add
     *     to a timestamp
     * @throws IllegalStateException if {@link #acceptTruncates} was called without {@link #orderByChangeVersions}
     */
    public UnnamedTable<K, V> expireAfter(Duration ttl) {
        return retain(Retention.eventTime(ttl), OnExpiry.DELETE);
    }

    /**
     * Keeps rows for any retention, by event time or by the clock, and says what their expiry does. For
     * {@link Retention#sinceLastAccess()}, an access is a join's look-up of a row by its primary key.
     *
     * @param retention how long a row is kept
     * @param onExpiry whether the table's readers see an expired row as a delete, or see nothing
     * @return the table, which joins the job once it is given a uid
     * @throws IllegalArgumentException if the TTL counts from the last access, and the table merges updates or accepts
     *     truncates
     * @throws IllegalStateException if {@link #acceptTruncates} was called without {@link #orderByChangeVersions}
     */
    public UnnamedTable<K, V> retain(Retention retention, OnExpiry onExpiry) {
        boolean keepsVersions = markers != null && versionOf == null;
        boolean stores = acceptsTruncates || merger != null;
        if (acceptsTruncates && !keepsVersions) {
            throw new IllegalStateException("acceptTruncates() needs orderByChangeVersions(…): a truncate overtakes"
                    + " rows of other partitions, and only their versions tell which came before it");
        }
        if (stores && retention.refreshesOnAccess()) {
            throw new IllegalArgumentException("A table that merges or accepts truncates keeps its rows apart from"
                    + " the joins that read them, so it cannot count its TTL since the last access");
        }
        boolean forgets = Objects.requireNonNull(onExpiry, "onExpiry") == OnExpiry.FORGET
                && retention.clock() != Retention.Clock.NONE;
        onRetention.accept(retention);
        FoldRules rules = markers == null
                ? FoldRules.unordered(retention, forgets)
                : new FoldRules(retention, forgets, markers, keepsVersions);
        return new PendingTable<>("table", valueType, (uid, type) -> {
            KeyCodec<K> keys = KeyCodec.of(keyType, input.stream().getExecutionEnvironment());
            KeySelector<V, K> key = keyOfRow;
            KeyedChangeType<V> changeType =
                    new KeyedChangeType<>(type, key == null ? null : row -> keys.encode(key.getKey(row)));
            var ingest = new Ingest<>(uid, keys, deleteWhen, versionOf, keepsVersions, acceptsTruncates);
            ChangeFeedTable<K, V> table =
                    ChangeFeedTable.raw(uid, input.keyedChanges(ingest, changeType), keyType, type, rules);
            return stores ? StoredTableLogic.wire(table, merger) : table;
        });
    }
}
