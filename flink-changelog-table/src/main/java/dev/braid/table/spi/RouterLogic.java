package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeyTypeInfo;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.StateSignature;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Sends a table's changes on by another key than the primary one. It remembers where each row went, and nothing else of
 * it, so that the old route hears of a move or a delete. Each change gets a version that rises for its primary key, by
 * which answers from different routes can be put back in order.
 */
public final class RouterLogic<V, X> extends TableLogic {
    private static final String LABEL = "routes";

    /** Stored in place of a route that is the primary key. */
    private static final Key SAME = Key.of(new byte[0]);

    private final Lane<KeyedChange<X>> lane;
    private final Routing<V, ?, X> routing;
    private final TableStore<Key> routes;
    private final KeyGroupCounter versions;

    /**
     * Where rows go, and what of them.
     *
     * @param key null to route by the primary key
     * @param part null for whole rows. A row for which it gives null counts as deleted
     */
    private record Routing<V, G, X>(
            @Nullable KeySelector<V, G> key,
            KeyCodec<G> codec,
            @Nullable MapFunction<V, X> part) implements Serializable {
        @SuppressWarnings("unchecked") // Without a part, X is V.
        KeyedChange<X> partOf(KeyedChange<V> change) throws Exception {
            return part == null || !change.isUpsert()
                    ? (KeyedChange<X>) change
                    : change.withValue(part.map(change.row()));
        }

        Key routeOf(KeyedChange<V> change) throws Exception {
            if (key == null) {
                return change.key();
            }
            Key route = codec.encodeForMatch(key.getKey(change.row()));
            return route == null ? nowhere(change.key()) : route;
        }

        /** Null unless whole rows are sent on, by a key of the user's. */
        @SuppressWarnings({"unchecked", "NullAway"}) // Without a part, X is V. A row without a route has a null key.
        @Nullable
        KeySelector<X, Key> routeOfSent() {
            return key == null || part != null ? null : row -> codec.encodeForMatch(key.getKey((V) row));
        }
    }

    private RouterLogic(
            Lane<KeyedChange<X>> lane, FoldRules rules, Routing<V, ?, X> routing, TypeInformation<?> routeType)
            throws Exception {
        super(lane);
        this.lane = lane;
        this.routing = routing;
        if (routing.part() != null) {
            lane.context().adopt(routing.part());
        }
        routes = storing(
                0,
                new TableStore<>(
                        lane, LABEL, new KeyTypeInfo(routeType), rules, TableEntries.Placement.SHARED, this::removed));
        versions = lane.counter("version", 0);
    }

    /** Routes whole rows. */
    public static <V, G> ChangeFeed<V> wire(
            String uid, ChangeFeedTable<?, V> table, @Nullable KeySelector<V, G> key, TypeInformation<G> keyType) {
        return wire(uid, table, key, keyType, null, table.valueType());
    }

    public static <V, G, X> ChangeFeed<X> wire(
            String uid,
            ChangeFeedTable<?, V> table,
            @Nullable KeySelector<V, G> key,
            TypeInformation<G> keyType,
            @Nullable MapFunction<V, X> part,
            TypeInformation<X> partType) {
        var routing =
                new Routing<>(key, KeyCodec.of(keyType, table.feed().stream().getExecutionEnvironment()), part);
        FoldRules rules = table.rules();
        return new TableOperatorBuilder(uid, new StateSignature("router", 2, ""), table.keyType())
                .input(LABEL, table.feed())
                .build(partType, routing.routeOfSent(), lane -> new RouterLogic<>(lane, rules, routing, keyType));
    }

    @Override
    public RowReceiver<KeyedChange<V>> receiver(int input) {
        return this::accept;
    }

    private void accept(Key key, KeyedChange<V> change, long time) throws Exception {
        KeyedChange<X> part = routing.partOf(change);
        Key to = part.isUpsert() ? routing.routeOf(change) : null;
        TableEffect effect = routes.accept(part, to == null ? null : routes.encode(to.equals(key) ? SAME : to), time);
        if (effect == null) {
            return;
        }
        if (to == null) {
            removed(effect);
            return;
        }
        if (effect.old() != null && !effect.repeats()) {
            send(KeyedChange.Op.LEAVE, effect, null, oldRoute(effect));
        }
        send(KeyedChange.Op.UPSERT, effect, part.lazyRow(), to);
    }

    private void removed(TableEffect effect) throws IOException {
        send(effect.op(), effect, null, oldRoute(effect));
    }

    private Key oldRoute(TableEffect effect) throws IOException {
        Key stored = effect.old() == null ? nowhere(effect.key()) : routes.decode(effect.old());
        return stored.equals(SAME) ? effect.key() : stored;
    }

    private void send(KeyedChange.Op op, TableEffect effect, @Nullable LazyRow<X> part, Key route) {
        int group = lane.groups().of(effect.key());
        versions.add(group, 1);
        lane.emit(
                new KeyedChange<>(op, effect.key(), part, versions.get(group), effect.snapshot(), route),
                effect.time());
    }

    private static Key nowhere(Key primary) {
        return Key.ofNull(primary.hashCode());
    }
}
