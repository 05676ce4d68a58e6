package dev.braid.connect.registry.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.ConnectValues;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Schemas in the JSON of Kafka Connect, into which each format's own are translated. A logical type of Connect or
 * Debezium has its {@code name}. One of the format's own has none, since its values are already plain, and has instead
 * the field {@code plain}, with the kind of its column.
 */
public final class ConnectSchemas {
    public static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
    public static final String PRECISION = "connect.decimal.precision";
    public static final String NANO_TIME = "io.debezium.time.NanoTime";

    /** For values of several types, or of one that contains itself. They are plain. */
    public static final JsonRecord ANY = JsonRecord.of(Map.of());

    /** What Confluent's converters assume of a decimal that states no precision. */
    public static final int DEFAULT_PRECISION = 64;

    private ConnectSchemas() {}

    public static JsonRecord of(String type) {
        return JsonRecord.of(Map.of("type", type));
    }

    /** A copy with one more field, or the schema itself if the value is null. */
    public static JsonRecord with(JsonRecord schema, String field, @Nullable Object value) {
        if (value == null) {
            return schema;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(schema.fields());
        fields.put(field, value);
        return JsonRecord.of(fields);
    }

    public static JsonRecord plain(ColumnType type) {
        boolean decimal = type.kind() == Kind.DECIMAL;
        JsonRecord schema =
                with(of(decimal ? "double" : "string"), "plain", type.kind().name());
        return decimal && type.precision() > 0
                ? with(schema, "parameters", JsonRecord.of(Map.of("scale", type.scale(), PRECISION, type.precision())))
                : schema;
    }

    public static JsonRecord struct(Map<String, JsonRecord> fields) {
        return with(
                of("struct"),
                "fields",
                fields.entrySet().stream()
                        .map(field -> with(field.getValue(), "field", field.getKey()))
                        .toList());
    }

    public static JsonRecord array(JsonRecord items) {
        return with(of("array"), "items", items);
    }

    public static JsonRecord map(JsonRecord values) {
        return with(with(of("map"), "keys", of("string")), "values", values);
    }

    /** A field of the schema as text, which is empty if it has none. */
    public static String text(JsonRecord schema, String field) {
        return schema.fields().get(field) instanceof String text ? text : "";
    }

    /** The type of a value that Connect writes as a count or as unscaled bytes. A time's precision is its unit. */
    public static @Nullable ColumnType encodedType(JsonRecord schema) {
        String name = text(schema, "name");
        return name.equals(DECIMAL) ? decimal(schema) : ConnectValues.countedType(name);
    }

    /** The column that holds its values. What is nested is JSON text. */
    public static ColumnType columnType(JsonRecord schema) {
        ColumnType encoded = encodedType(schema);
        String plain = text(schema, "plain");
        if (encoded != null) {
            return encoded;
        } else if (!plain.isEmpty()) {
            return plain.equals(Kind.DECIMAL.name()) ? decimal(schema) : ColumnType.of(Kind.valueOf(plain));
        }
        return switch (text(schema, "name")) {
            case "io.debezium.time.ZonedTimestamp", "io.debezium.time.IsoTimestamp" -> ColumnType.of(Kind.TIMESTAMP);
            case "io.debezium.time.ZonedTime", "io.debezium.time.IsoTime" -> ColumnType.of(Kind.TIME);
            case "io.debezium.time.IsoDate" -> ColumnType.of(Kind.DATE);
            default -> primitive(text(schema, "type"));
        };
    }

    private static ColumnType primitive(String type) {
        return ColumnType.of(
                switch (type) {
                    case "boolean" -> Kind.BOOLEAN;
                    case "int8", "int16", "int32" -> Kind.INTEGER;
                    case "int64" -> Kind.BIGINT;
                    case "float" -> Kind.REAL;
                    case "double" -> Kind.DOUBLE;
                    case "bytes" -> Kind.BYTES;
                    default -> Kind.VARCHAR;
                });
    }

    private static ColumnType decimal(JsonRecord schema) {
        JsonRecord parameters = schema.fields().get("parameters") instanceof JsonRecord given ? given : ANY;
        Object scale = parameters.fields().get("scale");
        Object precision = parameters.fields().get(PRECISION);
        return scale == null
                ? ColumnType.of(Kind.DECIMAL)
                : new ColumnType(
                        Kind.DECIMAL,
                        precision == null ? DEFAULT_PRECISION : Integer.parseInt(precision.toString()),
                        Integer.parseInt(scale.toString()));
    }
}
