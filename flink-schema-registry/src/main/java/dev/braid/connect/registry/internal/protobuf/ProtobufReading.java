package dev.braid.connect.registry.internal.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor.JavaType;
import com.google.protobuf.Message;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.ColumnBinder;
import dev.braid.connect.spi.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes plain values of one message. A field that is absent is null if Protobuf can tell that, and its default
 * otherwise. The fields of a oneof stand beside the others.
 */
final class ProtobufReading {
    private int values;

    private ProtobufReading() {}

    static @Nullable Object plain(Message message) {
        return new ProtobufReading().message(message);
    }

    private @Nullable Object message(Message message) {
        Descriptor type = message.getDescriptorForType();
        if (WellKnownTypes.kind(type) != null) {
            return WellKnownTypes.plain(message);
        } else if (WellKnownTypes.isWrapper(type)) {
            return field(message, type.getFields().get(0));
        } else if (WellKnownTypes.isJson(type)) {
            FieldDescriptor set =
                    message.getOneofFieldDescriptor(type.getOneofs().get(0));
            return set == null || set.getJavaType() == JavaType.ENUM ? null : field(message, set);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        type.getFields().forEach(field -> fields.put(field.getName(), field(message, field)));
        return JsonRecord.of(fields);
    }

    private @Nullable Object field(Message message, FieldDescriptor field) {
        if (++values > Json.MOST_VALUES) {
            throw Json.tooManyValues();
        }
        if (!field.isRepeated()) {
            boolean absent = field.hasPresence() && !message.hasField(field) && !field.hasDefaultValue();
            return absent ? null : value(field, message.getField(field));
        }
        List<?> elements = (List<?>) message.getField(field);
        if (!field.isMapField()) {
            List<@Nullable Object> plain = new ArrayList<>(elements.size());
            elements.forEach(element -> plain.add(value(field, element)));
            return plain;
        }
        FieldDescriptor key = field.getMessageType().findFieldByNumber(1);
        FieldDescriptor value = field.getMessageType().findFieldByNumber(2);
        Map<String, @Nullable Object> entries = new TreeMap<>();
        for (Object element : elements) {
            Message entry = (Message) element;
            entries.put(String.valueOf(value(key, entry.getField(key))), value(value, entry.getField(value)));
        }
        return JsonRecord.of(entries);
    }

    private @Nullable Object value(FieldDescriptor field, Object value) {
        return switch (field.getType()) {
            case UINT32, FIXED32 -> new JsonNumber(Integer.toUnsignedString((Integer) value));
            case UINT64, FIXED64 -> new JsonNumber(Long.toUnsignedString((Long) value));
            case BYTES -> ColumnBinder.plain(((ByteString) value).toByteArray());
            case ENUM -> {
                EnumValueDescriptor symbol = (EnumValueDescriptor) value;
                yield symbol.getIndex() < 0 ? String.valueOf(symbol.getNumber()) : symbol.getName();
            }
            case MESSAGE, GROUP -> message((Message) value);
            default -> ColumnBinder.plain(value);
        };
    }
}
