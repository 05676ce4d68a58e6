package dev.braid.view.internal;

import dev.braid.ttl.internal.keys.Key;
import dev.braid.view.Weighted;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Applies a user's key selector where a null key is a key like any other. For one thread. */
public final class GroupKeys<T, K> implements KeySelector<Weighted<T>, Key> {
    private static final long serialVersionUID = 1L;

    private final KeySelector<T, K> selector;
    private final TypeSerializer<K> serializer;
    private transient @Nullable DataOutputSerializer buffer;

    public GroupKeys(KeySelector<T, K> selector, TypeSerializer<K> serializer) {
        this.selector = selector;
        this.serializer = serializer;
    }

    @Override
    public Key getKey(Weighted<T> change) throws Exception {
        return encode(selector.getKey(change.row()));
    }

    Key encode(@Nullable K key) throws IOException {
        if (buffer == null) {
            buffer = new DataOutputSerializer(32);
        }
        buffer.clear();
        buffer.writeBoolean(key != null);
        if (key != null) {
            serializer.serialize(key, buffer);
        }
        return Key.of(buffer.getCopyOfBuffer());
    }

    @Nullable
    K decode(byte[] keyPart) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(Ids.keyBytes(keyPart));
        return in.readBoolean() ? serializer.deserialize(in) : null;
    }
}
