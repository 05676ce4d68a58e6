package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record that could not be read, as it is in Kafka, and why.
 *
 * @param timestamp the record's own, in epoch milliseconds
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by content, below.
public record DeadLetter(
        String topic,
        int partition,
        long offset,
        long timestamp,
        byte @Nullable [] key,
        byte @Nullable [] value,
        String reason) {

    /** Bytes that are UTF-8 appear as {@code key} and {@code value}, others as {@code keyBase64} and so on. */
    public JsonRecord toJson() {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("topic", topic);
        fields.put("partition", partition);
        fields.put("offset", offset);
        fields.put("timestamp", timestamp);
        fields.put("reason", reason);
        put(fields, "key", key);
        put(fields, "value", value);
        return JsonRecord.of(fields);
    }

    static void put(Map<String, @Nullable Object> fields, String name, byte @Nullable [] bytes) {
        String text = bytes == null ? null : new String(bytes, UTF_8);
        if (text == null || Arrays.equals(text.getBytes(UTF_8), bytes)) {
            fields.put(name, text);
        } else {
            fields.put(name + "Base64", Base64.getEncoder().encodeToString(bytes));
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeadLetter that && toJson().equals(that.toJson());
    }

    @Override
    public int hashCode() {
        return toJson().hashCode();
    }

    @Override
    public String toString() {
        return toJson().toString();
    }
}
