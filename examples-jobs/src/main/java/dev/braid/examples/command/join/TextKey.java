package dev.braid.examples.command.join;

import dev.braid.connect.JsonRecord;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * A row's key as text, or null if any part is empty or missing. Parts before the last carry their length, so that no
 * two keys run together. Checkpoints hold this spelling.
 */
record TextKey(List<String> columns) implements KeySelector<JsonRecord, String> {
    @Override
    public @Nullable String getKey(JsonRecord row) {
        StringBuilder key = new StringBuilder();
        for (int i = 0; i < columns.size(); i++) {
            String part = row.text(columns.get(i));
            if (part == null || part.isEmpty()) {
                return null;
            }
            if (i < columns.size() - 1) {
                key.append(part.length()).append(':');
            }
            key.append(part);
        }
        return key.toString();
    }
}
