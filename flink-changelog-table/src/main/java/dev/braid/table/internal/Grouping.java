package dev.braid.table.internal;

import dev.braid.table.Aggregator;
import dev.braid.table.GroupedTable;
import dev.braid.table.UnnamedTable;
import dev.braid.ttl.internal.core.UserCode;
import dev.braid.ttl.internal.core.Wiring;
import dev.braid.ttl.internal.pages.Column;
import dev.braid.ttl.internal.pages.Layout;
import java.util.Objects;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Wires aggregates: a router that sends on only the part of a row that is aggregated, and then the groups. */
final class Grouping<G, V> implements GroupedTable<G, V> {
    private final FedTable<?, V> table;
    private final KeySelector<V, G> key;
    private final TypeInformation<G> keyType;

    Grouping(FedTable<?, V> table, KeySelector<V, G> key, TypeInformation<G> keyType) {
        this.table = table;
        this.key = UserCode.shippable(key, "key selector", table.edits());
        this.keyType = Objects.requireNonNull(keyType, "keyType");
    }

    @Override
    public UnnamedTable<G, Long> count() {
        return fold(
                "count",
                row -> true,
                Types.BOOLEAN,
                Types.LONG,
                (core, members) -> (group, member, swap) -> swap.size() == 0 ? null : swap.size());
    }

    @Override
    public <N extends Number> UnnamedTable<G, N> sum(MapFunction<V, N> value) {
        TypeInformation<N> type = typeOf(value, "sum");
        Sum<N> sum = new Sum<>(type.getTypeClass());
        return fold(
                "sum", value, type, type, (core, members) -> new AccumulatorFold<>(core, members, sum, ExactSums.TYPE));
    }

    @Override
    public <C extends Comparable<? super C>> UnnamedTable<G, C> min(MapFunction<V, C> value) {
        return extreme("min", value, false);
    }

    @Override
    public <C extends Comparable<? super C>> UnnamedTable<G, C> max(MapFunction<V, C> value) {
        return extreme("max", value, true);
    }

    @Override
    public <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator) {
        TypeInformation<A> accumulatorType;
        try {
            accumulatorType = parameterOf(aggregator, 1);
        } catch (InvalidTypesException e) {
            throw new InvalidTypesException(
                    "The type of the accumulator cannot be inferred; state it with aggregate(aggregator, type)", e);
        }
        return aggregate(aggregator, accumulatorType);
    }

    @Override
    @SuppressWarnings("unchecked") // Flink's stand-in for a type that is not known is of no type.
    public <A, R> UnnamedTable<G, R> aggregate(Aggregator<V, A, R> aggregator, TypeInformation<A> accumulatorType) {
        UserCode.shippable(aggregator, "aggregator", table.edits());
        TypeInformation<R> resultType;
        try {
            resultType = parameterOf(aggregator, 2);
        } catch (InvalidTypesException e) {
            resultType = (TypeInformation<R>) new MissingTypeInfo("the aggregator", e);
        }
        return fold(
                "aggregate",
                row -> row,
                table.valueType(),
                resultType,
                (core, members) -> new AccumulatorFold<>(core, members, aggregator, accumulatorType));
    }

    /** One of each group's rows. Which one depends on their primary keys alone, so not on the order of arrival. */
    UnnamedTable<G, V> anyRow() {
        return fold("rekey", row -> row, table.valueType(), table.valueType(), (core, members) -> {
            Column collisions = core.meters().count("keyCollisions");
            return (group, member, swap) -> {
                if (swap.old() == null && swap.size() > 1) {
                    collisions.add(core.storage().groups().of(group), 1);
                }
                Members.Member first = members.after(group, null);
                return first == null ? null : members.decode(first.row());
            };
        });
    }

    private <C> UnnamedTable<G, C> extreme(String kind, MapFunction<V, C> value, boolean greatest) {
        TypeInformation<C> type = typeOf(value, kind);
        SortKeys.requireSortable(type.getTypeClass());
        return fold(kind, value, type, type, (core, members) -> new ExtremeFold<>(core, members, type, greatest));
    }

    private <X, R> UnnamedTable<G, R> fold(
            String kind,
            MapFunction<V, X> part,
            TypeInformation<X> partType,
            TypeInformation<R> inferred,
            Fold.Factory<X, R> fold) {
        return new PendingTable<>(kind, inferred, (uid, type) -> {
            DataStream<Edit<X>> routed = RouterLogic.wire(uid + "-routes", table, key, keyType, part, partType);
            DataStream<Edit<R>> edits = new Wiring(uid, new Layout("grouping", 1, kind), keyType)
                    .orderedInput(GroupLogic.LABEL, routed, Edit::route, 0)
                    .build(new EditType<>(type), core -> new GroupLogic<>(core, partType, fold, type));
            return FedTable.settled(uid, edits, keyType, type, false);
        });
    }

    private <X> TypeInformation<X> typeOf(MapFunction<V, X> value, String kind) {
        UserCode.shippable(value, "selector of " + kind + "()", table.edits());
        return TypeExtractor.getMapReturnTypes(value, table.valueType());
    }

    private <T> TypeInformation<T> parameterOf(Aggregator<V, ?, ?> aggregator, int position) {
        return TypeExtractor.createTypeInfo(Aggregator.class, aggregator.getClass(), position, table.valueType(), null);
    }
}
