package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.feed.ViewCommit;
import dev.braid.view.server.internal.schema.JsonFields;
import dev.braid.view.server.internal.schema.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Ends a commit in one partition. Kafka makes a transaction visible partition by partition, so a reader may show a
 * commit only once it has its marker from each. A marker is a tombstone, which other consumers take for the delete of
 * a key that they do not have.
 *
 * @param partitions how many the view is spread over; those added later stay empty, since a key must not move
 * @param wholeFrom by partition, an offset from which the topic holds the whole view; empty if that is the first
 */
record Marker(String view, Shape shape, int partitions, ViewCommit commit, List<Long> wholeFrom) {
    /** Covers the marker and the {@link Stamp}. */
    static final int FORMAT = 1;

    static final String HEADER = "braid.marker";
    private static final String WHOLE_FROM = "wholeFrom";
    private static final String KEY = "{\"braid.marker\":true}";

    Marker(String view, Shape shape, int partitions, ViewCommit commit) {
        this(view, shape, partitions, commit, List.of());
    }

    static @Nullable Marker of(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        if (header == null) {
            return null;
        }
        JsonRecord json = JsonRecord.parse(new String(header.value(), UTF_8));
        JsonFields.requireFormat(JsonFields.number(json, "format"), "the topic " + record.topic(), FORMAT);
        return new Marker(
                JsonFields.text(json, "view"),
                Shape.fromJson(JsonFields.nested(json, "shape")),
                (int) JsonFields.number(json, "partitions"),
                ViewCommit.fromJson(JsonFields.nested(json, "commit")),
                json.has(WHOLE_FROM)
                        ? Arrays.stream(JsonFields.numbers(json, WHOLE_FROM))
                                .boxed()
                                .toList()
                        : List.of());
    }

    /** The records of the view that are gone from a topic which now begins at these offsets, or null if none is. */
    @Nullable
    String lostBefore(List<Long> beginnings) {
        List<String> lost = new ArrayList<>();
        for (int partition = 0; partition < partitions; partition++) {
            long needed = wholeFrom.isEmpty() ? 0 : wholeFrom.get(partition);
            if (beginnings.get(partition) > needed) {
                lost.add("partition " + partition + ", offsets " + needed + " to " + (beginnings.get(partition) - 1));
            }
        }
        return lost.isEmpty() ? null : String.join("; ", lost);
    }

    Outgoing to(int partition) {
        JsonRecord json = JsonFields.record(
                Map.entry("format", FORMAT),
                Map.entry("view", view),
                Map.entry("shape", shape.toFullJson()),
                Map.entry("partitions", partitions),
                Map.entry("commit", commit.toJson()));
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(json.fields());
        // Readers take it from the first partition alone.
        if (partition == 0 && !wholeFrom.isEmpty()) {
            fields.put(WHOLE_FROM, wholeFrom);
        }
        return new Outgoing(partition, KEY, "", HEADER, JsonRecord.of(fields).toString());
    }
}
