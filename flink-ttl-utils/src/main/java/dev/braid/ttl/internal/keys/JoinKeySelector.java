package dev.braid.ttl.internal.keys;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.MathUtils;

/** Applies a user's key selector, which may give null. Rows with a null key spread over the subtasks. */
public final class JoinKeySelector<T, K> implements KeySelector<T, Key> {
    private static final long serialVersionUID = 1L;

    private final KeySelector<T, K> selector;
    private final KeyCodec<K> codec;
    private final TypeSerializer<T> rowSerializer;

    public JoinKeySelector(
            KeySelector<T, K> selector, TypeSerializer<K> keySerializer, TypeSerializer<T> rowSerializer) {
        this.selector = selector;
        this.codec = new KeyCodec<>(keySerializer);
        this.rowSerializer = rowSerializer;
    }

    @Override
    public Key getKey(T row) throws Exception {
        K key = selector.getKey(row);
        return key == null || KeyCodec.hasNullPart(key) ? Key.ofNull(spread(row)) : codec.encode(key);
    }

    /**
     * Rescaling an unaligned checkpoint asks again where a row belongs, so this must follow from the row alone. It
     * ignores the order of the bytes, which a hash map inside the row may change in transit.
     */
    private int spread(T row) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        rowSerializer.serialize(row, out);
        byte[] bytes = out.getSharedBuffer();
        int sum = 0;
        for (int i = 0; i < out.length(); i++) {
            sum += MathUtils.bitMix(bytes[i]);
        }
        return sum;
    }
}
