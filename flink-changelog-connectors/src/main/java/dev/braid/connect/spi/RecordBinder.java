package dev.braid.connect.spi;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.engine.types.InferredTypes;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/** Fills a Java record from a row, matching components to fields by {@link Names#loose loose} name. */
public final class RecordBinder<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private final String[] names;
    private final Class<?>[] types;
    private final @Nullable ColumnType[] columnTypes;

    /** Each component's field in the previous row, which is nearly always its field in the next. */
    private final String[] lastFields;

    private transient @Nullable Constructor<T> constructor;

    public RecordBinder(Class<T> type) {
        if (!type.isRecord() || !Modifier.isPublic(type.getModifiers())) {
            throw new IllegalArgumentException(
                    type.getName() + " is not a public record; make it one, or give a mapper");
        }
        this.type = type;
        RecordComponent[] components = type.getRecordComponents();
        names = Arrays.stream(components).map(RecordComponent::getName).toArray(String[]::new);
        types = Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        columnTypes = Arrays.stream(types).map(ColumnType::of).toArray(ColumnType[]::new);
        lastFields = names.clone();
        for (int i = 0; i < types.length; i++) {
            Class<?> kind = types[i];
            if (!isScalar(kind) && !isListOfStrings(components[i])) {
                throw new IllegalArgumentException(type.getSimpleName() + "." + names[i] + " is a "
                        + kind.getSimpleName()
                        + "; use String, byte, short, int, long, float, double, boolean, their boxes,"
                        + " BigDecimal, Instant, LocalDate, LocalTime, LocalDateTime, byte[], JsonRecord,"
                        + " List<String> or an enum, or give a mapper");
            }
        }
    }

    /** Whether {@link #column} can make one from a single value. */
    public static boolean isScalar(Class<?> kind) {
        return ColumnType.of(kind) != null || kind.isEnum() || kind == JsonRecord.class;
    }

    /** The Flink type. Left to itself, Flink gives local dates and times to Kryo. */
    public static <T> TypeInformation<T> typeOf(Class<T> type) {
        TypeInformation<T> inferred = InferredTypes.of(type);
        if (!(inferred instanceof PojoTypeInfo<T> pojo)) {
            return InferredTypes.localTime(inferred);
        }
        Map<String, TypeInformation<?>> fields = new HashMap<>();
        for (String name : pojo.getFieldNames()) {
            fields.put(name, InferredTypes.localTime(pojo.getTypeAt(name)));
        }
        return Types.POJO(type, fields);
    }

    public List<String> components() {
        return List.of(names);
    }

    /** The fields that could fill a component: the one with its exact name, or else all with its loose name. */
    public static List<String> candidates(Collection<String> fields, String component) {
        if (fields.contains(component)) {
            return List.of(component);
        }
        String loose = Names.loose(component);
        return fields.stream().filter(field -> Names.loose(field).equals(loose)).toList();
    }

    /** Whether the row has a field for the component. */
    public static boolean fills(JsonRecord row, String component) {
        return !candidates(row.fields().keySet(), component).isEmpty();
    }

    /** One column as a component of this class would be filled. */
    public static @Nullable Object column(JsonRecord row, String column, Class<?> kind) {
        return value(column, row.get(column), kind, ColumnType.of(kind), TimeReader.UNSTATED);
    }

    /** For rows whose times need no stated format. */
    public T bind(JsonRecord row) {
        return bind(row, column -> TimeReader.UNSTATED);
    }

    /** Fills the record from {@link ColumnBinder plain values}. {@code times} gives the reader for a field's name. */
    public T bind(JsonRecord row, Function<String, TimeReader> times) {
        List<@Nullable Object> arguments = new ArrayList<>(names.length);
        for (int i = 0; i < names.length; i++) {
            if (!row.fields().containsKey(lastFields[i])) {
                List<String> found = candidates(row.fields().keySet(), names[i]);
                if (found.size() > 1) {
                    throw new InputException("any of the columns " + found + " could be " + names[i]);
                }
                lastFields[i] = found.isEmpty() ? names[i] : found.get(0);
            }
            String field = lastFields[i];
            arguments.add(value(field, row.fields().get(field), types[i], columnTypes[i], times.apply(field)));
        }
        try {
            if (constructor == null) {
                constructor = type.getDeclaredConstructor(types);
                constructor.setAccessible(true);
            }
            return constructor.newInstance(arguments.toArray());
        } catch (InvocationTargetException refused) {
            throw new InputException(type.getSimpleName() + " refuses it: " + refused.getCause(), refused);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot create a " + type.getName(), e);
        }
    }

    /**
     * A plain value as an instance of a component's class.
     *
     * @param type what {@link ColumnType#of(Class)} gives for that class
     */
    public static @Nullable Object value(
            String column, @Nullable Object plain, Class<?> kind, @Nullable ColumnType type, TimeReader times) {
        if (type == null) {
            return plain == null || (plain instanceof String text && text.isBlank())
                    ? null
                    : other(column, plain, kind);
        }
        boolean local = kind == LocalDateTime.class;
        Object value = ColumnBinder.read(column, plain, type, local ? times.in(ZoneOffset.UTC) : times);
        if (value == null && kind.isPrimitive()) {
            throw new InputException("it has no value in column " + Names.quoted(column));
        }
        return local && value instanceof Instant time ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : value;
    }

    private static Object other(String column, Object plain, Class<?> kind) {
        if (kind == JsonRecord.class) {
            return plain instanceof JsonRecord ? plain : JsonRecord.parse(ColumnBinder.text(plain));
        }
        if (kind == List.class && plain instanceof List<?> elements) {
            List<@Nullable String> texts = new ArrayList<>(elements.size());
            elements.forEach(element -> texts.add(element == null ? null : ColumnBinder.text(element)));
            return texts;
        }
        List<Object> constants = kind.isEnum() ? Arrays.asList(kind.getEnumConstants()) : List.of();
        List<String> spellings =
                constants.stream().map(constant -> ((Enum<?>) constant).name()).toList();
        String name = Names.find(spellings, ColumnBinder.text(plain).strip());
        if (name == null) {
            throw ColumnBinder.misfit(column, plain, "is not a valid " + kind.getSimpleName(), null);
        }
        return constants.get(spellings.indexOf(name));
    }

    private static boolean isListOfStrings(RecordComponent component) {
        return component.getType() == List.class
                && component.getGenericType() instanceof ParameterizedType list
                && list.getActualTypeArguments()[0].equals(String.class);
    }
}
