package dev.braid.connect.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka record that an input has set aside, because it could not be read or was stamped too far ahead of the clock.
 * These come from {@link KafkaRows#rejected()}. Two are equal if their contents are. The record's headers are not kept.
 *
 * @param topic the topic that has the record
 * @param partition the record's partition
 * @param offset the record's offset in that partition
 * @param timestamp the record's own, in epoch milliseconds; negative if it has none
 * @param key the bytes of its key, or null if it has none
 * @param value the bytes of its value, or null for a tombstone
 * @param reason why it was set aside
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

    /**
     * {@return all the components as a JSON object, from which the record's bytes can be recovered} Bytes that are
     * UTF-8 appear as the text of {@code key} and {@code value}, and others as {@code keyBase64} and
     * {@code valueBase64}.
     */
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
