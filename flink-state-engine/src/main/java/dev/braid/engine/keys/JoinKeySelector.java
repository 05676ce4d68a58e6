package dev.braid.engine.keys;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Applies a user's key selector, which may give null. Rows with a null key spread over the subtasks. */
public final class JoinKeySelector<T> implements KeySelector<T, Key>, KeySource {
    private static final long serialVersionUID = 2L;

    private final KeySelector<T, ?> selector;
    private final KeyCodec<?> codec;

    /** Rescaling an unaligned checkpoint asks again where a row belongs, so chance cannot do the spreading. */
    private final RowHash<T> spread;

    public JoinKeySelector(KeySelector<T, ?> selector, KeyCodec<?> codec, TypeSerializer<T> rowSerializer) {
        this.selector = selector;
        this.codec = codec;
        this.spread = new RowHash<>(rowSerializer);
    }

    @Override
    public Key getKey(T row) throws Exception {
        Key key = codec.encodeForMatch(selector.getKey(row));
        return key == null ? Key.ofNull(spread.of(row)) : key;
    }

    @Override
    @SuppressWarnings("unchecked") // The operator stores the rows of this selector's input.
    public @Nullable Key keyOfStored(Object row) throws Exception {
        return codec.encodeForMatch(selector.getKey((T) row));
    }

    @Override
    public KeyCodec<?> codec() {
        return codec;
    }
}
