package dev.braid.engine.keys;

import dev.braid.engine.FlinkRelease;
import dev.braid.engine.types.CollectionTypes;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.util.Currency;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.BasicArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.EitherTypeInfo;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.ListTypeInfo;
import org.apache.flink.api.java.typeutils.MapTypeInfo;
import org.apache.flink.api.java.typeutils.ObjectArrayTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.SetTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.InstantiationUtil;

/** Analyses one key type while the job is built, and refuses it if equal values of it could be written differently. */
public final class KeyParts {
    /** See {@code BraidOptions.KEYS_BY_BYTES}. */
    public static final ConfigOption<List<String>> BY_BYTES = ConfigOptions.key("braid.keys.by-bytes")
            .stringType()
            .asList()
            .defaultValues()
            .withDescription("Classes whose values, as keys or parts of keys, are equal only if they serialize to the"
                    + " same bytes. It is read while the job is built.");

    /** Immutable, without caches and without shared references, so that Kryo writes equal values alike. */
    private static final Set<Class<?>> STEADY_UNDER_KRYO = Set.of(
            UUID.class,
            Boolean.class,
            Character.class,
            byte[].class,
            Instant.class,
            LocalDate.class,
            LocalTime.class,
            LocalDateTime.class,
            Duration.class,
            Period.class,
            Year.class,
            YearMonth.class,
            MonthDay.class,
            Currency.class,
            Locale.class);

    private final TypeInformation<?> whole;
    private final SerializerConfig config;
    private final List<String> listed;
    private final SortedSet<String> byValue = new TreeSet<>();
    private final SortedSet<String> byBytes = new TreeSet<>();

    KeyParts(TypeInformation<?> whole, StreamExecutionEnvironment env) {
        this.whole = whole;
        this.config = env.getConfig().getSerializerConfig();
        this.listed = env.getConfiguration().get(BY_BYTES);
    }

    /** Throws an {@link IllegalArgumentException}, with the remedy, for a type that cannot be a key. */
    public KeyPart of(TypeInformation<?> type) {
        Class<?> javaClass = type.getTypeClass();
        if (type instanceof KeyPart.Composite own) {
            return own.keyPart(this);
        } else if (javaClass.isAnnotationPresent(KeyedAs.class)) {
            KeyPart part = InstantiationUtil.instantiate(
                    javaClass.getAnnotation(KeyedAs.class).value());
            return comparesByValue(javaClass.getName()) ? part : new OpaquePart();
        } else if (type instanceof GenericTypeInfo<?>) {
            return underKryo(javaClass);
        } else if (type instanceof BasicTypeInfo<?>) {
            return scalar(javaClass);
        } else if (AvroPart.isRecord(javaClass)) {
            return new AvroPart<>(serializer(type), comparesByValue(AvroPart.RECORD));
        } else if (RowDataPart.describes(type)) {
            return new RowDataPart(type, this);
        } else if (type instanceof PojoTypeInfo<?> pojo) {
            return new PojoPart<>(pojo, this);
        } else if (type instanceof TupleTypeInfo<?> tuple) {
            return new Composites.OfTuple(fieldsOf(tuple));
        } else if (type instanceof RowTypeInfo row) {
            return new Composites.OfRow(
                    fieldsOf(row), List.of(row.getFieldNames()), comparesByValue(Row.class.getName()));
        } else if (type instanceof EitherTypeInfo<?, ?> either) {
            return new Composites.OfEither(of(either.getLeftType()), of(either.getRightType()));
        }
        return collection(type);
    }

