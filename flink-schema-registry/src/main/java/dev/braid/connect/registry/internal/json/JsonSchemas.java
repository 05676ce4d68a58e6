package dev.braid.connect.registry.internal.json;

import static dev.braid.connect.registry.internal.ConnectSchemas.with;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.registry.internal.ConnectSchemas;
import dev.braid.connect.registry.internal.ValueShape;
import dev.braid.connect.spi.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes JSON Schemas. Objects are closed, since a registry finds it incompatible to add a property to an open one. The
 * {@code connect.} keywords give ksqlDB and Kafka Connect the exact types.
 */
public final class JsonSchemas {
    private JsonSchemas() {}

    public static JsonRecord of(ValueShape shape) {
        if (shape instanceof ValueShape.Scalar scalar) {
            return scalar(scalar.type(), scalar.local());
        } else if (shape instanceof ValueShape.ListOf list) {
            return schema("array", "items", nullable(list.element()));
        } else if (shape instanceof ValueShape.MapOf map) {
            return with(schema("object", "connect.type", "map"), "additionalProperties", nullable(map.value()));
        }
        ValueShape.Struct struct = (ValueShape.Struct) shape;
        Map<String, JsonRecord> properties = new LinkedHashMap<>();
        for (ValueShape.Member member : struct.members()) {
            JsonRecord type = member.nullable() ? nullable(member.shape()) : of(member.shape());
            properties.put(member.name(), with(type, "connect.index", properties.size()));
        }
        JsonRecord object = with(schema("object", "title", struct.fullName()), "properties", JsonRecord.of(properties));
        return with(object, "additionalProperties", false);
    }

    private static JsonRecord nullable(ValueShape shape) {
        return JsonRecord.of(Map.of("oneOf", List.of(ConnectSchemas.of("null"), of(shape))));
    }

    private static JsonRecord scalar(ColumnType type, boolean local) {
        return switch (type.kind()) {
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException("a nested type is no scalar");
            case BOOLEAN -> ConnectSchemas.of("boolean");
            case TINYINT, SMALLINT, INTEGER -> schema("integer", "connect.type", "int32");
            case BIGINT -> schema("integer", "connect.type", "int64");
            case REAL -> schema("number", "connect.type", "float32");
            case DOUBLE -> schema("number", "connect.type", "float64");
            case DECIMAL -> type.precision() == 0 ? schema("number", "format", "decimal") : decimal(type);
            case VARCHAR -> ConnectSchemas.of("string");
            case BYTES -> schema("string", "connect.type", "bytes");
            case DATE -> schema("string", "format", "date");
            case TIME -> schema("string", "format", "time-local");
            case TIMESTAMP -> schema("string", "format", local ? "date-time-local" : "date-time");
        };
    }

    private static JsonRecord decimal(ColumnType type) {
        JsonRecord parameters = with(
                JsonRecord.of(Map.of("scale", String.valueOf(type.scale()))),
                ConnectSchemas.PRECISION,
                String.valueOf(type.precision()));
        JsonRecord number = with(schema("number", "title", ConnectSchemas.DECIMAL), "connect.type", "bytes");
        return with(number, "connect.parameters", parameters);
    }

    private static JsonRecord schema(String type, String keyword, Object value) {
        return with(ConnectSchemas.of(type), keyword, value);
    }
}
