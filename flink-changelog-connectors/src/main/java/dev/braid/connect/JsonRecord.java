package dev.braid.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.internal.JsonKeys;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.Names;
import dev.braid.engine.keys.KeyedAs;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row whose fields are known only at run time: a JSON object, or a line of a delimited file.
 *
 * <pre>{@code
 * JsonRecord order = JsonRecord.parse("{\"id\": 7, \"customer\": {\"name\": \"Ann\"}}");
 * String name = order.text("customer.name");
 * }</pre>
 *
 * <p>A value is null, a {@link String}, a {@link Boolean}, a {@link JsonNumber}, a {@code JsonRecord} or a {@link List}
 * of values. Fields keep their order, and two records are equal if their JSON is. A record travels and is stored as its
 * JSON, and is parsed only if a field is asked for.
 */
@TypeInfo(JsonRecordType.Factory.class)
@KeyedAs(JsonKeys.class)
public final class JsonRecord {
    /**
     * The Flink type of {@code JsonRecord}s. Flink infers it wherever this class appears, and its serializer allows
     * null.
     */
    public static final TypeInformation<JsonRecord> TYPE = new JsonRecordType();

    // At least one is set; the other is derived on first use.
    private volatile @Nullable Map<String, @Nullable Object> fields;
    private volatile byte @Nullable [] utf8;

    private JsonRecord(Map<String, @Nullable Object> fields) {
        this.fields = fields;
    }

    JsonRecord(byte[] utf8) {
        this.utf8 = utf8;
    }

    /**
     * Creates a record from a copy of a map. Java's numbers become {@link JsonNumber}s.
     *
     * @param fields the values by their names. Each is null, a String, Boolean, Number, JsonNumber or JsonRecord, or a
     *     List of such values
     * @return a record with these fields, in the map's order
     * @throws IllegalArgumentException if a value has another class, or is NaN or infinite
     */
    public static JsonRecord of(Map<String, ? extends @Nullable Object> fields) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>(2 * fields.size());
        fields.forEach((name, value) -> copy.put(name, immutable(value)));
        return new JsonRecord(Collections.unmodifiableMap(copy));
    }

    /**
     * Reads one JSON object from text.
     *
     * @param json the object, with nothing after it but white space
     * @return a record with the object's fields, in their order
     * @throws InputException if the text is anything else, names a field twice, has over a million values, or is nested
     *     more than 200 deep
     */
    public static JsonRecord parse(String json) {
        return Json.parseObject(json);
    }

    /** {@return the values by their exact names, in their order} The map cannot be changed. */
    public Map<String, @Nullable Object> fields() {
        Map<String, @Nullable Object> known = fields;
        if (known == null) {
            known = Json.parseOwn(toString()).fields();
            fields = known;
        }
        return known;
    }

    /**
     * Finds the value of a field. The exact name is tried first, then the one name that differs only in letter case,
     * then a path into nested records.
     *
     * @param path a field's name, or names joined by dots, such as {@code customer.id}
     * @return a String, Boolean, JsonNumber, JsonRecord or List, or null if the field is null or absent
     */
    public @Nullable Object get(String path) {
        Map.Entry<JsonRecord, String> field = find(path);
        return field == null ? null : field.getKey().fields().get(field.getValue());
    }

    /**
     * Tells a field that is null from one that is absent.
     *
     * @param path a field's name in any letter case, or names joined by dots, such as {@code customer.id}
     * @return whether the record has the field, be its value null or not
     */
    public boolean has(String path) {
        return find(path) != null;
    }

    /**
     * Finds the value of a field, as text.
     *
     * @param path a field's name in any letter case, or names joined by dots, such as {@code customer.id}
     * @return a string as it is, any other value as its JSON, or null if the field is null or absent
     */
    public @Nullable String text(String path) {
        Object value = get(path);
        if (value == null) {
            return null;
        }
        return value instanceof List<?> ? new String(Json.write(value), UTF_8) : value.toString();
    }

    private Map.@Nullable Entry<JsonRecord, String> find(String path) {
        String name = Names.find(fields().keySet(), path);
        if (name != null) {
            return Map.entry(this, name);
        }
        for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
            String outer = Names.find(fields().keySet(), path.substring(0, dot));
            if (outer != null && fields().get(outer) instanceof JsonRecord nested) {
                Map.Entry<JsonRecord, String> field = nested.find(path.substring(dot + 1));
                if (field != null) {
                    return field;
                }
            }
        }
        return null;
    }

    byte[] utf8() {
        byte[] known = utf8;
        if (known == null) {
            known = Json.write(this);
            utf8 = known;
        }
        return known;
    }

    private static @Nullable Object immutable(@Nullable Object value) {
        if (value == null
                || value instanceof String
                || value instanceof JsonNumber
                || value instanceof Boolean
                || value instanceof JsonRecord) {
            return value;
        }
        if (value instanceof Number) {
            return new JsonNumber(value.toString());
        }
        if (value instanceof List<?> list) {
            List<@Nullable Object> copy = new ArrayList<>(list.size());
            list.forEach(element -> copy.add(immutable(element)));
            return Collections.unmodifiableList(copy);
        }
        throw new IllegalArgumentException("a JsonRecord cannot hold a "
                + value.getClass().getName() + "; use a String, Boolean, Number, List or JsonRecord");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonRecord that && Arrays.equals(utf8(), that.utf8());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(utf8());
    }

    /** {@return the record as JSON on one line} */
    @Override
    public String toString() {
        return new String(utf8(), UTF_8);
    }
}
