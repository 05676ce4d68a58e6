package dev.braid.join.internal.keyed;

import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.jspecify.annotations.Nullable;

final class HostedReducingState<T> extends SingleValue<T> implements ReducingState<T> {
    private final ReduceFunction<T> function;

    HostedReducingState(Parts parts, ReducingStateDescriptor<T> descriptor) throws Exception {
        super(parts, descriptor.getSerializer());
        this.function = descriptor.getReduceFunction();
    }

    @Override
    public @Nullable T get() throws Exception {
        return read();
    }

    @Override
    public void add(T value) throws Exception {
        T old = read();
        write(old == null ? value : function.reduce(old, value));
    }
}
