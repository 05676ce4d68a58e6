package dev.braid.connect.registry.internal.json;

import static dev.braid.connect.registry.internal.ConnectSchemas.text;
import static dev.braid.connect.registry.internal.ConnectSchemas.with;

import com.fasterxml.jackson.core.JsonPointer;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.registry.internal.ConnectSchemas;
import dev.braid.connect.registry.internal.client.SchemaText;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.connect.spi.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Translates a JSON Schema into a Connect schema. Confluent's converter keeps a logical type's name as the title. What
 * has no single type is left undescribed, and its values stay as they were written. No reference is ever fetched.
 */
final class JsonSchemaTypes {
    /** Marks a decimal that is written in base64 and not as a number. */
    static final String BASE64 = "base64";

    private final Map<String, Object> documents = new LinkedHashMap<>();
    private final Map<String, JsonRecord> referred = new HashMap<>();

    private JsonSchemaTypes() {}

    static JsonRecord of(SchemaText schema) {
        JsonSchemaTypes types = new JsonSchemaTypes();
        schema.allReferences().forEach(types::add);
        types.add("", schema.text());
        return types.reference("", "#");
    }

    private void add(String name, String text) {
        documents.put(name, Objects.requireNonNullElse(Json.parseValue(text), true));
    }

    private JsonRecord reference(String from, String reference) {
        int hash = reference.indexOf('#');
        String document = hash == 0 ? from : document(hash < 0 ? reference : reference.substring(0, hash));
        String pointer = hash < 0 ? "" : reference.substring(hash + 1);
        if (document == null || !(pointer.isEmpty() || pointer.startsWith("/"))) {
            return ConnectSchemas.ANY;
        }
        String place = document + "#" + pointer;
        JsonRecord known = referred.putIfAbsent(place, ConnectSchemas.ANY);
        if (known != null) {
            return known;
        }
        Object target = documents.get(document);
        for (JsonPointer step = JsonPointer.compile(pointer); !step.matches(); step = step.tail()) {
            target = target instanceof JsonRecord object ? object.fields().get(step.getMatchingProperty()) : null;
        }
        JsonRecord translated = translate(document, target);
        referred.put(place, translated);
        return translated;
    }

    /** A reference may be relative to a base that the registry's name for it has or lacks. */
    private @Nullable String document(String name) {
        String bare = name.replaceFirst("^\\./", "");
        return documents.containsKey(name)
                ? name
                : documents.keySet().stream()
                        .filter(known -> known.equals(bare) || known.endsWith("/" + bare) || name.endsWith("/" + known))
                        .findFirst()
                        .orElse(null);
    }

    private JsonRecord translate(String document, @Nullable Object node) {
        if (!(node instanceof JsonRecord schema)) {
            return ConnectSchemas.ANY;
        }
        Map<String, @Nullable Object> keywords = schema.fields();
        if (keywords.get("$ref") instanceof String reference) {
            return reference(document, reference);
        }
        List<JsonRecord> choices = new ArrayList<>();
        Object type = keywords.get("type");
        if (type == null && (keywords.containsKey("properties") || keywords.containsKey("allOf"))) {
            return object(document, schema);
        } else if (type != null) {
            (type instanceof List<?> types ? types : List.of(type))
                    .forEach(each -> choices.add(typed(document, schema, String.valueOf(each))));
        } else if (keywords.getOrDefault("oneOf", keywords.get("anyOf")) instanceof List<?> branches) {
            branches.forEach(branch -> choices.add(translate(document, branch)));
        }
        boolean optional = choices.removeIf(choice -> text(choice, "type").equals("null"));
        if (choices.isEmpty() && "null".equals(type)) {
            return ConnectSchemas.of("null");
        }
        return choices.size() == 1 ? with(choices.get(0), "optional", optional ? true : null) : ConnectSchemas.ANY;
    }

    private JsonRecord typed(String document, JsonRecord schema, String type) {
        String stated = text(schema, "connect.type");
        JsonRecord connect = switch (type) {
            case "object" -> object(document, schema);
            case "array" ->
                ConnectSchemas.array(translate(document, schema.fields().get("items")));
            case "integer" -> ConnectSchemas.of(stated.startsWith("int") ? stated : "int64");
            case "number" ->
                text(schema, "format").equals("decimal")
                        ? ConnectSchemas.plain(ColumnType.of(Kind.DECIMAL))
                        : ConnectSchemas.of(stated.equals("float32") ? "float" : "double");
            case "string" ->
                stated.equals("bytes") || text(schema, "contentEncoding").equals(BASE64)
                        ? with(ConnectSchemas.of("bytes"), BASE64, true)
                        : string(text(schema, "format"));
            default -> ConnectSchemas.of(type);
        };
        return with(
                with(connect, "name", schema.fields().get("title")),
                "parameters",
                schema.fields().get("connect.parameters"));
    }

    private static JsonRecord string(String format) {
        return switch (format) {
            case "date" -> ConnectSchemas.plain(ColumnType.of(Kind.DATE));
            case "time", "time-local" -> ConnectSchemas.plain(ColumnType.of(Kind.TIME));
            case "date-time", "date-time-local" ->
                with(ConnectSchemas.plain(ColumnType.of(Kind.TIMESTAMP)), "format", format);
            default -> ConnectSchemas.of("string");
        };
    }

    private JsonRecord object(String document, JsonRecord schema) {
        Map<String, JsonRecord> fields = new LinkedHashMap<>();
        for (Object part : schema.fields().get("allOf") instanceof List<?> parts ? parts : List.of()) {
            JsonRecord translated = translate(document, part);
            if (translated.fields().containsKey("type")
                    && !text(translated, "type").equals("struct")) {
                return translated;
            }
            ConnectValues.fieldsOf(translated).forEach(field -> fields.put(text(field, "field"), field));
        }
        if (schema.fields().get("properties") instanceof JsonRecord properties) {
            properties.fields().entrySet().stream()
                    .sorted(Comparator.comparingDouble(property -> index(property.getValue())))
                    .forEach(property -> fields.put(property.getKey(), translate(document, property.getValue())));
        }
        return fields.isEmpty() && schema.fields().get("additionalProperties") instanceof JsonRecord values
                ? ConnectSchemas.map(translate(document, values))
                : ConnectSchemas.struct(fields);
    }

    /** A registry may store properties in any order. */
    private static double index(@Nullable Object property) {
        return property instanceof JsonRecord schema && schema.fields().get("connect.index") instanceof JsonNumber index
                ? Double.parseDouble(index.text())
                : Double.MAX_VALUE;
    }
}
