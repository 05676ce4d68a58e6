package dev.braid.engine.keys;

import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/** A POJO or a record. Only fields that can be null, or can have several forms, are ever read. For one thread. */
@SuppressWarnings({"ReferenceEquality", "serial"}) // A canonical part comes back as it is. The lists are serializable.
final class PojoPart<T> implements KeyPart {
    private static final long serialVersionUID = 1L;

    /** Java lets a field of these classes hold nothing that is not canonical. */
    private static final Set<Class<?>> PLAIN = Set.of(
            String.class,
            Long.class,
            Integer.class,
            Short.class,
            Byte.class,
            long.class,
            int.class,
            short.class,
            byte.class);

    private final Class<T> type;
    private final TypeSerializer<T> serializer;
    private final List<Member> nullable = new ArrayList<>();
    private final List<Member> variable = new ArrayList<>();

    /** Flink's {@link PojoField} can travel to the cluster, which a {@link Field} cannot. */
    private record Member(PojoField field, KeyPart part) implements Serializable {
        @Nullable
        Object in(Object pojo) throws IllegalAccessException {
            return field.getField().get(pojo);
        }
    }

    PojoPart(PojoTypeInfo<T> pojo, KeyParts parts) {
        type = pojo.getTypeClass();
        serializer = parts.serializer(pojo);
        for (int i = 0; i < pojo.getArity(); i++) {
            Member member = new Member(pojo.getPojoFieldAt(i), parts.of(pojo.getTypeAt(i)));
            Field field = member.field().getField();
            field.setAccessible(true);
            if (!field.getType().isPrimitive()) {
                nullable.add(member);
            }
            if (!PLAIN.contains(field.getType()) && !(member.part() instanceof OpaquePart)) {
                variable.add(member);
            }
        }
    }

    @Override
    public boolean hasNull(Object value) throws Exception {
        for (Member member : nullable) {
            if (member.part().isOrHasNull(member.in(value))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Object canonical(Object value) throws Exception {
        if (!type.isInstance(value)) {
            throw KeyCodec.wrongClass(value, type);
        } else if (variable.isEmpty()) {
            return value;
        }
        Map<Field, @Nullable Object> changed = new HashMap<>();
        for (Member member : variable) {
            Object field = member.in(value);
            Object canonical = member.part().canonicalOrNull(field);
            if (canonical != field) {
                changed.put(member.field().getField(), canonical);
            }
        }
        if (changed.isEmpty()) {
            return value;
        }
        return type.isRecord() ? recordWith(value, changed) : pojoWith(type.cast(value), changed);
    }

    private Object pojoWith(T value, Map<Field, @Nullable Object> changed) throws IllegalAccessException {
        T copy = serializer.copy(value);
        for (Map.Entry<Field, @Nullable Object> change : changed.entrySet()) {
            change.getKey().set(copy, change.getValue());
        }
        return copy;
    }

    private Object recordWith(Object value, Map<Field, @Nullable Object> changed) throws ReflectiveOperationException {
        RecordComponent[] components = type.getRecordComponents();
        Class<?>[] classes = new Class<?>[components.length];
        @Nullable Object[] arguments = new Object[components.length];
        for (int i = 0; i < components.length; i++) {
            Field field = type.getDeclaredField(components[i].getName());
            field.setAccessible(true);
            classes[i] = field.getType();
            arguments[i] = changed.getOrDefault(field, field.get(value));
        }
        Constructor<T> constructor = type.getDeclaredConstructor(classes);
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }
}
