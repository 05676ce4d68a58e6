package dev.braid.view.sql.internal.io;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns the plain values of a {@link JsonRecord} into SQL's values of any type, and back. A leaf of an array, a map or
 * a struct goes through {@link ColumnBinder}, so it reads and writes as a column of its type does.
 */
public final class PlainValues {
    private PlainValues() {}

    /**
     * A nested value may also be JSON in a text, as in a delimited cell or a database's JSON column.
     *
     * @param path names the value in an error, such as {@code lines[2]->price}
     * @throws InputException if the value does not fit the type
     */
    public static @Nullable Object read(String path, @Nullable Object plain, ColumnType type, TimeReader times) {
        if (!type.kind().isNested()) {
            Object value = ColumnBinder.read(path, plain, type, times);
            return value instanceof Double || value instanceof Float ? Values.cast(value, type) : value;
        }
        Object tree = plain instanceof String text ? parsed(path, text, type) : plain;
        if (tree == null) {
            return null;
        } else if (type.kind() == ColumnType.Kind.ARRAY && tree instanceof List<?> elements) {
            return array(path, elements, type.element(), times);
        } else if (type.kind() == ColumnType.Kind.STRUCT && tree instanceof JsonRecord fields) {
            return struct(path, fields, type, times);
        } else if (type.kind() == ColumnType.Kind.MAP) {
            return map(path, tree, type, times);
        }
        throw misfit(path, tree, type, null);
    }

    /** An array becomes a list, and a map or a struct a record. A map's keys become text, as JSON needs. */
    public static @Nullable Object plain(@Nullable Object value, ColumnType type) {
        if (value instanceof List<?> elements) {
            List<@Nullable Object> plain = new ArrayList<>(elements.size());
            elements.forEach(element -> plain.add(plain(element, type.element())));
            return plain;
        } else if (value instanceof Map<?, ?> entries) {
            Map<String, @Nullable Object> plain = new LinkedHashMap<>();
            NestedValues.sorted(entries)
                    .forEach((key, entry) ->
                            plain.put(String.valueOf(ColumnBinder.plain(key)), plain(entry, type.element())));
            return JsonRecord.of(plain);
        } else if (value instanceof SqlRow struct) {
            Map<String, @Nullable Object> plain = new LinkedHashMap<>();
            for (int i = 0; i < type.members().size(); i++) {
                ColumnType.Member field = type.members().get(i);
                plain.put(field.name(), plain(struct.get(i), field.type()));
            }
            return JsonRecord.of(plain);
        }
        return ColumnBinder.plain(value);
    }

    private static @Nullable Object parsed(String path, String text, ColumnType type) {
        try {
            return text.isBlank() ? null : Json.parseValue(text);
        } catch (InputException e) {
            throw misfit(path, text, type, e);
        }
    }

    private static Object array(String path, List<?> elements, ColumnType type, TimeReader times) {
        List<@Nullable Object> values = new ArrayList<>(elements.size());
        for (Object element : elements) {
            values.add(read(path + "[" + (values.size() + 1) + "]", element, type, times));
        }
        return NestedValues.array(values);
    }

    private static Object struct(String path, JsonRecord record, ColumnType type, TimeReader times) {
        @Nullable Object[] values = new Object[type.members().size()];
        for (int i = 0; i < values.length; i++) {
            ColumnType.Member field = type.members().get(i);
            String name = Names.find(record.fields().keySet(), field.name());
            values[i] = name == null
                    ? null
                    : read(path + "->" + field.name(), record.fields().get(name), field.type(), times);
        }
        return SqlRow.of(values);
    }

    /** Kafka Connect writes a map whose keys are not text as a list: of pairs in JSON, and of records in Avro. */
    private static Object map(String path, Object tree, ColumnType type, TimeReader times) {
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        if (tree instanceof JsonRecord record) {
            record.fields().forEach((key, value) -> put(map, path, key, value, type, times));
            return map;
        } else if (!(tree instanceof List<?>)) {
            throw misfit(path, tree, type, null);
        }
        for (Object entry : (List<?>) tree) {
            if (entry instanceof List<?> pair && pair.size() == 2) {
                put(map, path, pair.get(0), pair.get(1), type, times);
            } else if (entry instanceof JsonRecord pair && pair.has("key") && pair.has("value")) {
                put(map, path, pair.get("key"), pair.get("value"), type, times);
            } else {
                throw misfit(path, tree, type, null);
            }
        }
        return map;
    }

    private static void put(
            Map<@Nullable Object, @Nullable Object> map,
            String path,
            @Nullable Object plainKey,
            @Nullable Object plainValue,
            ColumnType type,
            TimeReader times) {
        Object key = read(path, plainKey, type.key(), times);
        if (map.containsKey(key)) {
            throw ColumnBinder.misfit(path, String.valueOf(plainKey), "is the key of two entries", null);
        }
        map.put(key, read(path + "[" + plainKey + "]", plainValue, type.element(), times));
    }

    private static InputException misfit(String path, Object plain, ColumnType type, @Nullable Exception cause) {
        String needed = type.kind() == ColumnType.Kind.ARRAY ? "array" : "object";
        return ColumnBinder.misfit(path, plain, "is not a valid " + type + ", which needs a JSON " + needed, cause);
    }
}
