package dev.braid.connect.registry.internal.avro;

import dev.braid.connect.registry.internal.ConnectSchemas;
import dev.braid.connect.registry.internal.ValueShape;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.EpochUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** Makes Avro schemas. Every field that may be null has the default null, so that adding one is compatible. */
public final class AvroSchemas {
    private final Map<String, Schema> records = new HashMap<>();

    private AvroSchemas() {}

    public static Schema of(ValueShape shape) {
        return new AvroSchemas().schema(shape);
    }

    private Schema schema(ValueShape shape) {
        if (shape instanceof ValueShape.Scalar scalar) {
            return scalar(scalar.type(), scalar.local());
        } else if (shape instanceof ValueShape.ListOf list) {
            return Schema.createArray(nullable(list.element()));
        } else if (shape instanceof ValueShape.MapOf map) {
            return Schema.createMap(nullable(map.value()));
        }
        ValueShape.Struct struct = (ValueShape.Struct) shape;
        Schema record = records.get(struct.fullName());
        if (record == null) {
            List<Schema.Field> fields =
                    struct.members().stream().map(this::field).toList();
            record = Schema.createRecord(
                    ValueShape.identifier(struct.simpleName()), null, struct.namespace(), false, fields);
            records.put(struct.fullName(), record);
        }
        return record;
    }

    private Schema.Field field(ValueShape.Member member) {
        String name = ValueShape.identifier(member.name());
        return member.nullable()
                ? new Schema.Field(name, nullable(member.shape()), null, Schema.Field.NULL_DEFAULT_VALUE)
                : new Schema.Field(name, schema(member.shape()));
    }

    private Schema nullable(ValueShape shape) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), schema(shape));
    }

    private static Schema scalar(ColumnType type, boolean local) {
        EpochUnit unit = EpochUnit.ofPrecision(type.precision());
        String suffix = unit.name().toLowerCase(Locale.ROOT);
        return switch (type.kind()) {
            case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException("a nested type is no scalar");
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case TINYINT, SMALLINT, INTEGER -> Schema.create(Schema.Type.INT);
            case BIGINT -> Schema.create(Schema.Type.LONG);
            case REAL -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case VARCHAR -> Schema.create(Schema.Type.STRING);
            case BYTES -> Schema.create(Schema.Type.BYTES);
            case DECIMAL ->
                type.precision() == 0
                        ? with(Schema.Type.BYTES, "logicalType", "big-decimal")
                        : LogicalTypes.decimal(type.precision(), type.scale())
                                .addToSchema(Schema.create(Schema.Type.BYTES));
            case DATE -> with(Schema.Type.INT, "logicalType", "date");
            // Avro has no time of day in nanoseconds, and Debezium's is the one that other readers may know.
            case TIME ->
                unit == EpochUnit.NANOS
                        ? with(Schema.Type.LONG, "connect.name", ConnectSchemas.NANO_TIME)
                        : with(
                                unit == EpochUnit.MILLIS ? Schema.Type.INT : Schema.Type.LONG,
                                "logicalType",
                                "time-" + suffix);
            case TIMESTAMP -> with(Schema.Type.LONG, "logicalType", (local ? "local-" : "") + "timestamp-" + suffix);
        };
    }

    private static Schema with(Schema.Type type, String property, String value) {
        Schema schema = Schema.create(type);
        schema.addProp(property, value);
        return schema;
    }
}
