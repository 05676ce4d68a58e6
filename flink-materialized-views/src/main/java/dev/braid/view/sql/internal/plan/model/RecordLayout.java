package dev.braid.view.sql.internal.plan.model;

import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.SourceClause.Format;
import dev.braid.view.sql.internal.plan.model.SourceClause.KeyFormat;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a relation's rows lie in the records of its topic, by the names and the defaults of ksqlDB.
 *
 * @param values the places of the columns that are in the record's value
 * @param wrapped false if the value is its one column's own, and not an object with one field
 * @param keptKey whether they are events with the key that they were read with, which may have been none
 */
@SuppressWarnings("serial") // The list is immutable.
public record RecordLayout(
        KeyFormat keyFormat,
        char keyDelimiter,
        Format valueFormat,
        char valueDelimiter,
        List<Integer> values,
        boolean wrapped,
        boolean keptKey)
        implements Serializable {
    public static final String WRAP = "WRAP_SINGLE_VALUE";

    /** No script can state this property. A result has it if its query has PARTITION BY. */
    public static final String REKEYED = "PARTITION BY";

    public static final List<String> PROPERTIES = List.of(
            "VALUE_FORMAT",
            "KEY_FORMAT",
            "FORMAT",
            "VALUE_DELIMITER",
            "KEY_DELIMITER",
            WRAP,
            "PARTITIONS",
            "REPLICAS",
            "RETENTION_MS");

    private static final List<String> FORMATS = List.of("JSON", "DELIMITED", "KAFKA", "AVRO", "PROTOBUF", "JSON_SR");

    /** Refuses a property that these formats or columns leave without effect. */
    public static RecordLayout of(Relation relation) {
        With with = relation.with();
        KeyFormat keyFormat = keyFormat(with, relation);
        Format valueFormat = valueFormat(with);
        List<Integer> values = valuePlaces(relation, keyFormat);
        if (valueFormat == Format.KAFKA && values.size() != 1) {
            throw with.refuse(
                    formatProperty(with, "VALUE"),
                    "the KAFKA format holds one column, and the value has " + values.size() + "; use JSON");
        }
        boolean wrapped = with.choice(WRAP, "TRUE", "TRUE", "FALSE").equals("TRUE");
        if (with.has(WRAP) && values.size() != 1) {
            throw with.refuse(WRAP, WRAP + " is for a value of one column, and this has " + values.size());
        } else if (with.has(WRAP) && !allows(valueFormat, wrapped)) {
            throw with.refuse(
                    WRAP, valueFormat + (wrapped ? " never" : " always") + " wraps a value; leave out " + WRAP);
        }
        return new RecordLayout(
                keyFormat,
                delimiter(with, "KEY", keyFormat == KeyFormat.DELIMITED),
                valueFormat,
                delimiter(with, "VALUE", valueFormat == Format.DELIMITED),
                values,
                wrapped,
                relation.stream() && !with.has(REKEYED));
    }

    /** Whether its value is one column, in a format that can hold that either wrapped or bare. */
    public boolean mayWrapOrNot() {
        return values.size() == 1 && allows(valueFormat, false) && allows(valueFormat, true);
    }

    /** Checks the properties that need no columns. */
    public static void check(With with) {
        with.count("PARTITIONS");
        with.count("REPLICAS");
        retention(with);
        if (with.has("FORMAT") && with.has("KEY_FORMAT") && with.has("VALUE_FORMAT")) {
            throw with.refuse("FORMAT", "KEY_FORMAT and VALUE_FORMAT leave nothing to FORMAT; leave it out");
        }
    }

    /** In milliseconds, -1 for ever, or null if it is not stated. */
    public static @Nullable Long retention(With with) {
        String text = with.text("RETENTION_MS");
        if (text != null && !text.matches("-1|[1-9]\\d{0,17}")) {
            throw with.refuse("RETENTION_MS", "RETENTION_MS must be a number of milliseconds, or -1 for ever");
        }
        return text == null ? null : Long.valueOf(text);
    }

    /** JSON unless another is stated. */
    public static Format valueFormat(With with, String... further) {
        String property = formatProperty(with, "VALUE");
        if (with.text(property, "").equalsIgnoreCase("PROTOBUF_NOSR")) {
            throw with.refuse(property, "PROTOBUF_NOSR is not supported; use PROTOBUF, with a schema registry");
        }
        List<String> choices = new ArrayList<>(FORMATS);
        choices.addAll(2, List.of(further));
        return Format.valueOf(with.choice(property, "JSON", choices.toArray(String[]::new)));
    }

    static String formatProperty(With with, String part) {
        return with.has(part + "_FORMAT") ? part + "_FORMAT" : "FORMAT";
    }

    /** Whether a key of these columns can be written in the format, as far as ksqlDB could read it. */
    public static boolean holds(KeyFormat format, List<Column> key) {
        boolean nested = key.stream().anyMatch(column -> column.type().kind().isNested());
        return switch (format) {
            case NONE -> key.isEmpty();
            case KAFKA -> key.size() <= 1 && !nested;
            case DELIMITED -> !nested;
            default -> true;
        };
    }

    public static List<Integer> valuePlaces(Relation relation, KeyFormat keyFormat) {
        return IntStream.range(0, relation.columns().size())
                .filter(column -> keyFormat == KeyFormat.NONE || !relation.key().contains(column))
                .filter(column -> !relation.columns().get(column).isHeader())
                .boxed()
                .toList();
    }

    public static KeyFormat keyFormat(With with, Relation relation) {
        String property = formatProperty(with, "KEY");
        String otherwise = holds(KeyFormat.KAFKA, relation.keyColumns()) ? "KAFKA" : "JSON";
        String[] choices = Stream.concat(FORMATS.stream(), Stream.of("NONE")).toArray(String[]::new);
        KeyFormat format = KeyFormat.valueOf(with.choice(property, otherwise, choices));
        if (format == KeyFormat.KAFKA && relation.key().size() > 1) {
            throw with.refuse(property, "the KAFKA format holds one column; use JSON for a key of several");
        } else if (format == KeyFormat.NONE && relation.isView()) {
            throw with.refuse(property, "a view's records need keys, so its KEY_FORMAT cannot be NONE");
        }
        return format;
    }

    private static boolean allows(Format format, boolean wrapped) {
        return wrapped ? format != Format.DELIMITED && format != Format.KAFKA : format != Format.PROTOBUF;
    }

    private static char delimiter(With with, String part, boolean delimited) {
        String name = part + "_DELIMITER";
        String text = with.text(name, ",");
        String delimiter = text.equalsIgnoreCase("TAB") ? "\t" : text.equalsIgnoreCase("SPACE") ? " " : text;
        if (with.has(name) && !delimited) {
            throw with.refuse(name, name + " needs " + part + "_FORMAT='DELIMITED'");
        } else if (delimiter.length() != 1 || "\"\r\n".contains(delimiter)) {
            throw with.refuse(name, name + " must be TAB, SPACE or one character, and no quote");
        }
        return delimiter.charAt(0);
    }
}
