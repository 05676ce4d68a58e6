package dev.braid.connect.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.connect.spi.TimeReader;
import dev.braid.table.spi.Decimals;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.jspecify.annotations.Nullable;

/** Fills a Java record from a row, matching components to fields by {@link Names#loose loose} name. */
public final class RecordBinder<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.ofEntries(
            parser(text -> Decimals.parse(text).shortValueExact(), short.class),
            parser(text -> Decimals.parse(text).shortValueExact(), Short.class),
            parser(text -> Decimals.parse(text).intValueExact(), int.class),
            parser(text -> Decimals.parse(text).intValueExact(), Integer.class),
            parser(text -> Decimals.parse(text).longValueExact(), long.class),
            parser(text -> Decimals.parse(text).longValueExact(), Long.class),
            parser(text -> (float) real(text), float.class),
            parser(text -> (float) real(text), Float.class),
            parser(RecordBinder::real, double.class),
            parser(RecordBinder::real, Double.class),
            parser(RecordBinder::truth, boolean.class),
            parser(RecordBinder::truth, Boolean.class),
            parser(Decimals::parse, BigDecimal.class),
            parser(RecordBinder::instant, Instant.class),
            parser(LocalDate::parse, LocalDate.class),
            parser(LocalTime::parse, LocalTime.class),
            parser(text -> LocalDateTime.parse(text.replace(' ', 'T')), LocalDateTime.class),
            parser(text -> Base64.getDecoder().decode(text), byte[].class),
            parser(JsonRecord::parse, JsonRecord.class));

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
            if (!isScalar(kind) && !isListOfStrings(components[i])) {
                throw new IllegalArgumentException(type.getSimpleName() + "." + names[i] + " is a "
                        + kind.getSimpleName() + "; use String, short, int, long, float, double, boolean, their boxes,"
                        + " BigDecimal, Instant, LocalDate, LocalTime, LocalDateTime, byte[], JsonRecord,"
                        + " List<String> or an enum, or give a mapper");
            }
        }
    }

    /** Whether {@link #exact} can make one from a single value. */
    public static boolean isScalar(Class<?> kind) {
        return PARSERS.containsKey(kind) || kind.isEnum() || kind == String.class;
    }

    /** The Flink type. Left to itself, Flink gives local dates and times to Kryo. */
    public static <T> TypeInformation<T> typeOf(Class<T> type) {
        TypeInformation<T> inferred = TypeInformation.of(type);
        if (!(inferred instanceof PojoTypeInfo<T> pojo)) {
            return withoutKryo(inferred);
        }
        Map<String, TypeInformation<?>> fields = new HashMap<>();
        for (String name : pojo.getFieldNames()) {
            fields.put(name, withoutKryo(pojo.getTypeAt(name)));
        }
        return Types.POJO(type, fields);
    }

    private static <T> TypeInformation<T> withoutKryo(TypeInformation<T> type) {
        Class<T> kind = type.getTypeClass();
        for (TypeInformation<?> local : List.of(Types.LOCAL_DATE, Types.LOCAL_TIME, Types.LOCAL_DATE_TIME)) {
            if (local.getTypeClass() == kind) {
                @SuppressWarnings("unchecked") // It is the type of this very class.
                TypeInformation<T> same = (TypeInformation<T>) local;
                return same;
            }
        }
        return type;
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
        return create(row, times);
    }

    /** For rows from a database: an empty string stays one, and an Instant is ISO-8601 and keeps every digit. */
    public T bindExact(JsonRecord row) {
        return create(row, null);
    }

    /** One column as {@link #bindExact} would fill a component of this class. */
    public static @Nullable Object exact(JsonRecord row, String column, Class<?> kind) {
        return convert(row, column, kind, null);
    }

    private T create(JsonRecord row, @Nullable Function<String, TimeReader> times) {
        List<@Nullable Object> arguments = new ArrayList<>(names.length);
        for (int i = 0; i < names.length; i++) {
            if (!row.fields().containsKey(lastFields[i])) {
                List<String> found = candidates(row.fields().keySet(), names[i]);
                if (found.size() > 1) {
                    throw new InputException("any of the columns " + found + " could be " + names[i]);
                }
                lastFields[i] = found.isEmpty() ? names[i] : found.get(0);
            }
            arguments.add(convert(row, lastFields[i], types[i], times));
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
            JsonRecord row, String column, Class<?> kind, @Nullable Function<String, TimeReader> times) {
        String text = row.text(column);
        if (text == null || (times != null && (kind == String.class ? text.isEmpty() : text.isBlank()))) {
            if (kind.isPrimitive()) {
                throw new InputException("it has no value in column " + Names.quoted(column));
            }
            return null;
        }
        if (kind == String.class) {
            return text;
        }
        if (kind == Instant.class && times != null) {
            return Instant.ofEpochMilli(times.apply(column).read(column, text));
        }
        if (kind == List.class && row.get(column) instanceof List<?> elements) {
            List<@Nullable String> texts = new ArrayList<>(elements.size());
            elements.forEach(element -> texts.add(element == null ? null : element.toString()));
            return texts;
        }
        try {
            Function<String, Object> parser = PARSERS.get(kind);
            return parser == null ? constant(kind, text.strip()) : parser.apply(text.strip());
        } catch (Decimals.TooLong e) {
            throw new InputException(
                    Names.quoted(text) + " in column " + Names.quoted(column) + " is too big: " + e.getMessage(), e);
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new InputException(
                    Names.quoted(text) + " in column " + Names.quoted(column) + " is not a valid "
                            + kind.getSimpleName(),
                    e);
        }
    }

    private static Object constant(Class<?> kind, String text) {
        List<Object> constants = kind.isEnum() ? Arrays.asList(kind.getEnumConstants()) : List.of();
        List<String> spellings =
                constants.stream().map(constant -> ((Enum<?>) constant).name()).toList();
        String name = Names.find(spellings, text);
        if (name == null) {
            throw new IllegalArgumentException(text);
        }
        return constants.get(spellings.indexOf(name));
    }

    private static Map.Entry<Class<?>, Function<String, Object>> parser(Function<String, Object> parse, Class<?> kind) {
        return Map.entry(kind, parse);
    }

    private static boolean isListOfStrings(RecordComponent component) {
        return component.getType() == List.class
                && component.getGenericType() instanceof ParameterizedType list
                && list.getActualTypeArguments()[0].equals(String.class);
    }

    private static double real(String text) {
        return switch (text) {
            case "NaN", "Infinity", "-Infinity" -> Double.parseDouble(text);
            default -> Decimals.parse(text).doubleValue();
        };
    }

    /** A time without a zone is in UTC. */
    private static Object instant(String text) {
        TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parse(text);
        return time.isSupported(ChronoField.INSTANT_SECONDS)
                ? Instant.from(time)
                : LocalDateTime.from(time).toInstant(ZoneOffset.UTC);
    }

    private static Object truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "1" -> true;
            case "false", "f", "no", "0" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }
}
