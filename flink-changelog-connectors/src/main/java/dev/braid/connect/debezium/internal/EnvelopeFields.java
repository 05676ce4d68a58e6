package dev.braid.connect.debezium.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads fields of Debezium's own structures by their exact names. One of another type is an {@link InputException}. */
public final class EnvelopeFields {
    private EnvelopeFields() {}

    public static @Nullable JsonRecord object(JsonRecord record, String name) {
        return typed(record, name, JsonRecord.class, "an object");
    }

    public static @Nullable String text(JsonRecord record, String name) {
        return typed(record, name, String.class, "text");
    }

    public static long number(JsonRecord record, String name, long ifAbsent) {
        Object value = record.fields().get(name);
        return value == null ? ifAbsent : whole(value, name);
    }

    public static List<JsonRecord> objects(JsonRecord record, String name) {
        List<JsonRecord> objects = new ArrayList<>();
        List<?> elements = typed(record, name, List.class, "an array");
        for (Object element : elements == null ? List.of() : elements) {
            if (!(element instanceof JsonRecord object)) {
                throw new InputException("its field " + name + " is not an array of objects");
            }
            objects.add(object);
        }
        return objects;
    }

    static long whole(Object value, String name) {
        try {
            return Long.parseLong(value.toString());
        } catch (NumberFormatException e) {
            throw new InputException(
                    "its field " + name + " is " + Names.quoted(value.toString()) + ", not a whole number", e);
        }
    }

    public static <T> T required(@Nullable T value, String name) {
        if (value == null) {
            throw new InputException("it has no field " + name);
        }
        return value;
    }

    private static <T> @Nullable T typed(JsonRecord record, String name, Class<T> type, String what) {
        Object value = record.fields().get(name);
        if (value != null && !type.isInstance(value)) {
            throw new InputException("its field " + name + " is " + Names.quoted(value.toString()) + ", not " + what);
        }
        return type.cast(value);
    }
}
