package dev.braid.engine.keys;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A generated or a generic record of Avro's. Its schema settles how text and decimals are written, which leaves the
 * order of maps and the sign of zero. Avro is reached by reflection, so that other jobs need not have it.
 */
record AvroPart<T>(TypeSerializer<T> serializer, boolean byValue) implements KeyPart {
    static final String RECORD = "org.apache.avro.generic.IndexedRecord";

    private static final ClassValue<Optional<Access>> ACCESS = new ClassValue<>() {
        @Override
        protected Optional<Access> computeValue(Class<?> type) {
            if (type.getName().equals(RECORD)) {
                return Optional.of(Access.of(type));
            }
            return Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
                    .flatMap(parent -> get(parent).stream())
                    .findAny();
        }
    };

    private record Access(Method get, Method put, Method schema, Method fields) {
        static Access of(Class<?> record) {
            try {
                Method schema = record.getMethod("getSchema");
                return new Access(
                        record.getMethod("get", int.class),
                        record.getMethod("put", int.class, Object.class),
                        schema,
                        schema.getReturnType().getMethod("getFields"));
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException("This version of Avro is not supported", e);
            }
        }

        List<@Nullable Object> valuesOf(Object record) throws ReflectiveOperationException {
            int size = ((List<?>) fields.invoke(schema.invoke(record))).size();
            List<@Nullable Object> values = new ArrayList<>(size);
            for (int i = 0; i < size; i++) {
                values.add(get.invoke(record, i));
            }
            return values;
        }
    }

    static boolean isRecord(Class<?> type) {
        return ACCESS.get(type).isPresent();
    }

    @Override
    public boolean hasNull(Object value) throws ReflectiveOperationException {
        return any(value, Objects::isNull);
    }

    @Override
    @SuppressWarnings("unchecked") // The serializer refuses a value of another class.
    public Object canonical(Object value) throws ReflectiveOperationException {
        boolean varies = byValue && any(value, each -> each instanceof Map || isZero(each));
        return varies ? Objects.requireNonNull(settle(serializer.copy((T) value))) : value;
    }

    private static boolean any(@Nullable Object value, Predicate<@Nullable Object> test)
            throws ReflectiveOperationException {
        if (test.test(value)) {
            return true;
        } else if (value == null) {
            return false;
        }
        for (Object part : partsOf(value)) {
            if (any(part, test)) {
                return true;
            }
        }
        return false;
    }

    private static Collection<?> partsOf(Object value) throws ReflectiveOperationException {
        if (value instanceof Map<?, ?> map) {
            return map.values();
        } else if (value instanceof Collection<?> elements) {
            return elements;
        }
        Optional<Access> access = ACCESS.get(value.getClass());
        return access.isPresent() ? access.get().valuesOf(value) : List.of();
    }

    /** Changes records in place. */
    private static @Nullable Object settle(@Nullable Object value) throws ReflectiveOperationException {
        if (value == null) {
            return null;
        } else if (isZero(value)) {
            return value instanceof Float ? (Object) 0f : (Object) 0d;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, @Nullable Object> sorted = new TreeMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                sorted.put(entry.getKey().toString(), settle(entry.getValue()));
            }
            return sorted;
        }
        List<@Nullable Object> parts = new ArrayList<>();
        for (Object part : partsOf(value)) {
            parts.add(settle(part));
        }
        Optional<Access> access = ACCESS.get(value.getClass());
        for (int i = 0; access.isPresent() && i < parts.size(); i++) {
            access.get().put().invoke(value, i, parts.get(i));
        }
        return value instanceof Collection ? parts : value;
    }

    private static boolean isZero(@Nullable Object value) {
        return (value instanceof Double || value instanceof Float) && ((Number) value).doubleValue() == 0;
    }
}
