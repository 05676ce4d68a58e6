package dev.braid.engine.keys;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A hash that follows from a row alone, for choosing its subtask. It ignores the order of the bytes, which a hash map
 * inside the row may change in transit. It decides where stored rows live, so it can never change. For one thread.
 */
public final class RowHash<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int[] MIXED = new int[256];

    static {
        Arrays.setAll(MIXED, value -> (int) mix(mix(value + 1)));
    }

    private final TypeSerializer<T> serializer;
    private transient @Nullable DataOutputSerializer buffer;

    public RowHash(TypeSerializer<T> serializer) {
        this.serializer = serializer;
    }

    public int of(T row) throws IOException {
        if (buffer == null) {
            buffer = new DataOutputSerializer(256);
        }
        buffer.clear();
        serializer.serialize(row, buffer);
        byte[] bytes = buffer.getSharedBuffer();
        int sum = 0;
        for (int i = 0; i < buffer.length(); i++) {
            sum += MIXED[bytes[i] & 0xFF];
        }
        return sum;
    }

    private static long mix(long value) {
        long product = value * 0x9E3779B97F4A7C15L;
        return product ^ (product >>> 29);
    }
}
