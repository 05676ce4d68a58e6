package dev.braid.view.server.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * What is served: its columns, and which of them tell its rows apart.
 *
 * @param key positions in {@code columns}; empty for a stream, and for a view that may hold duplicates
 */
public record Shape(Kind kind, List<ServedColumn> columns, List<Integer> key) implements Serializable {
    private static final String NESTED_TYPES = "nestedTypes";

    /** A view brings its own steps. For a table or a stream, each checkpoint ends one. */
    public enum Kind {
        VIEW,
        TABLE,
        STREAM
    }

    public static Shape fromJson(JsonRecord json) {
        List<String> names = JsonFields.texts(json, "columnNames");
        List<String> types = JsonFields.texts(json, "columnTypes");
        Map<String, @Nullable Object> nested =
                json.has(NESTED_TYPES) ? JsonFields.nested(json, NESTED_TYPES).fields() : Map.of();
        return new Shape(
                Kind.valueOf(JsonFields.text(json, "kind").toUpperCase(Locale.ROOT)),
                IntStream.range(0, names.size())
                        .mapToObj(i -> ServedColumn.of(names.get(i), types.get(i)))
                        .map(column -> nested.get(column.name()) instanceof String type
                                ? new ServedColumn(column.name(), column.sqlType(), ServedTypeParser.parse(type))
                                : column)
                        .toList(),
                JsonFields.texts(json, "key").stream().map(names::indexOf).toList());
    }

    /** What must stay the same across a restore. */
    public JsonRecord toJson() {
        return JsonFields.record(
                Map.entry("kind", kind.name().toLowerCase(Locale.ROOT)),
                Map.entry("columnNames", names()),
                Map.entry(
                        "columnTypes",
                        columns.stream().map(ServedColumn::sqlType).toList()),
                Map.entry("key", key.stream().map(i -> columns.get(i).name()).toList()));
    }

    /** All that a server needs. It adds the members of nested columns, with their fields as they were spelled. */
    public JsonRecord toFullJson() {
        Map<String, String> nested = new LinkedHashMap<>();
        columns.stream()
                .filter(column -> !column.type().members().isEmpty())
                .forEach(column -> nested.put(column.name(), column.type().toString()));
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(toJson().fields());
        if (!nested.isEmpty()) {
            fields.put(NESTED_TYPES, JsonRecord.of(nested));
        }
        return JsonRecord.of(fields);
    }

    /** Tells the entries of this shape from those of another in the same topic. */
    public String fingerprint() {
        CRC32 sum = new CRC32();
        sum.update(toJson().toString().getBytes(UTF_8));
        return Long.toHexString(sum.getValue());
    }

    public String whyNoStep() {
        return kind == Kind.TABLE
                ? "it has not loaded; a table has loaded at its first watermark"
                : "its first step has not been closed and checkpointed";
    }

    public List<String> names() {
        return columns.stream().map(ServedColumn::name).toList();
    }

    public boolean isKeyed() {
        return !key.isEmpty();
    }

    /** The columns by which stored rows are sorted: the key, or failing that all of them. */
    public List<Integer> order() {
        return isKeyed() ? key : IntStream.range(0, columns.size()).boxed().toList();
    }

    /** Where an entry of this key is stored. Without a key, rows that are equal but spelled apart stay apart. */
    public byte[] storedKey(String entryKey) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int position = 0;
        for (Object cell : JsonRecord.parse(entryKey).fields().values()) {
            out.writeBytes(columns.get(isKeyed() ? key.get(position) : position)
                    .domain()
                    .ordered(cell));
            position++;
        }
        if (!isKeyed()) {
            out.writeBytes(entryKey.getBytes(UTF_8));
        }
        return out.toByteArray();
    }
}
