package dev.braid.view.sql.internal.scalar;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.primitives.Ints;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnTimes;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Json;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.SqlRow;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON as a tree: from text, from a value of any type, and along a path. */
public final class JsonTrees {
    static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private static final Pattern STEP = Pattern.compile(
            "\\.([\\p{L}\\p{Nd}_:@]++)|\\[([\\p{L}\\p{Nd}_]++)]|\\[\"((?:[^\"\\\\]++|\\\\[\"\\\\])*+)\"]");
    private static final Pattern ESCAPED = Pattern.compile("\\\\(.)");

    private JsonTrees() {}

    /** The value that the text starts with, or a missing node if that is not JSON. */
    static JsonNode parse(String text) {
        return parse(text, MAPPER.reader());
    }

    static boolean isValid(String text) {
        return !parse(text, MAPPER.reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS))
                .isMissingNode();
    }

    private static JsonNode parse(String text, ObjectReader reader) {
        Json.requireFewValues(text);
        try {
            return reader.readTree(text);
        } catch (JsonProcessingException | NumberFormatException e) {
            return MissingNode.getInstance();
        }
    }

    static String text(JsonNode tree) {
        String text = tree.toString();
        ComputedSizes.requireShort(text.length());
        return text;
    }

    /** The names and indexes of a path such as {@code $.a[0]["b c"]}, or null if it is not that simple. */
    public static @Nullable List<String> steps(String path) {
        List<String> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        for (int at = 1; at < path.length(); at = step.end()) {
            if (!step.region(at, path.length()).lookingAt()) {
                return null;
            }
            steps.add(
                    step.group(3) == null
                            ? Objects.requireNonNullElse(step.group(1), step.group(2))
                            : ESCAPED.matcher(step.group(3)).replaceAll("$1"));
        }
        return path.startsWith("$") ? steps : null;
    }

    static List<String> requireSteps(String path) {
        List<String> steps = steps(path);
        if (steps == null) {
            throw new InputException(
                    Names.quoted(path) + " is not a path of names and indexes, such as $.a[0][\"b c\"]");
        }
        return steps;
    }

    /** A missing node if there is none. */
    static JsonNode follow(JsonNode tree, List<String> steps) {
        JsonNode node = tree;
        for (String step : steps) {
            node = node.isArray() ? node.path(Objects.requireNonNullElse(Ints.tryParse(step), -1)) : node.path(step);
        }
        return node;
    }

    /** Times are ISO text, bytes are base64, and the names of an object are in order. */
    public static JsonNode of(@Nullable Object value, ColumnType type) {
        if (value == null) {
            return NODES.nullNode();
        }
        Map<String, JsonNode> fields = new TreeMap<>();
        if (value instanceof List<?> elements) {
            return NODES.arrayNode()
                    .addAll(elements.stream()
                            .map(element -> of(element, type.element()))
                            .toList());
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, entry) -> fields.put(name(of(key, type.key())), of(entry, type.element())));
        } else if (value instanceof SqlRow struct) {
            for (int i = 0; i < struct.size(); i++) {
                fields.put(
                        type.members().get(i).name(),
                        of(struct.get(i), type.members().get(i).type()));
            }
        } else {
            return scalar(value);
        }
        return NODES.objectNode().setAll(fields);
    }

    /** Text without its quotes, and anything else as JSON. */
    static String name(JsonNode node) {
        return node.isTextual() ? node.textValue() : text(node);
    }

    private static JsonNode scalar(Object value) {
        if (value instanceof BigDecimal number) {
            return NODES.rawValueNode(new RawValue(number.toPlainString()));
        } else if (value instanceof Boolean
                || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
            return NODES.rawValueNode(new RawValue(value.toString()));
        } else if (value instanceof byte[] bytes) {
            return NODES.textNode(Base64.getEncoder().encodeToString(bytes));
        }
        return NODES.textNode(
                value instanceof Instant time ? ColumnTimes.KSQLDB_TIMESTAMP.format(time) : value.toString());
    }
}
