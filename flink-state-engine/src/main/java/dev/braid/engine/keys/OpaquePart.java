package dev.braid.engine.keys;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** A value that is written as it is: its serializer is trusted, or the user has vouched for it. */
record OpaquePart() implements KeyPart {
    private static final ClassValue<List<Field>> RECORD_PARTS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            return Arrays.stream(type.getDeclaredFields())
                    .filter(field -> !Modifier.isStatic(field.getModifiers()))
                    .filter(field -> !field.getType().isPrimitive() && field.trySetAccessible())
                    .toList();
        }
    };

    @Override
    public boolean hasNull(Object value) {
        return hasNullPart(value);
    }

    @Override
    public Object canonical(Object value) {
        return value;
    }

    /** Goes by the value's class, as the type says nothing of its parts. */
    private static boolean hasNullPart(Object key) {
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
            return parts.stream().anyMatch(OpaquePart::isNull);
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
