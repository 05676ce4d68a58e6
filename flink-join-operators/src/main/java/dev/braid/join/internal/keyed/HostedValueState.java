package dev.braid.join.internal.keyed;

import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.jspecify.annotations.Nullable;

final class HostedValueState<T> extends SingleValue<T> implements ValueState<T> {
    private final ValueStateDescriptor<T> descriptor;

    HostedValueState(Parts parts, ValueStateDescriptor<T> descriptor) throws Exception {
        super(parts, descriptor.getSerializer());
        this.descriptor = descriptor;
    }

    @Override
    public @Nullable T value() {
        try {
            T value = read();
            return value == null ? descriptor.getDefaultValue() : value;
        } catch (Exception e) {
            throw unchecked(e);
        }
    }

    @Override
    public void update(@Nullable T value) {
        try {
            write(value);
        } catch (Exception e) {
            throw unchecked(e);
        }
    }
}
