package dev.braid.connect.debezium.internal;

import dev.braid.connect.InputException;
import dev.braid.connect.JsonNumber;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.TableSpec;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.Names;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's connector has no placeholder for {@code varbit}, or for arrays of floats, decimals, booleans, times and
 * {@code smallint}. It writes null for a large one that did not change, just as for one that was set to null.
 *
 * <p>An event lists its null columns that may be such, each with whether a schema says that it is.
 */
public final class NullArrays {
    /** PostgreSQL moves values out of a row of 2 kB. Sizes here are estimates, and the row may have shrunk since. */
    private static final int LARGE_ROW_BYTES = 1_500;

    /** The size of an array's header, and the most that a value takes which is too short to be kept. */
    private static final int SMALL_BYTES = 24;

    private static final int ELEMENT_BYTES = 8;

    /** Holds the number of the row's columns, under a name that no column has. */
    private static final String COLUMNS = Gaps.FIELD;

    private static final Set<String> WITH_PLACEHOLDER = Set.of("string", "int32", "int64", "bytes");

    private final Set<String> affected = new HashSet<>();
    private @Nullable JsonRecord struct;

    /**
     * The row's null columns that may be unchanged, or null if it has none.
     *
     * @param columns how many the record has, wanted or not
     */
    @SuppressWarnings("ReferenceEquality") // Only a shortcut: an equal schema is merely looked at again.
    public @Nullable JsonRecord in(JsonRecord row, int columns, @Nullable JsonRecord schema) {
        if (schema != null && schema != struct) {
            affected.clear();
            for (JsonRecord field : EnvelopeFields.objects(schema, "fields")) {
                if (lacksPlaceholder(field)) {
                    affected.add(String.valueOf(field.fields().get("field")));
                }
            }
            struct = schema;
        }
        Map<String, Object> nulls = new LinkedHashMap<>();
        row.fields().forEach((name, value) -> {
            if (value == null
                    && (schema == null || affected.contains(name))
                    && !Gaps.names(row).contains(name)) {
                nulls.put(name, schema != null);
            }
        });
        if (nulls.isEmpty()) {
            return null;
        }
        nulls.put(COLUMNS, new JsonNumber(Integer.toString(columns)));
        return JsonRecord.of(nulls);
    }

    private static boolean lacksPlaceholder(JsonRecord field) {
        if (!(field.fields().get("items") instanceof JsonRecord items)) {
            return "io.debezium.data.Bits".equals(field.fields().get("name"));
        }
        String name = String.valueOf(items.fields().get("name"));
        return !WITH_PLACEHOLDER.contains(String.valueOf(items.fields().get("type")))
                || name.endsWith(".Decimal")
                || name.contains("Time");
    }

    /** Whether the table says of one of these columns that its null means unchanged. */
    static boolean anyDeclared(@Nullable JsonRecord unsure, TableSpec spec) {
        Set<String> large = spec.large();
        return unsure != null
                && large != null
                && unsure.fields().keySet().stream()
                        .filter(name -> !name.equals(COLUMNS))
                        .map(Names::loose)
                        .anyMatch(large::contains);
    }

    /**
     * The row with the values of its declared large columns put back.
     *
     * @param kept the large values that the row had before
     * @throws InputException if a null has two readings, and the table does not say which holds
     */
    static JsonRecord settle(JsonRecord row, @Nullable JsonRecord unsure, JsonRecord kept, TableSpec spec) {
        if (unsure == null || kept.fields().isEmpty()) {
            return row;
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(row.fields());
        unsure.fields().forEach((name, bySchema) -> {
            Object old = kept.fields().get(name);
            if (old != null
                    && (Boolean.TRUE.equals(bySchema) || (isArrayWithoutText(old) && !holdsIntegers(name, spec)))) {
                if (spec.large() != null) {
                    fields.put(name, old);
                } else if (mayHaveMovedOut(old, kept, EnvelopeFields.number(unsure, COLUMNS, 0))) {
                    throw ambiguous(spec.topic(), name);
                }
            }
        });
        return JsonRecord.of(fields);
    }

    /** The largest value moves out first, and the next only while the row is still too large. */
    private static boolean mayHaveMovedOut(Object value, JsonRecord kept, long columns) {
        long size = bytes(value);
        long row = SMALL_BYTES * Math.max(0, columns - kept.fields().size());
        for (Object other : kept.fields().values()) {
            row += Math.min(bytes(other), size);
        }
        return row >= LARGE_ROW_BYTES;
    }

    private static long bytes(@Nullable Object value) {
        return value instanceof List<?> elements
                ? SMALL_BYTES
                        + elements.stream()
                                .mapToLong(each -> Math.max(ELEMENT_BYTES, bytes(each)))
                                .sum()
                : String.valueOf(value).length();
    }

    /** Arrays of these have a placeholder, but without a schema they look like those of smallint. */
    private static boolean holdsIntegers(String column, TableSpec spec) {
        ColumnType type = spec.declared(column).type();
        return type != null && (type.kind() == ColumnType.Kind.INTEGER || type.kind() == ColumnType.Kind.BIGINT);
    }

    private static boolean isArrayWithoutText(Object value) {
        return value instanceof List<?> elements
                && elements.stream()
                        .filter(Objects::nonNull)
                        .anyMatch(element -> !(element instanceof String text) || Gaps.isTime(text));
    }

    private static InputException ambiguous(String topic, String column) {
        return new InputException(topic + ": an update has null in the column " + Names.quoted(column) + ", which"
                + " held a large value. For this type Debezium writes null also if the value did not change. Name the"
                + " table's large columns with largeColumns(..), LARGE_COLUMNS in SQL, or --left-large-columns and"
                + " --right-large-columns: null then keeps the value of a column that is named, and clears any other."
                + " An array of int or bigint needs only its type, as in column(name, \"int\"),"
                + " LARGE_COLUMNS='name int[]' or"
                + " --left-column name=int. Under REPLICA IDENTITY FULL none of this is needed");
    }
}
