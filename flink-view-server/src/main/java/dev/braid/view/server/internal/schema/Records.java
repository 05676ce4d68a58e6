package dev.braid.view.server.internal.schema;

import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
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
                .map(component -> {
                    ServedType full = typeOf(component.getGenericType(), List.of(type));
                    if (full == null) {
                        throw new IllegalArgumentException("the component " + component.getName() + " is a "
                                + component.getType().getName()
                                + ", which has no SQL type; list the columns with Columns.of");
                    }
                    return new ServedColumn(component.getName(), full.name(), full);
                })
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

    /**
     * Null if the Java type has no SQL type. A nested type declares its members only if each has one.
     *
     * @param enclosing the records that it lies in, since one that holds itself has no finite type
     */
    private static @Nullable ServedType typeOf(Type type, List<Class<?>> enclosing) {
        if (type instanceof WildcardType wildcard) {
            return typeOf(wildcard.getUpperBounds()[0], enclosing);
        } else if (type instanceof TypeVariable<?> variable) {
            Type bound = variable.getBounds()[0];
            return typeOf(bound instanceof ParameterizedType generic ? generic.getRawType() : bound, enclosing);
        } else if (type instanceof ParameterizedType generic) {
            ServedType raw = typeOf(generic.getRawType(), enclosing);
            Type[] arguments = generic.getActualTypeArguments();
            if (raw == null || raw.is(ServedType.STRUCT) || arguments.length != (raw.is(ServedType.MAP) ? 2 : 1)) {
                return raw;
            }
            ServedType first = typeOf(arguments[0], enclosing);
            ServedType last = arguments.length == 1 ? first : typeOf(arguments[1], enclosing);
            if (first == null || last == null) {
                return raw;
            }
            return raw.is(ServedType.MAP) ? ServedType.map(first, last) : ServedType.array(last);
        }
        if (!(type instanceof Class<?> plain)) {
            return null;
        }
        for (Map.Entry<String, List<Class<?>>> known : SQL_TYPES.entrySet()) {
            if (known.getValue().stream().anyMatch(each -> each.isAssignableFrom(plain))) {
                return ServedType.named(known.getKey());
            }
        }
        return plain.isRecord() ? structOf(plain, enclosing) : null;
    }

    private static ServedType structOf(Class<?> record, List<Class<?>> enclosing) {
        if (enclosing.contains(record)) {
            return ServedType.named(ServedType.STRUCT);
        }
        List<Class<?>> within = new ArrayList<>(enclosing);
        within.add(record);
        List<ServedType.Member> fields = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            ServedType type = typeOf(component.getGenericType(), within);
            if (type == null) {
                return ServedType.named(ServedType.STRUCT);
            }
            fields.add(new ServedType.Member(component.getName(), type));
        }
        return ServedType.struct(fields);
    }
}
