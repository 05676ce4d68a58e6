package dev.braid.join.internal.keyed;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.join.internal.keyed.HostedState.Parts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.flink.api.common.functions.SerializerFactory;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.util.function.FunctionWithException;

/** Gives a hosted function its keyed state. A state may be asked for at any time, and any number of times. */
public final class HostedStateStore implements KeyedStateStore {
    /** A state's kind is stored as its place in this list, from 1. */
    private static final List<StateDescriptor.Type> KINDS = List.of(
            StateDescriptor.Type.VALUE,
            StateDescriptor.Type.LIST,
            StateDescriptor.Type.MAP,
            StateDescriptor.Type.REDUCING,
            StateDescriptor.Type.AGGREGATING);

    private final OperatorContext<?> context;
    private final Supplier<Key> currentKey;
    private final Map<String, Declared> byName = new HashMap<>();
    private final List<HostedState> expiring = new ArrayList<>();

    private record Declared(StateDescriptor.Type kind, HostedState state) {}

    /** The supplier throws where there is no current key. */
    public HostedStateStore(OperatorContext<?> context, Supplier<Key> currentKey) {
        this.context = context;
        this.currentKey = currentKey;
    }

    /** Deletes entries whose TTL is over, and returns whether none is left; otherwise the budget is spent. */
    public boolean cleanUp(WorkBudget budget) throws Exception {
        for (HostedState state : expiring) {
            if (!state.cleanUp(budget)) {
                return false;
            }
        }
        return true;
    }

    /** Visits each key that has something in a declared state, perhaps more than once. It is for a restore. */
    public void forEachKey(String name, PagedState.KeyVisitor visitor) throws Exception {
        Objects.requireNonNull(byName.get(name)).state().forEachKey(visitor);
    }

    /** Only the function's descriptor has a state's TTL and its present type, so it must have been declared. */
    public StockEntry.Reader inherit(StockState stock, StockState.Declaration stored) {
        Declared declared = byName.get(stored.name());
        if (declared == null) {
            throw stock.refusal("it holds the state \"" + stored.name() + "\", which the function does not ask for in"
                    + " open. Ask for it there, even if it is also asked for later. If the old operator was"
                    + " intervalJoin, use IntervalJoin");
        }
        if (!declared.kind().name().equals(stored.kind())) {
            throw stock.refusal("\"" + stored.name() + "\" is " + stored.kind() + " state, and is asked for as "
                    + declared.kind() + ". Put the old descriptor back");
        }
        return declared.state().inherit(stock, stored);
    }

    @Override
    public <T> ValueState<T> getState(ValueStateDescriptor<T> descriptor) {
        return state(descriptor, parts -> new HostedValueState<>(parts, descriptor));
    }

    @Override
    public <T> ListState<T> getListState(ListStateDescriptor<T> descriptor) {
        return state(descriptor, parts -> new HostedListState<>(parts, descriptor));
    }

    @Override
    public <M, V> MapState<M, V> getMapState(MapStateDescriptor<M, V> descriptor) {
        return state(descriptor, parts -> new HostedMapState<>(parts, descriptor));
    }

    @Override
    public <T> ReducingState<T> getReducingState(ReducingStateDescriptor<T> descriptor) {
        return state(descriptor, parts -> new HostedReducingState<>(parts, descriptor));
    }

    @Override
    public <I, A, O> AggregatingState<I, O> getAggregatingState(AggregatingStateDescriptor<I, A, O> descriptor) {
        return state(descriptor, parts -> new HostedAggregatingState<>(parts, descriptor));
    }

    @Override
    public <T> org.apache.flink.api.common.state.v2.ValueState<T> getValueState(
            org.apache.flink.api.common.state.v2.ValueStateDescriptor<T> descriptor) {
        throw asynchronous(descriptor.getStateId());
    }

    @Override
    public <T> org.apache.flink.api.common.state.v2.ListState<T> getListState(
            org.apache.flink.api.common.state.v2.ListStateDescriptor<T> descriptor) {
        throw asynchronous(descriptor.getStateId());
    }

