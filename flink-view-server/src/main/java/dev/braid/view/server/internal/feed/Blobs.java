package dev.braid.view.server.internal.feed;

import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.jspecify.annotations.Nullable;

/** One keyed state as a map from text to bytes, for an operator whose one subtask owns every key. */
final class Blobs {
    interface Visitor {
        void visit(String key, byte[] value) throws Exception;
    }

    private final KeyedStateBackend<String> backend;
    private final ValueStateDescriptor<byte[]> descriptor;
    private final ValueState<byte[]> state;

    Blobs(KeyedStateBackend<String> backend, String name) throws Exception {
        this.backend = backend;
        descriptor = new ValueStateDescriptor<>(name, BytePrimitiveArraySerializer.INSTANCE);
        state = backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    byte @Nullable [] get(String key) throws IOException {
        backend.setCurrentKey(key);
        return state.value();
    }

    void put(String key, byte[] value) throws IOException {
        backend.setCurrentKey(key);
        state.update(value);
    }

    void remove(String key) {
        backend.setCurrentKey(key);
        state.clear();
    }

    void forEach(Visitor visitor) throws Exception {
        backend.applyToAllKeys(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                descriptor,
                (key, value) -> visitor.visit(key, value.value()));
    }
}
