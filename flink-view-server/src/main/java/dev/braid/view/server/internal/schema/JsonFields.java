package dev.braid.view.server.internal.schema;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes and reads the small JSON objects in which the server and its feeds describe themselves. */
public final class JsonFields {
    private JsonFields() {}

    @SafeVarargs
    public static JsonRecord record(Map.Entry<String, ?>... fields) {
        Map<String, Object> ordered = new LinkedHashMap<>();
        for (Map.Entry<String, ?> field : fields) {
            ordered.put(field.getKey(), field.getValue());
        }
        return JsonRecord.of(ordered);
    }

    public static String text(JsonRecord json, String name) {
        return get(json, name, String.class);
    }

    public static long number(JsonRecord json, String name) {
        return Long.parseLong(get(json, name, JsonNumber.class).text());
    }

    /** Refuses what a later version of Braid wrote. */
    public static void requireFormat(long stored, String what, int newestKnown) {
        if (stored > newestKnown) {
            throw new InputException(what + " has format " + stored + ", and this version of Braid reads up to "
                    + newestKnown + "; upgrade Braid");
        }
    }

    public static JsonRecord nested(JsonRecord json, String name) {
        return get(json, name, JsonRecord.class);
    }

    public static List<String> texts(JsonRecord json, String name) {
        List<?> elements = get(json, name, List.class);
        return elements.stream().map(String::valueOf).toList();
    }

    public static long[] numbers(JsonRecord json, String name) {
        return texts(json, name).stream().mapToLong(Long::parseLong).toArray();
    }

    private static <V> V get(JsonRecord json, String name, Class<V> type) {
        Object value = json.fields().get(name);
        if (!type.isInstance(value)) {
            throw new IllegalStateException(Names.quoted(json.toString()) + " has no usable field " + name);
        }
        return type.cast(value);
    }
}
