package dev.braid.connect.registry.internal.json;

import static dev.braid.connect.registry.internal.ConnectSchemas.text;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.SchemaType;
import dev.braid.connect.registry.internal.ConnectSchemas;
import dev.braid.connect.registry.internal.FieldValues;
import dev.braid.connect.registry.internal.SchemaCodec;
import dev.braid.connect.registry.internal.client.SchemaText;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.connect.spi.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** JSON in UTF-8. What is written is validated. What is read is not, as in Confluent's clients. */
public final class JsonSchemaCodec implements SchemaCodec {
    /** References are resolved against this, and only among the schemas that the registry gave. */
    private static final String BASE = "registry:///";

    private static final ObjectMapper EXACT =
            new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    private final SchemaText source;
    private final JsonRecord connect;
    private @Nullable Schema validator;

    public JsonSchemaCodec(SchemaText source) {
        this.source = source;
        this.connect = JsonSchemaTypes.of(source);
    }

    @Override
    public SchemaType type() {
        return SchemaType.JSON;
    }

    @Override
    public String name() {
        return text(connect, "name");
    }

    @Override
    public JsonRecord describe() {
        return connect;
    }

    @Override
    public Decoded decode(ByteBuffer body) {
        return new Decoded(connect, Json.parseValue(FieldValues.utf8(body.duplicate())), false);
    }

    @Override
    public byte[] encode(@Nullable Object plain) {
        Object fitted = fit("", connect, plain);
        byte[] json = fitted == null ? "null".getBytes(UTF_8) : Json.write(fitted);
        try {
            validator().validate(EXACT.readTree(json)).stream().findFirst().ifPresent(fault -> {
                throw new InputException("it does not fit its JSON Schema: " + JobStoppedException.quote(fault));
            });
        } catch (IOException | SchemaException e) {
            throw new InputException("its JSON Schema cannot be used: " + e.getMessage(), e);
        }
        return json;
    }

    private Schema validator() {
        if (validator == null) {
            Map<String, String> references = source.allReferences();
            Function<String, @Nullable String> lookup = iri -> references.entrySet().stream()
                    .filter(each -> iri.equals(each.getKey()) || iri.endsWith("/" + each.getKey()))
                    .map(Map.Entry::getValue)
                    .findFirst()
                    .orElse(null);
            // Years before 0 and after 9999, and PostgreSQL's infinity, are not RFC 3339.
            SchemaRegistryConfig config = SchemaRegistryConfig.builder()
                    .formatAssertionsEnabled(false)
                    .build();
            validator = SchemaRegistry.withDefaultDialect(
                            SpecificationVersion.DRAFT_7,
                            builder -> builder.schemaRegistryConfig(config)
                                    .schemaLoader(loader -> loader.fetchRemoteResources(false)
                                            .resourceLoaders(loaders -> loaders.resources(lookup))))
                    .getSchema(SchemaLocation.of(BASE + "root"), source.text(), InputFormat.JSON);
        }
        return validator;
    }

    private static @Nullable Object fit(String path, JsonRecord schema, @Nullable Object plain) {
        if (plain == null || FieldValues.isNull(plain, schema)) {
            return null;
        }
        ColumnType encoded = ConnectSchemas.encodedType(schema);
        if (encoded != null && encoded.kind() != Kind.DECIMAL) {
            return ColumnBinder.plain(FieldValues.count(path, plain, encoded));
        } else if (encoded != null) {
            BigDecimal number = FieldValues.decimal(path, plain, encoded);
            boolean base64 = schema.fields().containsKey(JsonSchemaTypes.BASE64);
            return ColumnBinder.plain(base64 ? number.unscaledValue().toByteArray() : number);
        }
        return switch (text(schema, "type")) {
            case "struct" -> object(path, schema, FieldValues.record(path, plain));
            case "map" -> {
                Map<String, @Nullable Object> entries =
                        new TreeMap<>(FieldValues.record(path, plain).fields());
                entries.replaceAll((key, value) -> fit(path, part(schema, "values"), value));
                yield JsonRecord.of(entries);
            }
            case "array" -> {
                List<@Nullable Object> elements = new ArrayList<>();
                FieldValues.list(path, plain).forEach(each -> elements.add(fit(path, part(schema, "items"), each)));
                yield elements;
            }
            case "boolean" -> FieldValues.as(Boolean.class, path, plain);
            case "int8", "int16", "int32", "int64", "float", "double" -> number(path, plain);
            case "string", "bytes" ->
                text(schema, "format").equals("date-time")
                        ? ColumnBinder.plain(FieldValues.as(Instant.class, path, plain))
                        : ColumnBinder.text(plain);
            default -> plain;
        };
    }

    private static @Nullable Object number(String path, Object plain) {
        if (plain instanceof String text && text.matches("NaN|-?Infinity")) {
            throw ColumnBinder.misfit(
                    path, plain, "is no number in JSON; make it null, or write Avro or Protobuf", null);
        }
        return plain instanceof JsonNumber ? plain : ColumnBinder.plain(FieldValues.as(BigDecimal.class, path, plain));
    }

    /** A null that the schema does not allow is left out, which it may allow. */
    private static JsonRecord object(String path, JsonRecord schema, JsonRecord row) {
        Map<String, JsonRecord> fields = new LinkedHashMap<>();
        ConnectValues.fieldsOf(schema).forEach(field -> fields.put(text(field, "field"), field));
        Map<String, @Nullable Object> fitted = new LinkedHashMap<>();
        FieldValues.named(path, row, fields.keySet(), true).forEach((name, plain) -> {
            JsonRecord field = fields.getOrDefault(name, ConnectSchemas.ANY);
            Object value = fit(FieldValues.path(path, name), field, plain);
            if (value != null
                    || !field.fields().containsKey("type")
                    || field.fields().containsKey("optional")) {
                fitted.put(name, value);
            }
        });
        return JsonRecord.of(fitted);
    }

    private static JsonRecord part(JsonRecord schema, String name) {
        return schema.fields().get(name) instanceof JsonRecord part ? part : ConnectSchemas.ANY;
    }
}
