package dev.braid.table.spi;

import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.operator.StatelessFunction;
import dev.braid.engine.operator.UserCode;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.GroupedTable;
import dev.braid.table.InOrder;
import dev.braid.table.OnCollision;
import dev.braid.table.UnnamedTable;
import dev.braid.table.internal.Grouping;
import dev.braid.table.internal.RekeyLogic;
import java.util.Objects;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The one implementation of a table: a stream of changes, and the rules by which they fold. */
public final class ChangeFeedTable<K, V> implements ChangelogTable<K, V> {
    private final String uid;
    private final ChangeFeed<V> feed;
    private final TypeInformation<K> keyType;
    private final TypeInformation<V> valueType;
    private final FoldRules rules;
    /** Whether every change is known to change the table. */
    private final boolean distinct;

    private @Nullable DataStream<Change<K, V>> changes;

    private ChangeFeedTable(
            String uid,
            ChangeFeed<V> feed,
            TypeInformation<K> keyType,
            TypeInformation<V> valueType,
            FoldRules rules,
            boolean distinct) {
        this.uid = uid;
        this.feed = feed;
        this.keyType = keyType;
        this.valueType = valueType;
        this.rules = rules;
        this.distinct = distinct;
    }

    /** A table that a user's stream folds to. */
    public static <K, V> ChangeFeedTable<K, V> raw(
            String uid,
            DataStream<KeyedChange<V>> changes,
            TypeInformation<K> keyType,
            TypeInformation<V> type,
            FoldRules rules) {
        return raw(uid, new ChangeFeed<>(changes, type, null, rules), keyType, type, rules);
    }

    /** A table whose changes may be repeated or stale, and whose rows have yet to expire. */
    public static <K, V> ChangeFeedTable<K, V> raw(
            String uid, ChangeFeed<V> feed, TypeInformation<K> keyType, TypeInformation<V> type, FoldRules rules) {
        return new ChangeFeedTable<>(uid, feed, keyType, type, rules, false);
    }

    /** The output of an operator that emits only what changes the table. */
    public static <K, V> ChangeFeedTable<K, V> settled(
            String uid, ChangeFeed<V> feed, TypeInformation<K> keyType, TypeInformation<V> type, boolean forgets) {
        return new ChangeFeedTable<>(uid, feed, keyType, type, FoldRules.settled(forgets), true);
    }

    public static <K, V> ChangeFeedTable<K, V> of(ChangelogTable<K, V> table) {
        if (Objects.requireNonNull(table, "table") instanceof ChangeFeedTable<K, V> fed) {
            return fed;
        }
        throw new IllegalArgumentException(table.getClass().getName()
                + " is not one of Braid's tables; make one with ChangelogTable.fromUpserts or fromChanges");
    }

    public String uid() {
        return uid;
    }

    /** For a reader that takes each change as it comes. It must skip {@linkplain KeyedChange#isHistory history}. */
    public DataStream<KeyedChange<V>> keyedChanges() {
        return feed.live();
    }

    public ChangeFeed<V> feed() {
        return feed;
    }

    public FoldRules rules() {
        return rules;
    }

    public <T> TypeSerializer<T> serializer(TypeInformation<T> type) {
        return type.createSerializer(
                feed.stream().getExecutionEnvironment().getConfig().getSerializerConfig());
    }

    public KeyCodec<K> keyCodec() {
        return new KeyCodec<>(serializer(keyType));
    }

    /** For a reader whose result would be wrong for ever once a row had vanished without a delete. */
    public ChangeFeedTable<K, V> refuseForgetting(String reader) {
        if (rules.forgets()) {
            throw new IllegalArgumentException("Table \"" + uid + "\" forgets expired rows, or is made from one that"
                    + " does, so " + reader + " could not take their old values back. Use OnExpiry.DELETE");
        }
        return this;
    }

    @Override
    public TypeInformation<K> keyType() {
        return keyType;
    }

    @Override
    public TypeInformation<V> valueType() {
        return valueType;
    }

    @Override
    public DataStream<Change<K, V>> changes() {
        if (changes == null) {
            KeyCodec<K> keys = keyCodec();
            DataStream<KeyedChange<V>> settled = (distinct ? this : DistinctLogic.wire(this)).keyedChanges();
            changes = InOrder.flatMap(settled, uid + "-changes", Change.type(keyType, valueType), (change, out) -> {
                if (change.op() != KeyedChange.Op.FORGET && !change.isHistory()) {
                    K key = keys.decode(change.key());
                    Change<K, V> decoded = change.isUpsert() ? Change.upsert(key, change.row()) : Change.delete(key);
                    out.collect(change.snapshot() ? decoded.asSnapshot() : decoded);
                }
            });
        }
        return changes;
    }

    @Override
    public UnnamedTable<K, V> filter(FilterFunction<V> condition) {
        UserCode.shippable(condition, "filter", feed.stream());
        return mapped("filter", valueType, condition, row -> condition.filter(row) ? row : null);
    }

    @Override
    public <W> UnnamedTable<K, W> mapValues(MapFunction<V, W> mapper) {
        UserCode.shippable(mapper, "mapper", feed.stream());
        TypeInformation<W> inferred =
                InferredTypes.portable(TypeExtractor.getMapReturnTypes(mapper, valueType, "mapValues", true));
        return mapped("mapValues", inferred, mapper, mapper);
    }

    private <W> UnnamedTable<K, W> mapped(
            String kind, TypeInformation<W> inferred, Function called, MapFunction<V, @Nullable W> mapping) {
        StatelessFunction<KeyedChange<V>, KeyedChange<W>> mapper = new StatelessFunction<>(
                (change, out) -> out.collect(change.withValue(change.isUpsert() ? mapping.map(change.row()) : null)),
                called);
        return new PendingTable<>(
                kind,
                inferred,
                (id, type) -> raw(
                        id,
                        feed.through(
                                InOrder.flatMap(feed.stream(), id + "-rows", new KeyedChangeType<>(type), mapper),
                                type),
                        keyType,
                        type,
                        rules));
    }

    @Override
    public <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key) {
        return groupBy(key, UserCode.keyType(key, valueType, "groupBy(key, keyType)"));
    }

    @Override
    public <G> GroupedTable<G, V> groupBy(KeySelector<V, G> key, TypeInformation<G> type) {
        return new Grouping<>(refuseForgetting("a grouping"), key, type);
    }

    @Override
    public <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key) {
        return rekey(key, UserCode.keyType(key, valueType, "rekey(key, keyType)"));
    }

    @Override
    public <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> type) {
        return RekeyLogic.wire(this, key, type, null);
    }

    @Override
    public <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, OnCollision<V> choice) {
        return rekey(key, UserCode.keyType(key, valueType, "rekey(key, keyType, choice)"), choice);
    }

    @Override
    public <N> UnnamedTable<N, V> rekey(KeySelector<V, N> key, TypeInformation<N> type, OnCollision<V> choice) {
        return RekeyLogic.wire(this, key, type, Objects.requireNonNull(choice, "choice"));
    }
}
