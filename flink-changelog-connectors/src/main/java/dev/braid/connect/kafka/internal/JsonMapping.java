package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.connect.kafka.KafkaRecord;
import dev.braid.connect.spi.AbsentColumns;
import dev.braid.connect.spi.ConnectValues;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.RecordBinder;
import dev.braid.connect.spi.TimeReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Jackson, set up so that a value is either read faithfully or refused with a reason. */
public final class JsonMapping<T> {
    private static final byte[] WRAPPER = "{\"schema\":".getBytes(UTF_8);

    private final Class<T> type;
    private final ObjectReader reader;
    private final ObjectWriter writer;

    private final boolean unwraps;
    private final AbsentColumns absent;

    public JsonMapping(Class<T> type, TimeReader times) {
        ObjectMapper mapper = JsonMapper.builder()
                .addModule(new JavaTimeModule())
                .addModule(new SimpleModule()
                        .addSerializer(JsonRecord.class, new RecordWriter())
                        .addSerializer(KafkaRecord.class, new PartWriter<>(row -> ((KafkaRecord<?>) row).value()))
                        .addSerializer(KafkaHeaders.class, new PartWriter<>(KafkaHeaders::toJson))
                        .addDeserializer(JsonRecord.class, new RecordReader())
                        .setDeserializerModifier(new BoundScalars(times)))
                .annotationIntrospector(new SnakeCaseAliases())
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES, MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .enable(
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .build();
        this.type = type;
        this.reader = mapper.readerFor(type);
        this.writer = mapper.writer();
        List<BeanPropertyDefinition> found = RecordBinder.isScalar(type)
                        || type.isArray()
                        || type.getName().startsWith("java.")
                ? List.of()
                : mapper.getDeserializationConfig().introspect(mapper.constructType(type)).findProperties().stream()
                        .filter(BeanPropertyDefinition::couldDeserialize)
                        .toList();
        this.unwraps = !found.isEmpty()
                && found.stream().map(BeanPropertyDefinition::getName).noneMatch(ConnectValues::readsWrapper);
        this.absent = new AbsentColumns(
                "a topic of " + type.getSimpleName(),
                found.stream()
                        .filter(property -> !property.getPrimaryMember().hasAnnotation(JsonAlias.class)
                                && !property.getPrimaryMember().hasAnnotation(JsonUnwrapped.class))
                        .map(BeanPropertyDefinition::getName)
                        .toList());
    }

    public T read(byte[] bytes) {
        if (bytes.length == 0) {
            throw new InputException("it is empty, which is not JSON; a tombstone has a null value");
        }
        if (bytes[0] == 0) {
            throw new InputException("it starts with a zero byte, as records of a schema registry do, and is not plain"
                    + " JSON; give the deserializer of its format");
        }
        Json.requireFewValues(bytes);
        try {
            byte[] json = unwraps && startsAsWrapper(bytes) ? unwrapped(bytes) : bytes;
            T value = reader.readValue(json);
            if (value == null) {
                throw new InputException("it is JSON's null, not a " + type.getSimpleName());
            }
            if (absent.isSampling()) {
                sample(json);
            }
            return value;
        } catch (JsonProcessingException e) {
            throw new InputException(problem(e), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean startsAsWrapper(byte[] bytes) {
        return bytes.length > WRAPPER.length && Arrays.equals(bytes, 0, WRAPPER.length, WRAPPER, 0, WRAPPER.length);
    }

    private byte[] unwrapped(byte[] bytes) throws IOException {
        return Json.write(
                ConnectValues.unwrapped(reader.forType(JsonRecord.class).readValue(bytes)));
    }

    private void sample(byte[] json) throws IOException {
        // A class with a creator or a deserializer of its own may be read from something else than an object.
        if (json[0] == '{') {
            absent.see(reader.forType(JsonRecord.class).readValue(json), RecordBinder::fills);
        }
    }

    public byte[] write(T value) {
        try {
            return value instanceof JsonRecord ? value.toString().getBytes(UTF_8) : writer.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException("cannot write a " + type.getName() + " as JSON", e);
        }
    }

    private String problem(JsonProcessingException e) {
        if (!(e instanceof JsonMappingException mapping)) {
            return "it " + Json.problem(e);
        }
        if (e.getCause() instanceof StreamReadException syntax) {
            return "it " + Json.problem(syntax);
        }
        String path = mapping.getPath().stream()
                .map(step -> step.getFieldName() == null ? String.valueOf(step.getIndex()) : step.getFieldName())
                .collect(Collectors.joining("."));
        String detail = e.getOriginalMessage().split(" \\((?:set |bound as|but could|although)", 2)[0];
        return "it is not a valid " + type.getSimpleName() + (path.isEmpty() ? "" : " at field " + path) + ": "
                + detail;
    }

    private static final class SnakeCaseAliases extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

        @Override
        public @Nullable List<PropertyName> findPropertyAliases(Annotated member) {
            List<PropertyName> declared = super.findPropertyAliases(member);
            String name = member instanceof AnnotatedField ? member.getName() : componentName(member);
            String snake = name.replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_");
            return declared != null || snake.equals(name) ? declared : List.of(PropertyName.construct(snake));
        }

        private static String componentName(Annotated member) {
            if (member instanceof AnnotatedParameter parameter) {
                RecordComponent[] components = parameter.getDeclaringClass().getRecordComponents();
                if (components != null
                        && components.length == parameter.getOwner().getParameterCount()) {
                    return components[parameter.getIndex()].getName();
                }
            }
            return "";
        }
    }

    private static final class RecordWriter extends JsonSerializer<JsonRecord> {
        @Override
        public void serialize(JsonRecord record, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeRawValue(record.toString());
        }
    }

    /** Writes what a function takes from an object, in the object's place. */
    private static final class PartWriter<T> extends JsonSerializer<T> {
        private final Function<T, Object> part;

        PartWriter(Function<T, Object> part) {
            this.part = part;
        }

        @Override
        public void serialize(T whole, JsonGenerator out, SerializerProvider provider) throws IOException {
            provider.defaultSerializeValue(part.apply(whole), out);
        }
    }

    private static final class RecordReader extends JsonDeserializer<JsonRecord> {
        @Override
        public JsonRecord deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (Json.readRow(parser) instanceof JsonRecord record) {
                return record;
            }
            throw JsonMappingException.from(parser, "a JSON object was expected");
        }
    }
}
