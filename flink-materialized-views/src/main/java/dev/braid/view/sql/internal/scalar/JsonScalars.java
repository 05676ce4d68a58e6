package dev.braid.view.sql.internal.scalar;

import static dev.braid.view.sql.internal.scalar.ScalarForm.mended;
import static dev.braid.view.sql.internal.scalar.ScalarForm.own;
import static dev.braid.view.sql.internal.scalar.ScalarForm.standard;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Ints;
import dev.braid.connect.InputException;
import dev.braid.connect.spi.Names;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The functions of text that holds JSON. */
@SuppressWarnings("serial") // A body is serialized only with its job.
public final class JsonScalars {
    /** EXTRACTJSONFIELD, which Calcite plans as JSON_VALUE. */
    public static final List<ScalarForm> EXTRACT = List.of(mended(
            "EXTRACTJSONFIELD(json VARCHAR, path VARCHAR) VARCHAR",
            "What is at a path such as `$.a[0]`: text without its quotes, and anything else as JSON, null too."
                    + " Null if there is nothing",
            a -> {
                JsonNode found = JsonTrees.follow(tree(a), JsonTrees.requireSteps(a.text(1)));
                return found.isMissingNode() ? null : JsonTrees.name(found);
            }));

    static final List<ScalarForm> FORMS = List.of(
            EXTRACT.get(0),
            own(
                            "IS_JSON_STRING(text VARCHAR) BOOLEAN",
                            "Whether it is JSON. False for null",
                            a -> !a.isNull(0) && JsonTrees.isValid(a.text(0)))
                    .takingNulls(),
            standard("JSON_ARRAY(value, …)", "An array of those that are not null"),
            own(
                            "JSON_ARRAY_CONTAINS(json VARCHAR, value T) BOOLEAN",
                            "Whether it is an array with that scalar, which may be null",
                            a -> !a.isNull(0)
                                    && tree(a) instanceof ArrayNode array
                                    && array.valueStream().anyMatch(each -> is(each, a.get(1))))
                    .takingNulls(),
            own(
                    "JSON_ARRAY_LENGTH(json VARCHAR) INT",
                    "The number of elements, or null if it is no array",
                    a -> tree(a) instanceof ArrayNode array ? array.size() : null),
            own(
                    "JSON_CONCAT(json VARCHAR, [more VARCHAR, …]) VARCHAR",
                    "Objects merged, where the last wins, or else all as one array. Null if any is not JSON",
                    JsonScalars::concat),
            standard("JSON_DEPTH(json)", "How deep it nests, from 1"),
            standard("JSON_EXISTS(json, path)", "Whether the path leads to a value other than null"),
            mended(
                            "JSON_INSERT(json VARCHAR, [path VARCHAR, value ANY, …]) VARCHAR",
                            "With each value added, where there is none",
                            a -> changed(a, true, false))
                    .takingNulls(),
            own(
                    "JSON_ITEMS(json VARCHAR) ARRAY<VARCHAR>",
                    "Each element as JSON, or null if it is no array",
                    a -> tree(a) instanceof ArrayNode array
                            ? array.valueStream().map(JsonTrees::text).toList()
                            : null),
            own(
                    "JSON_KEYS(json VARCHAR) ARRAY<VARCHAR>",
                    "The names as they come, or null if it is no object",
                    a -> tree(a) instanceof ObjectNode object
                            ? object.propertyStream().map(Map.Entry::getKey).toList()
                            : null),
            standard("JSON_KEYS(json, path)", "The names of the object at a path, as the text of a JSON array"),
            standard("JSON_LENGTH(json, [path])", "The number of elements or names, or 1 for a scalar"),
            standard("JSON_OBJECT(name: value, …)", "An object"),
            standard("JSON_PRETTY(json)", "With line breaks and indentation"),
            standard("JSON_QUERY(json, path)", "The object or array at a path, with the standard's clauses"),
            own(
                    "JSON_RECORDS(json VARCHAR) MAP<VARCHAR, VARCHAR>",
                    "Each name with its value as `EXTRACTJSONFIELD` gives it, or null if it is no object",
                    JsonScalars::records),
            standard("JSON_REMOVE(json, path, …)", "Without what is at those paths"),
            mended(
                            "JSON_REPLACE(json VARCHAR, [path VARCHAR, value ANY, …]) VARCHAR",
                            "With each value in place of the one that is there",
                            a -> changed(a, false, true))
                    .takingNulls(),
            mended(
                            "JSON_SET(json VARCHAR, [path VARCHAR, value ANY, …]) VARCHAR",
                            "With each value added or put in place",
                            a -> changed(a, true, true))
                    .takingNulls(),
            standard("JSON_STORAGE_SIZE(json)", "The number of its bytes, without spaces"),
            standard("JSON_TYPE(json)", "Such as `OBJECT`, `ARRAY` or `STRING`"),
            standard(
                    "JSON_VALUE(json, path)",
                    "The scalar at a path, with the standard's clauses. Null for an object or array"),
            own(
                            "TO_JSON_STRING(value T) VARCHAR",
                            "Any value as JSON, with times as ISO text and bytes in base64",
                            a -> JsonTrees.text(JsonTrees.of(a.get(0), a.type(0))))
                    .takingNulls());