    @Override
    public <M, V> org.apache.flink.api.common.state.v2.MapState<M, V> getMapState(
            org.apache.flink.api.common.state.v2.MapStateDescriptor<M, V> descriptor) {
        throw asynchronous(descriptor.getStateId());
    }

    @Override
    public <T> org.apache.flink.api.common.state.v2.ReducingState<T> getReducingState(
            org.apache.flink.api.common.state.v2.ReducingStateDescriptor<T> descriptor) {
        throw asynchronous(descriptor.getStateId());
    }

    @Override
    public <I, A, O> org.apache.flink.api.common.state.v2.AggregatingState<I, O> getAggregatingState(
            org.apache.flink.api.common.state.v2.AggregatingStateDescriptor<I, A, O> descriptor) {
        throw asynchronous(descriptor.getStateId());
    }

    @Override
    public String getBackendTypeIdentifier() {
        return "braid";
    }

    @SuppressWarnings("unchecked") // As in Flink, a name has one kind, and the caller answers for its type.
    private <S extends State> S state(
            StateDescriptor<S, ?> descriptor, FunctionWithException<Parts, HostedState, Exception> factory) {
        Declared declared = byName.get(descriptor.getName());
        if (declared == null) {
            declared = declare(descriptor, factory);
            byName.put(descriptor.getName(), declared);
        }
        requireKind(descriptor, declared.kind());
        return (S) declared.state();
    }

    private Declared declare(
            StateDescriptor<?, ?> descriptor, FunctionWithException<Parts, HostedState, Exception> factory) {
        if (isQueryable(descriptor)) {
            throw refusal(descriptor.getName(), "is queryable, which CoProcessJoin cannot host. Remove setQueryable");
        }
        String name = "state[" + descriptor.getName() + "]";
        KeyGroupCounter kind = context.storage().counters().counter(name + ".kind", 0);
        if (kind.max() != 0) {
            requireKind(descriptor, KINDS.get((int) kind.max() - 1));
        }
        kind.fill(KINDS.indexOf(descriptor.getType()) + 1L);
        descriptor.initializeSerializerUnlessSet(new Serializers());
        StateTtl ttl = new StateTtl(context, name, descriptor.getTtlConfig());
        try {
            HostedState state = factory.apply(new Parts(context, name, ttl, currentKey));
            if (ttl.isOn()) {
                expiring.add(state);
            }
            return new Declared(descriptor.getType(), state);
        } catch (Exception e) {
            throw HostedState.unchecked(e);
        }
    }

    @SuppressWarnings("deprecation") // Flink still has it.
    private static boolean isQueryable(StateDescriptor<?, ?> descriptor) {
        return descriptor.isQueryable();
    }

    private void requireKind(StateDescriptor<?, ?> descriptor, StateDescriptor.Type held) {
        if (descriptor.getType() != held) {
            throw refusal(
                    descriptor.getName(),
                    "is " + held + " state, and is asked for as " + descriptor.getType() + ". Give each its own name");
        }
    }

    private JobStoppedException asynchronous(String name) {
        return refusal(
                name,
                "is asynchronous state (the package state.v2), which CoProcessJoin cannot host. Use the descriptor of"
                        + " the same name in org.apache.flink.api.common.state");
    }

    private JobStoppedException refusal(String name, String fault) {
        return new JobStoppedException("In \"" + context.uid() + "\", the state \"" + name + "\" " + fault);
    }

    /** Braid's faster serializers, also within the list or the map that a descriptor wraps around its types. */
    private final class Serializers implements SerializerFactory {
        @Override
        @SuppressWarnings("unchecked") // Each branch builds a serializer of the type that it was given.
        public <T> TypeSerializer<T> createSerializer(TypeInformation<T> type) {
            if (type.getClass() == ListTypeInfo.class) {
                return (TypeSerializer<T>)
                        new ListSerializer<>(context.serializer(((ListTypeInfo<?>) type).getElementTypeInfo()));
            } else if (type.getClass() == MapTypeInfo.class) {
                var map = (MapTypeInfo<?, ?>) type;
                return (TypeSerializer<T>) new MapSerializer<>(
                        context.serializer(map.getKeyTypeInfo()), context.serializer(map.getValueTypeInfo()));
            }
            return context.serializer(type);
        }
    }
}
