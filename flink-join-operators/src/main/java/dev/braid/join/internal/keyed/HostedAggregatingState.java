package dev.braid.join.internal.keyed;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.jspecify.annotations.Nullable;

final class HostedAggregatingState<I, A, O> extends SingleValue<A> implements AggregatingState<I, O> {
    private final AggregateFunction<I, A, O> function;

    HostedAggregatingState(Parts parts, AggregatingStateDescriptor<I, A, O> descriptor) throws Exception {
        super(parts, descriptor.getSerializer());
        this.function = descriptor.getAggregateFunction();
    }

    @Override
    public @Nullable O get() throws Exception {
        A accumulator = read();
        return accumulator == null ? null : function.getResult(accumulator);
    }

    @Override
    public void add(I value) throws Exception {
        A old = read();
        write(function.add(value, old == null ? function.createAccumulator() : old));
    }
}
