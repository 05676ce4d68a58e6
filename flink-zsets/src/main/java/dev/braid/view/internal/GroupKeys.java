package dev.braid.view.internal;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeySource;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Applies a user's key selector where a null key is a key like any other. For one thread. */
public final class GroupKeys<T, K> implements KeySelector<Weighted<T>, Key>, KeySource {
    private static final long serialVersionUID = 2L;

    // The first byte of a key.
    private static final byte NULL = 0;
    private static final byte PRESENT = 1;

    private final KeySelector<T, K> selector;
    private final KeyCodec<K> codec;

    public GroupKeys(ZStream<T> rows, KeySelector<T, K> selector, TypeInformation<K> type) {
        this.selector = selector;
        this.codec = KeyCodec.of(type, rows.stream().getExecutionEnvironment());
    }

    @Override
    public Key getKey(Weighted<T> change) throws Exception {
        return encode(selector.getKey(change.row()));
    }

    Key encode(@Nullable K key) throws IOException {
        return key == null ? Key.of(new byte[] {NULL}) : codec.encodeAfter(PRESENT, key);
    }

    @Nullable
    K decode(byte[] keyPart) throws IOException {
        byte[] encoded = encodedPart(Ids.keyBytes(keyPart));
        return encoded == null ? null : codec.decode(encoded);
    }

    @Override
    @SuppressWarnings("unchecked") // The operator stores the rows of this selector's input.
    public Key keyOfStored(Object change) throws Exception {
        return getKey((Weighted<T>) change);
    }

    @Override
    public KeyCodec<?> codec() {
        return codec;
    }

    @Override
    public byte @Nullable [] encodedPart(byte[] stored) {
        return stored[0] == NULL ? null : Ids.from(stored, 1);
    }
}
