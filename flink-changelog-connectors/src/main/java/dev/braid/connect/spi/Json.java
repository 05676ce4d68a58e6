package dev.braid.connect.spi;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** Converts between JSON text and the values of a {@link JsonRecord}. */
public final class Json {
    /** The most characters in a row of any format. */
    public static final int LONGEST_ROW = 16 * 1024 * 1024;

    public static final int DEEPEST_NESTING = 200;

    /** In one row, at any depth. On the heap a value takes up to a hundred times the length of its text. */
    public static final int MOST_VALUES = 1_000_000;

    private static final String TOO_MANY_VALUES = "a row may have " + MOST_VALUES + " values";

    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxStringLength(LONGEST_ROW).build())
            .build();

    private Json() {}

    public static JsonParser parser(Reader text) throws IOException {
        return FACTORY.createParser(text);
    }

    public static JsonRecord parseObject(String json) {
        return parseObject(json, MOST_VALUES);
    }

    /** For a record that is already in a job or its state, and may have been joined from several rows. */
    public static JsonRecord parseOwn(String json) {
        return parseObject(json, Long.MAX_VALUE);
    }

    /** The refusal of a row, in any format, that has more than {@link #MOST_VALUES}. */
    public static InputException tooManyValues() {
        return new InputException("it is too big: " + TOO_MANY_VALUES);
    }

    /** Refuses a text with too many values for a row, before another parser builds them all. */
    public static void requireFewValues(String json) {
        if (json.length() > MOST_VALUES) {
            requireFewValues(() -> FACTORY.createParser(json));
        }
    }

    /** As {@link #requireFewValues(String)}, for JSON in UTF-8. */
    public static void requireFewValues(byte[] json) {
        if (json.length > MOST_VALUES) {
            requireFewValues(() -> FACTORY.createParser(json));
        }
    }

    private static void requireFewValues(SupplierWithException<JsonParser, IOException> json) {
        try (JsonParser parser = json.get()) {
            parser.disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
            int values = 0;
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if ((token.isScalarValue() || token.isStructStart()) && ++values > MOST_VALUES) {
                    throw tooManyValues();
                }
            }
        } catch (IOException ignored) {
            // The other parser stops at the same fault, and reports it.
        }
    }

    /**
     * Reads one JSON value of any kind, as a plain value.
     *
     * @throws InputException if the text is anything else
     */
    public static @Nullable Object parseValue(String json) {
        try (JsonParser parser = FACTORY.createParser(json)) {
            if (parser.nextToken() == null) {
                throw new InputException("it is empty, which is not valid JSON");
            }
            Object value = read(parser, new Allowance(Long.MAX_VALUE, MOST_VALUES), 0);
            if (parser.nextToken() != null) {
                throw new InputException(Names.quoted(json) + " has more after its JSON value");
            }
            return value;
        } catch (JsonProcessingException e) {
            throw new InputException(Names.quoted(json) + " " + problem(e), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonRecord parseObject(String json, long mostValues) {
        try (JsonParser parser = FACTORY.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new InputException(Names.quoted(json) + " is not a JSON object");
            }
            JsonRecord record = readObject(parser, new Allowance(Long.MAX_VALUE, mostValues - 1), 1);
            if (parser.nextToken() != null) {
                throw new InputException(Names.quoted(json) + " has more after its JSON object");
            }
            return record;
        } catch (JsonProcessingException e) {
            throw new InputException(Names.quoted(json) + " " + problem(e), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the value that starts at the parser's current token, within the limits of one row. */
    public static @Nullable Object readRow(JsonParser parser) throws IOException {
        return read(parser, new Allowance(parser.currentTokenLocation().getCharOffset() + LONGEST_ROW, MOST_VALUES), 0);
    }

    /** The rest of a sentence that starts with the faulty text, without the parser's advice to programmers. */
    public static String problem(JsonProcessingException e) {
        String message =
                e.getOriginalMessage().split(": enable | \\((?:start marker|for |not recognized)|, from `", 2)[0];
        return (e instanceof StreamConstraintsException ? "is too big: " : "is not valid JSON: ") + message;
    }

    public static byte[] write(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
            write(value, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static @Nullable Object read(JsonParser parser, Allowance allowance, int depth) throws IOException {
        if (depth > DEEPEST_NESTING) {
            throw new StreamConstraintsException("it is nested more than " + DEEPEST_NESTING + " deep");
        }
        allowance.takeValue(parser);
        return switch (parser.currentToken()) {
            case START_OBJECT -> readObject(parser, allowance, depth + 1);
            case START_ARRAY -> {
                List<@Nullable Object> elements = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    elements.add(read(parser, allowance, depth + 1));
                }
                yield elements;
            }
            case VALUE_STRING -> parser.getText();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new JsonNumber(parser.getText());
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NULL -> null;
            default -> throw new JsonParseException(parser, "expected a value");
        };
    }

    private static JsonRecord readObject(JsonParser parser, Allowance allowance, int depth) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            fields.put(name, read(parser, allowance, depth));
        }
        return JsonRecord.of(fields);
    }

    private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
        if (value instanceof String text) {
            out.writeString(text);
        } else if (value instanceof JsonNumber number) {
            out.writeNumber(number.text());
        } else if (value instanceof Boolean truth) {
            out.writeBoolean(truth);
        } else if (value instanceof JsonRecord record) {
            out.writeStartObject();
            for (Map.Entry<String, @Nullable Object> field : record.fields().entrySet()) {
                out.writeFieldName(field.getKey());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> elements) {
            out.writeStartArray();
            for (Object element : elements) {
                write(element, out);
            }
            out.writeEndArray();
        } else {
            out.writeNull();
        }
    }

    /** What is left of one row's limits. */
    private static final class Allowance {
        private final long lastOffset;
        private long values;

        Allowance(long lastOffset, long values) {
            this.lastOffset = lastOffset;
            this.values = values;
        }

        void takeValue(JsonParser parser) throws StreamConstraintsException {
            if (--values < 0) {
                throw new StreamConstraintsException(TOO_MANY_VALUES);
            }
            if (lastOffset != Long.MAX_VALUE && parser.currentLocation().getCharOffset() > lastOffset) {
                throw new StreamConstraintsException("a row may have " + LONGEST_ROW + " characters");
            }
        }
    }
}