    private KeyPart collection(TypeInformation<?> type) {
        if (type instanceof ListTypeInfo<?> list) {
            return new Composites.OfList(of(list.getElementTypeInfo()));
        } else if (!FlinkRelease.IS_1_20 && type instanceof SetTypeInfo<?> set) {
            return new Unordered.OfSet(elements(set.getElementTypeInfo(), Set.class));
        } else if (type instanceof MapTypeInfo<?, ?> map) {
            return new Unordered.OfMap(elements(map.getKeyTypeInfo(), Map.class), of(map.getValueTypeInfo()));
        } else if (type instanceof CollectionTypes.OfList<?> list) {
            return new Composites.OfList(of(list.elements));
        } else if (type instanceof CollectionTypes.OfMap<?, ?> map) {
            return new Unordered.OfMap(elements(map.keys, Map.class), of(map.values));
        } else if (type instanceof ObjectArrayTypeInfo<?, ?> array) {
            return new Composites.OfArray(of(array.getComponentInfo()));
        } else if (type instanceof BasicArrayTypeInfo<?, ?> array) {
            return new Composites.OfArray(of(array.getComponentInfo()));
        } else if (type.getTypeClass() == double[].class) {
            return new Composites.OfArray(scalar(Double.class));
        } else if (type.getTypeClass() == float[].class) {
            return new Composites.OfArray(scalar(Float.class));
        }
        return new OpaquePart();
    }

    private KeyPart scalar(Class<?> type) {
        if (type == String.class) {
            return new TextPart(String.class);
        }
        NumberPart number = NumberPart.of(type);
        return number == null || (number.hasSeveralForms() && !comparesByValue(type.getName()))
                ? new OpaquePart()
                : number;
    }

    private KeyPart underKryo(Class<?> type) {
        if (type == String.class || NumberPart.of(type) != null) {
            return scalar(type);
        } else if (TextPart.canMake(type)) {
            return comparesByValue(type.getName()) ? new TextPart(type) : new OpaquePart();
        } else if (type.isEnum() || STEADY_UNDER_KRYO.contains(type) || listed.contains(type.getName())) {
            return new OpaquePart();
        } else if (type == Object.class || type == Record.class || (type.isInterface() && isOfTheLanguage(type))) {
            throw refusal(
                    type.getName(),
                    "says nothing of what its values are. This is what Java infers for two selectors that return"
                            + " different types, such as a long and a String, a Utf8 and a String, or two records",
                    "Have every selector return one type, for example with toString()");
        }
        throw refusal(
                type.getName(),
                "is serialized by Kryo, which can write equal values as different bytes",
                "Have the selector return a number, a String, or a public record of such fields; or state a type that"
                        + " Flink serializes itself, such as Types.TUPLE(…), Types.ROW(…) or Types.LIST(…)");
    }

    private static boolean isOfTheLanguage(Class<?> type) {
        return type == Serializable.class || type.getPackageName().startsWith("java.lang");
    }

    /** Whether to make the class's values canonical. A restore checks the answer against that of the stored keys. */
    boolean comparesByValue(String className) {
        boolean wanted = !listed.contains(className);
        (wanted ? byValue : byBytes).add(className);
        return wanted;
    }

    IllegalArgumentException refusal(String className, String fault, String remedy) {
        String subject = whole.getTypeClass().getName().equals(className)
                ? className + " cannot be a key: it "
                : whole + " cannot be a key: its part " + className + " ";
        return new IllegalArgumentException(subject + fault + ". " + remedy + ". If equal keys always serialize to the"
                + " same bytes, or to keep the state of a job that ran with this key, add " + className + " to the"
                + " setting " + BY_BYTES.key());
    }

    <T> TypeSerializer<T> serializer(TypeInformation<T> type) {
        return type.createSerializer(config);
    }

    List<String> byValue() {
        return List.copyOf(byValue);
    }

    List<String> byBytes() {
        return List.copyOf(byBytes);
    }

    private <T> Unordered.Elements<T> elements(TypeInformation<T> type, Class<?> container) {
        return new Unordered.Elements<>(of(type), serializer(type), comparesByValue(container.getName()));
    }

    private List<KeyPart> fieldsOf(CompositeType<?> type) {
        return IntStream.range(0, type.getArity())
                .mapToObj(field -> of(type.getTypeAt(field)))
                .toList();
    }
}
