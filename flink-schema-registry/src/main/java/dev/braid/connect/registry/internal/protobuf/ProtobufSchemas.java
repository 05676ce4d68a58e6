package dev.braid.connect.registry.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.registry.internal.ConnectSchemas;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Translates Protobuf's descriptors into {@link ConnectSchemas}. A message inside itself is of any type. */
final class ProtobufSchemas {
    private static final int DEEPEST = 40;

    private final Map<Descriptor, JsonRecord> messages = new HashMap<>();
    private int depth;

    private ProtobufSchemas(int depth) {
        this.depth = depth;
    }

    static JsonRecord of(Descriptor type) {
        return new ProtobufSchemas(0).message(type);
    }

    /** One field, without the fields of any message in it. */
    static JsonRecord shallow(FieldDescriptor field) {
        return new ProtobufSchemas(DEEPEST).field(field);
    }

    private JsonRecord message(Descriptor type) {
        JsonRecord known = depth == DEEPEST ? ConnectSchemas.ANY : messages.putIfAbsent(type, ConnectSchemas.ANY);
        if (known != null) {
            return known;
        }
        depth++;
        Map<String, JsonRecord> fields = new LinkedHashMap<>();
        type.getFields().forEach(field -> fields.put(field.getName(), field(field)));
        depth--;
        JsonRecord struct = ConnectSchemas.struct(fields);
        messages.put(type, struct);
        return struct;
    }

    private JsonRecord field(FieldDescriptor field) {
        if (field.isMapField()) {
            Descriptor entry = field.getMessageType();
            return ConnectSchemas.with(
                    ConnectSchemas.map(value(entry.findFieldByNumber(2))), "keys", value(entry.findFieldByNumber(1)));
        }
        return field.isRepeated() ? ConnectSchemas.array(value(field)) : value(field);
    }

    private JsonRecord value(FieldDescriptor field) {
        return switch (field.getType()) {
            case BOOL -> ConnectSchemas.of("boolean");
            case INT32, SINT32, SFIXED32 -> ConnectSchemas.of("int32");
            case INT64, SINT64, SFIXED64, UINT32, FIXED32 -> ConnectSchemas.of("int64");
            case UINT64, FIXED64 -> ConnectSchemas.plain(new ColumnType(Kind.DECIMAL, 20, 0));
            case FLOAT -> ConnectSchemas.of("float");
            case DOUBLE -> ConnectSchemas.of("double");
            case BYTES -> ConnectSchemas.of("bytes");
            case STRING, ENUM -> ConnectSchemas.of("string");
            case MESSAGE, GROUP -> {
                Descriptor type = field.getMessageType();
                Kind kind = WellKnownTypes.kind(type);
                if (kind != null) {
                    yield ConnectSchemas.plain(kind == Kind.DECIMAL ? FieldMeta.decimal(field) : ColumnType.of(kind));
                } else if (WellKnownTypes.isWrapper(type)) {
                    yield field(type.getFields().get(0));
                }
                yield WellKnownTypes.isJson(type) ? ConnectSchemas.ANY : message(type);
            }
        };
    }
}
