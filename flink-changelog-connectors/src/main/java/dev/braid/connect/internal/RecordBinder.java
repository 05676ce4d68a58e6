package dev.braid.connect.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fills a Java record from a row, matching components to fields by {@link Names#loose loose} name. */
public final class RecordBinder<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.of(
            int.class, text -> new BigDecimal(text).intValueExact(),
            Integer.class, text -> new BigDecimal(text).intValueExact(),
            long.class, text -> new BigDecimal(text).longValueExact(),
            Long.class, text -> new BigDecimal(text).longValueExact(),
            double.class, text -> new BigDecimal(text).doubleValue(),
            Double.class, text -> new BigDecimal(text).doubleValue(),
            boolean.class, RecordBinder::truth,
            Boolean.class, RecordBinder::truth,
            BigDecimal.class, BigDecimal::new);

    private final Class<T> type;
    private final String[] names;
    private final Class<?>[] types;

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
        lastFields = names.clone();
        for (int i = 0; i < types.length; i++) {
            Class<?> kind = types[i];
            if (!PARSERS.containsKey(kind) && !kind.isEnum() && kind != String.class && kind != Instant.class) {
                throw new IllegalArgumentException(type.getSimpleName() + "." + names[i] + " is a "
                        + kind.getSimpleName() + "; use String, int, long, double, boolean, their boxes, BigDecimal,"
                        + " Instant or an enum, or give a mapper");
            }
        }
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

    /** {@code times} gives the reader for a field's name. */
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
            arguments.add(convert(lastFields[i], row.text(lastFields[i]), types[i], times));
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

    private static @Nullable Object convert(
            String column, @Nullable String text, Class<?> kind, Function<String, TimeReader> times) {
        if (text == null || (kind == String.class ? text.isEmpty() : text.isBlank())) {
            if (kind.isPrimitive()) {
                throw new InputException("it has no value in column " + Names.quoted(column));
            }
            return null;
        }
        if (kind == String.class) {
            return text;
        }
        if (kind == Instant.class) {
            return Instant.ofEpochMilli(times.apply(column).read(column, text));
        }
        try {
            Function<String, Object> parser = PARSERS.get(kind);
            return parser == null ? constant(kind, text.strip()) : parser.apply(text.strip());
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new InputException(
                    Names.quoted(text) + " in column " + Names.quoted(column) + " is not a valid "
                            + kind.getSimpleName(),
                    e);
        }
    }

    private static Object constant(Class<?> kind, String text) {
        List<Object> constants = Arrays.asList(kind.getEnumConstants());
        List<String> spellings =
                constants.stream().map(constant -> ((Enum<?>) constant).name()).toList();
        String name = Names.find(spellings, text);
        if (name == null) {
            throw new IllegalArgumentException(text);
        }
        return constants.get(spellings.indexOf(name));
    }

    private static Object truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "1" -> true;
            case "false", "f", "no", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }
}
