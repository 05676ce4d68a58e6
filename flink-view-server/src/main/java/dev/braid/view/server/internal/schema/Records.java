package dev.braid.view.server.internal.schema;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Java records as rows. */
public final class Records {
    private static final ClassValue<List<RecordComponent>> COMPONENTS = new ClassValue<>() {
        @Override
        protected List<RecordComponent> computeValue(Class<?> type) {
            List<RecordComponent> components = List.of(type.getRecordComponents());
            components.forEach(component -> component.getAccessor().setAccessible(true));
            return components;
        }
    };

    private static final Map<String, List<Class<?>>> SQL_TYPES = Map.ofEntries(
            Map.entry("STRING", List.of(String.class, char.class, Character.class, Enum.class, UUID.class)),
            Map.entry("INTEGER", List.of(int.class, Integer.class, short.class, Short.class, byte.class, Byte.class)),
            Map.entry("BIGINT", List.of(long.class, Long.class)),
            Map.entry("DOUBLE", List.of(double.class, Double.class, float.class, Float.class)),
            Map.entry("DECIMAL", List.of(BigDecimal.class, java.math.BigInteger.class, JsonNumber.class)),
            Map.entry("BOOLEAN", List.of(boolean.class, Boolean.class)),
            Map.entry("BYTES", List.of(byte[].class)),
            Map.entry("DATE", List.of(LocalDate.class)),
            Map.entry("TIME", List.of(LocalTime.class)),
            Map.entry("TIMESTAMP", List.of(Instant.class, LocalDateTime.class)),
            Map.entry("ARRAY", List.of(List.class)),
            Map.entry("MAP", List.of(Map.class)),
            Map.entry("STRUCT", List.of(JsonRecord.class)));

    private Records() {}

    public static List<ServedColumn> columns(Class<? extends Record> type) {
        return COMPONENTS.get(type).stream()
                .map(component -> ServedColumn.of(component.getName(), sqlType(component)))
                .toList();
    }

    public static List<@Nullable Object> values(Record record) {
        return new ArrayList<>(fields(record).values());
    }

    static Map<String, @Nullable Object> fields(Record record) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (RecordComponent component : COMPONENTS.get(record.getClass())) {
            try {
                fields.put(component.getName(), component.getAccessor().invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException("cannot read " + component, e);
            }
        }
        return fields;
    }

    private static String sqlType(RecordComponent component) {
        for (Map.Entry<String, List<Class<?>>> type : SQL_TYPES.entrySet()) {
            if (type.getValue().stream().anyMatch(known -> known.isAssignableFrom(component.getType()))) {
                return type.getKey();
            }
        }
        if (component.getType().isRecord()) {
            return "STRUCT";
        }
        throw new IllegalArgumentException("the component " + component.getName() + " is a "
                + component.getType().getName() + ", which has no SQL type; list the columns with Columns.of");
    }
}
