package dev.braid.ttl.internal.keys;

import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns users' keys into {@link Key}s and back. For one thread. */
public final class KeyCodec<K> implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final ClassValue<List<Field>> RECORD_PARTS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Arrays.stream(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .filter(field -> !field.getType().isPrimitive() && field.trySetAccessible())
                    .toList();
        }
    };

    private final TypeSerializer<K> serializer;
    private transient @Nullable DataOutputSerializer buffer;

    public KeyCodec(TypeSerializer<K> serializer) {
        this.serializer = serializer;
    }

    public Key encode(K key) throws IOException {
        if (buffer == null) {
            buffer = new DataOutputSerializer(32);
        }
        buffer.clear();
        serializer.serialize(key, buffer);
        return Key.of(buffer.getCopyOfBuffer());
    }

    public K decode(Key key) throws IOException {
        return serializer.deserialize(new DataInputDeserializer(key.bytes()));
    }

    /** As in SQL, a composite key with a null part equals nothing. */
    public static boolean hasNullPart(Object key) {
        if (key instanceof Tuple tuple) {
            for (int i = 0; i < tuple.getArity(); i++) {
                if (isNull(tuple.getField(i))) {
                    return true;
                }
            }
        } else if (key instanceof Record) {
            for (Field part : RECORD_PARTS.get(key.getClass())) {
                if (isNull(valueOf(part, key))) {
                    return true;
                }
            }
        } else if (key instanceof Row row) {
            return rowHasNullPart(row);
        } else if (key instanceof List<?> parts) {
            return parts.stream().anyMatch(KeyCodec::isNull);
        }
        return false;
    }

    private static boolean rowHasNullPart(Row row) {
        var names = row.getFieldNames(false);
        if (names != null) {
            return names.stream().anyMatch(name -> isNull(row.getField(name)));
        }
        for (int i = 0; i < row.getArity(); i++) {
            if (isNull(row.getField(i))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isNull(@Nullable Object part) {
        return part == null || hasNullPart(part);
    }

    private static @Nullable Object valueOf(Field part, Object key) {
        try {
            return part.get(key);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot read " + part, e);
        }
    }
}
