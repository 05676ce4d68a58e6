package dev.braid.view.internal;

import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.pages.Cursor;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Sends equal rows to one place, by a hash of their bytes. It ignores the order of the bytes, which a hash map inside
 * the row may change in transit. It decides where stored rows live, so it can never change.
 */
final class RowKeys<T> implements KeySelector<Weighted<T>, Key> {
    private static final long serialVersionUID = 1L;
    private static final int[] MIXED = new int[256];

    static {
        Arrays.setAll(MIXED, value -> (int) mix(mix(value + 1)));
    }

    private final TypeSerializer<T> serializer;
    private transient @Nullable DataOutputSerializer buffer;

    RowKeys(TypeSerializer<T> serializer) {
        this.serializer = serializer;
    }

    @Override
    public Key getKey(Weighted<T> change) throws IOException {
        if (buffer == null) {
            buffer = new DataOutputSerializer(256);
        }
        buffer.clear();
        serializer.serialize(change.row(), buffer);
        byte[] bytes = buffer.getSharedBuffer();
        int sum = 0;
        for (int i = 0; i < buffer.length(); i++) {
            sum += MIXED[bytes[i] & 0xFF];
        }
        return Key.of(Ids.plus(Cursor.NO_ID, sum, Integer.BYTES));
    }

    private static long mix(long value) {
        long product = value * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 29);
    }
}
