package dev.braid.engine.state;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** A Flink value state addressed by key and number; the number is the namespace. Every call sets the current key. */
final class NumberedState<V> {
    private static final String CANNOT_EVOLVE = "its rows were stored as a type that the job's type cannot evolve from."
            + " A class cannot be renamed, a field cannot change its type, a record cannot lose a component, and"
            + " Flink 2 cannot read what Kryo wrote on Flink 1.20. Go back to the job as it was, or give the operator"
            + " a new uid to start it empty";

    private final KeyedStateBackend<Key> backend;
    private final String name;
    private final Runnable afterUse;
    private final InternalValueState<Key, Long, V> state;

    @SuppressWarnings("unchecked") // Every backend's value state is an InternalValueState.
    NumberedState(
            KeyedStateBackend<Key> backend, String uid, String name, TypeSerializer<V> serializer, Runnable afterUse)
            throws Exception {
        this.afterUse = afterUse;
        this.backend = backend;
        this.name = name;
        try {
            this.state = (InternalValueState<Key, Long, V>) backend.getOrCreateKeyedState(
                    LongSerializer.INSTANCE, new ValueStateDescriptor<>(name, serializer));
        } catch (Exception e) {
            if (ExceptionUtils.findThrowable(e, StateMigrationException.class).isEmpty()) {
                throw e;
            }
            // Not as its cause: people read the last cause, and that one names only two serializers.
            var refusal = new JobStoppedException("Cannot restore " + name + " of \"" + uid + "\": " + CANNOT_EVOLVE);
            refusal.addSuppressed(e);
            throw refusal;
        }
    }

    @Nullable
    Memtable memtable() {
        return Memtable.of(state);
    }

    String name() {
        return name;
    }

    @Nullable
    V get(Key key, long number) throws IOException {
        select(key, number);
        V value = state.value();
        afterUse.run();
        return value;
    }

    void put(Key key, long number, V value) throws IOException {
        select(key, number);
        state.update(value);
        afterUse.run();
    }

    void delete(Key key, long number) {
        select(key, number);
        state.clear();
        afterUse.run();
    }

    /** The caller may write meanwhile. RocksDB iterates over a snapshot; the heap backend's keys need a copy. */
    Stream<Key> keysWith(long number) {
        Stream<Key> keys = backend.getKeys(name, number);
        boolean readsSnapshot = !(backend instanceof HeapKeyedStateBackend<?>);
        return readsSnapshot ? keys : keys.toList().stream();
    }

    private void select(Key key, long number) {
        backend.setCurrentKey(key);
        state.setCurrentNamespace(number);
    }
}
