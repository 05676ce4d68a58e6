package dev.braid.examples.command.join;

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
record TextKey(List<String> columns) implements KeySelector<JsonRecord, String> {

    /** The key that is made of all these fields. */
    static String ofAll(JsonRecord fields) {
        return new TextKey(List.copyOf(fields.fields().keySet())).require(fields);
    }

    static String ofParts(List<? extends @Nullable String> parts) {
        return String.valueOf(JsonRecord.of(Map.of("parts", parts)).text("parts"));
    }

    @Override
    public @Nullable String getKey(JsonRecord row) {
        List<String> parts = new ArrayList<>(columns.size());
        for (String column : columns) {
            String part = row.text(column);
            if (part == null || part.isEmpty()) {
                return null;
            }
            parts.add(part);
        }
        return parts.size() == 1 ? parts.get(0) : ofParts(parts);
    }

    String require(JsonRecord row) {
        String key = getKey(row);
        if (key == null) {
            throw new InputException("its primary key " + columns + " is empty or missing");
        }
        return key;
    }
}
