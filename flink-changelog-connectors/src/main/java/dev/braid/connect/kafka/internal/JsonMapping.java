package dev.braid.connect.kafka.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import com.fasterxml.jackson.databind.deser.std.NumberDeserializers;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedField;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Json;
import dev.braid.table.spi.Decimals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Jackson, set up so that a value is either read faithfully or refused with a reason. */
public final class JsonMapping<T> {
    private final Class<T> type;
    private final ObjectReader reader;
    private final ObjectWriter writer;

    public JsonMapping(Class<T> type) {
        ObjectMapper mapper = JsonMapper.builder()
                .addModule(new JavaTimeModule())
                .addModule(new SimpleModule()
                        .addSerializer(JsonRecord.class, new RecordWriter())
                        .addDeserializer(JsonRecord.class, new RecordReader())
                        .addDeserializer(BigDecimal.class, new DecimalReader()))
                .annotationIntrospector(new SnakeCaseAliases())
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES, MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
                .enable(
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.ACCEPT_FLOAT_AS_INT,
                        DeserializationFeature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS)
                .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .build();
        this.type = type;
        this.reader = mapper.readerFor(type);
        this.writer = mapper.writer();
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
            T value = reader.readValue(bytes);
            if (value == null) {
                throw new InputException("it is JSON's null, not a " + type.getSimpleName());
            }
            return value;
        } catch (JsonProcessingException e) {
            throw new InputException(problem(e), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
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

    private static final class RecordReader extends JsonDeserializer<JsonRecord> {
        @Override
        public JsonRecord deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (Json.readRow(parser) instanceof JsonRecord record) {
                return record;
            }
            throw JsonMappingException.from(parser, "a JSON object was expected");
        }
    }

    private static final class DecimalReader extends NumberDeserializers.BigDecimalDeserializer {
        private static final long serialVersionUID = 1L;

        @Override
        public @Nullable BigDecimal deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            BigDecimal number = super.deserialize(parser, context);
            if (number != null && !Decimals.fits(number)) {
                throw JsonMappingException.from(parser, number + " is too big: " + Decimals.LIMIT);
            }
            return number;
        }
    }
}
