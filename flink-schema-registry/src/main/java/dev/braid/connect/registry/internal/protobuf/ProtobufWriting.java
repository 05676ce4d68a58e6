package dev.braid.connect.registry.internal.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Message;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.registry.internal.FieldValues;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes messages of plain values. */
final class ProtobufWriting {
    private final Map<Descriptor, Set<String>> fieldNames = new HashMap<>();

    Message message(String path, Descriptor type, Object plain) {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        if (WellKnownTypes.isWrapper(type)) {
            set(path, message, type.getFields().get(0), plain);
        } else if (WellKnownTypes.isJson(type)) {
            set(path, message, type.findFieldByName(jsonKind(plain)), plain);
        } else {
            Set<String> names = fieldNames.computeIfAbsent(
                    type,
                    each -> each.getFields().stream()
                            .map(FieldDescriptor::getName)
                            .collect(Collectors.toCollection(LinkedHashSet::new)));
            FieldValues.named(path, FieldValues.record(path, plain), names, false)
                    .forEach((name, value) ->
                            set(FieldValues.path(path, name), message, type.findFieldByName(name), value));
        }
        if (!message.isInitialized()) {
            throw FieldValues.missing(
                    FieldValues.path(path, message.findInitializationErrors().get(0)));
        }
        return message.build();
    }

    private static String jsonKind(Object plain) {
        if (plain instanceof JsonRecord) {
            return "struct_value";
        } else if (plain instanceof List) {
            return "list_value";
        }
        return plain instanceof String ? "string_value" : plain instanceof Boolean ? "bool_value" : "number_value";
    }

    private void set(String path, DynamicMessage.Builder message, FieldDescriptor field, @Nullable Object plain) {
        if (plain == null || (plain instanceof String && FieldValues.isNull(plain, ProtobufSchemas.shallow(field)))) {
            // A reader would take it for zero or empty text.
            if (!field.isRepeated() && !field.hasPresence()) {
                throw new InputException(FieldValues.missing(path).getMessage() + "; make the field optional");
            }
        } else if (field.isMapField()) {
            Descriptor entry = field.getMessageType();
            FieldDescriptor key = entry.findFieldByNumber(1);
            FieldDescriptor value = entry.findFieldByNumber(2);
            new TreeMap<>(FieldValues.record(path, plain).fields())
                    .forEach((name, each) -> message.addRepeatedField(
                            field,
                            DynamicMessage.newBuilder(entry)
                                    .setField(key, value(path, key, name))
                                    .setField(value, value(path, value, each))
                                    .build()));
        } else if (field.isRepeated()) {
            FieldValues.list(path, plain).forEach(each -> message.addRepeatedField(field, value(path, field, each)));
        } else if (field.getContainingOneof() != null && message.hasOneof(field.getContainingOneof())) {
            throw ColumnBinder.misfit(
                    path,
                    plain,
                    "is a second value for the oneof "
                            + field.getContainingOneof().getName(),
                    null);
        } else {
            message.setField(field, value(path, field, plain));
        }
    }

    private Object value(String path, FieldDescriptor field, @Nullable Object plain) {
        if (plain == null) {
            if (field.getJavaType() != JavaType.MESSAGE || !WellKnownTypes.isJson(field.getMessageType())) {
                throw FieldValues.missing(path + "[]");
            }
            FieldDescriptor nothing = field.getMessageType().findFieldByName("null_value");
            return DynamicMessage.newBuilder(field.getMessageType())
                    .setField(nothing, nothing.getDefaultValue())
                    .build();
        }
        return switch (field.getType()) {
            case BOOL -> FieldValues.as(Boolean.class, path, plain);
            case INT32, SINT32, SFIXED32 -> FieldValues.as(Integer.class, path, plain);
            case INT64, SINT64, SFIXED64 -> FieldValues.as(Long.class, path, plain);
            case UINT32, FIXED32 -> (Object) unsigned(path, plain, Integer.SIZE).intValue();
            case UINT64, FIXED64 -> (Object) unsigned(path, plain, Long.SIZE).longValue();
            case FLOAT -> FieldValues.as(Float.class, path, plain);
            case DOUBLE -> FieldValues.as(Double.class, path, plain);
            case STRING -> ColumnBinder.text(plain);
            case BYTES -> ByteString.copyFrom(FieldValues.as(byte[].class, path, plain));
            case ENUM -> {
                EnumValueDescriptor symbol = field.getEnumType().findValueByName(plain.toString());
                if (symbol == null) {
                    throw ColumnBinder.misfit(
                            path, plain, "is not one of " + field.getEnumType().getValues(), null);
                }
                yield symbol;
            }
            case MESSAGE, GROUP ->
                WellKnownTypes.kind(field.getMessageType()) == null
                        ? message(path, field.getMessageType(), plain)
                        : WellKnownTypes.message(path, field, plain);
        };
    }

    private static BigInteger unsigned(String path, Object plain, int bits) {
        BigInteger number = FieldValues.decimal(path, plain, new ColumnType(Kind.DECIMAL, 20, 0))
                .toBigInteger();
        if (number.signum() < 0 || number.bitLength() > bits) {
            throw ColumnBinder.misfit(path, plain, "is not an unsigned number of " + bits + " bits", null);
        }
        return number;
    }
}
