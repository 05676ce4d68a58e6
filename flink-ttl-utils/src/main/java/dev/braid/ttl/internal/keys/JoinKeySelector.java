package dev.braid.ttl.internal.keys;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;

/** Applies a user's key selector, which may give null. Rows with a null key spread over the subtasks. */
public final class JoinKeySelector<T, K> implements KeySelector<T, Key> {
    private static final long serialVersionUID = 1L;

    private final KeySelector<T, K> selector;
    private final KeyCodec<K> codec;

    /** Rescaling an unaligned checkpoint asks again where a row belongs, so chance cannot do the spreading. */
    private final RowHash<T> spread;

    public JoinKeySelector(
            KeySelector<T, K> selector, TypeSerializer<K> keySerializer, TypeSerializer<T> rowSerializer) {
        this.selector = selector;
        this.codec = new KeyCodec<>(keySerializer);
        this.spread = new RowHash<>(rowSerializer);
    }

    @Override
    public Key getKey(T row) throws Exception {
        K key = selector.getKey(row);
        return key == null || KeyCodec.hasNullPart(key) ? Key.ofNull(spread.of(row)) : codec.encode(key);
    }
}