    private JsonScalars() {}

    private static JsonNode tree(ScalarArguments a) {
        return JsonTrees.parse(a.text(0));
    }

    private static boolean is(JsonNode node, @Nullable Object value) {
        if (value instanceof Number number) {
            return node.isNumber()
                    && Double.isFinite(number.doubleValue())
                    && node.decimalValue().compareTo(Values.decimal(number)) == 0;
        } else if (value instanceof Boolean truth) {
            return node.isBoolean() && node.booleanValue() == truth;
        }
        return value == null ? node.isNull() : value.equals(node.textValue());
    }

    private static @Nullable Object records(ScalarArguments a) {
        if (!(tree(a) instanceof ObjectNode object)) {
            return null;
        }
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        object.forEachEntry((name, value) -> map.put(name, JsonTrees.name(value)));
        return map;
    }

    private static @Nullable Object concat(ScalarArguments a) {
        ComputedSizes.requireShort(IntStream.range(0, a.size())
                .mapToDouble(i -> a.text(i).length())
                .sum());
        List<JsonNode> trees = IntStream.range(0, a.size())
                .mapToObj(i -> JsonTrees.parse(a.text(i)))
                .toList();
        if (trees.stream().anyMatch(JsonNode::isMissingNode)) {
            return null;
        } else if (trees.size() == 1) {
            return JsonTrees.text(trees.get(0));
        } else if (trees.stream().allMatch(JsonNode::isObject)) {
            ObjectNode merged = JsonTrees.NODES.objectNode();
            trees.forEach(tree -> merged.setAll((ObjectNode) tree));
            return JsonTrees.text(merged);
        }
        ArrayNode all = JsonTrees.NODES.arrayNode();
        trees.forEach(tree -> all.addAll(tree.isArray() ? tree.valueStream().toList() : List.of(tree)));
        return JsonTrees.text(all);
    }

    /** An index past an array's end adds to it. */
    private static @Nullable Object changed(ScalarArguments a, boolean adds, boolean replaces) {
        if (a.isNull(0)) {
            return null;
        }
        JsonNode tree = tree(a);
        if (tree.isMissingNode()) {
            throw new InputException(Names.quoted(a.text(0)) + " is not JSON");
        }
        for (int i = 1; i < a.size(); i += 2) {
            if (a.isNull(i)) {
                return null;
            }
            List<String> steps = JsonTrees.requireSteps(a.text(i));
            JsonNode value = JsonTrees.of(a.get(i + 1), a.type(i + 1));
            boolean there = !JsonTrees.follow(tree, steps).isMissingNode();
            if (there ? !replaces : !adds) {
                continue;
            } else if (steps.isEmpty()) {
                tree = value;
                continue;
            }
            String last = steps.get(steps.size() - 1);
            JsonNode parent = JsonTrees.follow(tree, steps.subList(0, steps.size() - 1));
            if (parent instanceof ObjectNode object) {
                object.set(last, value);
            } else if (parent instanceof ArrayNode array && there) {
                array.set(Integer.parseInt(last), value);
            } else if (parent instanceof ArrayNode array && Ints.tryParse(last) != null) {
                array.add(value);
            }
        }
        return JsonTrees.text(tree);
    }
}
