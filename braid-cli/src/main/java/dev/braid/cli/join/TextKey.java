package dev.braid.cli.join;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * A row's key as text, or null if any part is empty or missing. Several parts are a JSON array of their texts.
 * Checkpoints and the keys of an output topic hold this spelling.
 */
record TextKey(List<String> columns, KeyComparison comparison) implements KeySelector<JsonRecord, String> {

    /** The key that is made of all these fields. */
    static String ofAll(JsonRecord fields, KeyComparison comparison) {
        return new TextKey(List.copyOf(fields.fields().keySet()), comparison).require(fields);
    }

    static String ofParts(List<? extends @Nullable String> parts) {
        return String.valueOf(JsonRecord.of(Map.of("parts", parts)).text("parts"));
    }

    @Override
    public @Nullable String getKey(JsonRecord row) {
        List<String> parts = new ArrayList<>(columns.size());
        for (String column : columns) {
            Object value = row.get(column);
            String part = value instanceof String text ? text : row.text(column);
            if (value == null || part == null || part.isEmpty()) {
                return null;
            }
            parts.add(comparison.spell(value, part));
        }
        return parts.size() == 1 ? parts.get(0) : ofParts(parts);
    }

    /** Returns a delimited row, or stops at a cell that JSON's 1.5 would match as a number, and its "1.50" as text. */
    JsonRecord requireOneReading(JsonRecord row, String input) {
        for (String column : columns) {
            if (row.get(column) instanceof String cell && comparison.leavesOpen(cell)) {
                throw new JobStoppedException(
                        "In " + input + ", the key " + KeyComparison.twoReadings(cell) + ", and start afresh");
            }
        }
        return row;
    }

    String require(JsonRecord row) {
        String key = getKey(row);
        if (key == null) {
            throw new InputException("its primary key " + columns + " is empty or missing");
        }
        return key;
    }
}
