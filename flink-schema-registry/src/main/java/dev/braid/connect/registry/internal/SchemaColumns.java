package dev.braid.connect.registry.internal;

import static dev.braid.connect.registry.internal.ConnectSchemas.text;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.spi.RegistryFormats;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.connect.spi.ConnectValues;
import java.util.List;
import java.util.Locale;

/** Finds the SQL columns of a schema. A part that no type can hold exactly is text: a union, say, or a recursion. */
final class SchemaColumns {
    private static final ColumnType TEXT = ColumnType.of(Kind.VARCHAR);
    private static final int DEEPEST = 32;

    /** A schema may use one record many times, so a short one can have any number of parts. */
    private int partsLeft = 16_384;

    private SchemaColumns() {}

    /** A struct's fields, or else one field with an empty name. */
    static List<RegistryFormats.Field> of(JsonRecord schema) {
        SchemaColumns columns = new SchemaColumns();
        if (!text(schema, "type").equals("struct")) {
            return List.of(new RegistryFormats.Field("", columns.type(schema, 0)));
        }
        return ConnectValues.fieldsOf(schema).stream()
                .map(field -> new RegistryFormats.Field(text(field, "field"), columns.type(field, 0)))
                .toList();
    }

    private ColumnType type(JsonRecord schema, int depth) {
        String type = text(schema, "type");
        if (!type.matches("array|map|struct")) {
            return scalar(schema);
        } else if (depth == DEEPEST || partsLeft <= 0) {
            return TEXT;
        } else if (type.equals("struct")) {
            return struct(schema, depth);
        }
        partsLeft--;
        return type.equals("array")
                ? ColumnType.array(type(part(schema, "items"), depth + 1))
                : ColumnType.map(scalar(part(schema, "keys")), type(part(schema, "values"), depth + 1));
    }

    private ColumnType struct(JsonRecord schema, int depth) {
        List<JsonRecord> fields = ConnectValues.fieldsOf(schema);
        long names = fields.stream()
                .map(field -> text(field, "field").toUpperCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .distinct()
                .count();
        // An object without stated properties may have any, and Debezium's record of a decimal is read as a number.
        if (names == 0
                || names < fields.size()
                || text(schema, "name").equals("io.debezium.data.VariableScaleDecimal")) {
            return TEXT;
        }
        partsLeft -= fields.size();
        return ColumnType.struct(fields.stream()
                .map(field -> new ColumnType.Member(text(field, "field"), type(field, depth + 1)))
                .toList());
    }

    /** A decimal that SQL could hold only by rounding it is text. */
    private static ColumnType scalar(JsonRecord schema) {
        ColumnType type = ConnectSchemas.columnType(schema);
        boolean fits = type.precision() > 0
                && type.precision() <= ColumnType.MAX_PRECISION
                && type.scale() >= 0
                && type.scale() <= Math.min(type.precision(), ColumnType.MAX_SCALE);
        return type.kind() != Kind.DECIMAL || fits ? type : TEXT;
    }

    private static JsonRecord part(JsonRecord schema, String name) {
        return schema.fields().get(name) instanceof JsonRecord part ? part : ConnectSchemas.ANY;
    }
}
