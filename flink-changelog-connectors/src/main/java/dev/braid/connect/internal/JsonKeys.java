package dev.braid.connect.internal;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.engine.keys.KeyPart;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON values as keys: a number stands for its value, however it is spelled, and a null field is a null part. */
public final class JsonKeys implements KeyPart {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean hasNull(Object value) {
        for (Object part : partsOf(value)) {
            if (part == null || hasNull(part)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Object canonical(Object value) {
        if (isCanonical(value)) {
            return value;
        } else if (value instanceof JsonNumber number) {
            return number.shortest();
        } else if (value instanceof JsonRecord record) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>(record.fields());
            fields.replaceAll((name, field) -> field == null ? null : canonical(field));
            return JsonRecord.of(fields);
        }
        return partsOf(value).stream()
                .map(part -> part == null ? null : canonical(part))
                .toList();
    }

    private static boolean isCanonical(@Nullable Object value) {
        if (value instanceof JsonNumber number) {
            return number.shortest().equals(number);
        }
        for (Object part : partsOf(value)) {
            if (!isCanonical(part)) {
                return false;
            }
        }
        return true;
    }

    private static Collection<?> partsOf(@Nullable Object value) {
        if (value instanceof JsonRecord record) {
            return record.fields().values();
        }
        return value instanceof List<?> list ? list : List.of();
    }
}
