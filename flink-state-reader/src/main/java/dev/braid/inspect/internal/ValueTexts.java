package dev.braid.inspect.internal;

import dev.braid.engine.keys.Key;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.apache.flink.api.java.tuple.Tuple;
import org.jspecify.annotations.Nullable;

/** Users' keys and rows as text. Equal keys give the same text, so no identity hash may appear in it. */
public final class ValueTexts {
    /** Rows may refer to themselves. */
    private static final int DEEPEST = 6;

    private ValueTexts() {}

    public static String of(Object value) {
        return text(value, 0);
    }

    static String hex(byte[] bytes) {
        return "0x" + HexFormat.of().formatHex(bytes);
    }

    private static String text(@Nullable Object value, int depth) {
        if (value == null) {
            return "null";
        } else if (depth > DEEPEST) {
            return "...";
        } else if (value instanceof byte[] bytes) {
            return hex(bytes);
        } else if (value instanceof Key key) {
            return hex(key.bytes());
        } else if (value instanceof BigDecimal number) {
            BigDecimal shortest = number.stripTrailingZeros();
            return Math.abs(shortest.scale()) > 100 ? shortest.toString() : shortest.toPlainString();
        } else if (value instanceof Tuple tuple) {
            StringJoiner parts = new StringJoiner(",", "(", ")");
            for (int i = 0; i < tuple.getArity(); i++) {
                parts.add(text(tuple.getField(i), depth + 1));
            }
            return parts.toString();
        } else if (value.getClass().isArray()) {
            StringJoiner elements = new StringJoiner(", ", "[", "]");
            for (int i = 0; i < Array.getLength(value); i++) {
                elements.add(text(Array.get(value, i), depth + 1));
            }
            return elements.toString();
        }
        try {
            boolean hasText = value.getClass().getMethod("toString").getDeclaringClass() != Object.class;
            return hasText ? String.valueOf(value) : fields(value, depth);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read the fields of " + value.getClass(), e);
        }
    }

    private static String fields(Object value, int depth) throws IllegalAccessException {
        StringJoiner text = new StringJoiner(", ", value.getClass().getSimpleName() + "[", "]");
        for (Class<?> type = value.getClass(); type != null; type = type.getSuperclass()) {
            Field[] fields = type.getDeclaredFields();
            Arrays.sort(fields, Comparator.comparing(Field::getName));
            for (Field field : fields) {
                boolean stored = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
                if (stored && field.trySetAccessible()) {
                    text.add(field.getName() + "=" + text(field.get(value), depth + 1));
                }
            }
        }
        return text.toString();
    }
}
