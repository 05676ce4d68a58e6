package dev.braid.table.internal;

import dev.braid.engine.operator.UserCode;
import dev.braid.engine.state.StateSignature;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Aggregator;
import dev.braid.table.GroupedTable;
import dev.braid.table.UnnamedTable;
import dev.braid.table.spi.ChangeFeed;
import dev.braid.table.spi.ChangeFeedTable;
import dev.braid.table.spi.ExactSums;
import dev.braid.table.spi.PendingTable;
import dev.braid.table.spi.RouterLogic;
import dev.braid.table.spi.SortKeys;
import dev.braid.table.spi.TableOperatorBuilder;
import java.util.Objects;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.MissingTypeInfo;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.jspecify.annotations.Nullable;

/** Wires aggregates: a router that sends on only the part of a row that is aggregated, and then the groups. */
public final class Grouping<G, V> implements GroupedTable<G, V> {
    private final ChangeFeedTable<?, V> table;
    private final KeySelector<V, G> key;
    private final TypeInformation<G> keyType;

    public Grouping(ChangeFeedTable<?, V> table, KeySelector<V, G> key, TypeInformation<G> keyType) {
        this.table = table;
        this.key = UserCode.shippable(key, "key selector", table.feed().stream());
        this.keyType = Objects.requireNonNull(keyType, "keyType");
    }

    @Override
    public UnnamedTable<G, Long> count() {
        return fold(
                "count",
                row -> true,
                Types.BOOLEAN,
                Types.LONG,
                (lane, members) -> (group, member, swap) -> swap.size() == 0 ? null : swap.size());
    }

    @Override
    public <N extends Number> UnnamedTable<G, N> sum(MapFunction<V, N> value) {
        TypeInformation<N> type = typeOf(value, "sum");
        Sum<N> sum = new Sum<>(type.getTypeClass());
        return fold(
                "sum", value, type, type, (lane, members) -> new AccumulatorFold<>(lane, members, sum, ExactSums.TYPE));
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
        UserCode.shippable(aggregator, "aggregator", table.feed().stream());
        TypeInformation<R> resultType;
        try {
            resultType = parameterOf(aggregator, 2);
        } catch (InvalidTypesException e) {
            resultType = (TypeInformation<R>) new MissingTypeInfo("the aggregator", e);
        }
        return fold(
                "aggregate",
                null,
                table.valueType(),
                resultType,
                (lane, members) -> new AccumulatorFold<>(lane, members, aggregator, accumulatorType));
    }

    private <C> UnnamedTable<G, C> extreme(String kind, MapFunction<V, C> value, boolean greatest) {
        TypeInformation<C> type = typeOf(value, kind);
        SortKeys.requireSortable(type.getTypeClass());
        return fold(kind, value, type, type, (lane, members) -> new ExtremeFold<>(lane, members, type, greatest));
    }

    /** Without a part, whole rows are sent on. */
    private <X, R> UnnamedTable<G, R> fold(
            String kind,
            @Nullable MapFunction<V, X> part,
            TypeInformation<X> partType,
            TypeInformation<R> inferred,
            Fold.Factory<X, R> fold) {
        return new PendingTable<>(kind, inferred, (uid, type) -> {
            ChangeFeed<X> routed = RouterLogic.wire(uid + "-routes", table, key, keyType, part, partType);
            ChangeFeed<R> feed = new TableOperatorBuilder(uid, new StateSignature("grouping", 2, kind), keyType)
                    .input(GroupLogic.LABEL, routed)
                    .build(type, lane -> new GroupLogic<>(lane, partType, fold, type));
            return ChangeFeedTable.settled(uid, feed, keyType, type, false);
        });
    }

    private <X> TypeInformation<X> typeOf(MapFunction<V, X> value, String kind) {
        UserCode.shippable(value, "selector of " + kind + "()", table.feed().stream());
        return InferredTypes.portable(TypeExtractor.getMapReturnTypes(value, table.valueType()));
    }

    private <T> TypeInformation<T> parameterOf(Aggregator<V, ?, ?> aggregator, int position) {
        return InferredTypes.portable(TypeExtractor.createTypeInfo(
                Aggregator.class, aggregator.getClass(), position, table.valueType(), null));
    }
}
