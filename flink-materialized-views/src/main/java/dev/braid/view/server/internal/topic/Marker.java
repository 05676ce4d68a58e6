package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.JsonRecord;
import dev.braid.view.server.internal.feed.Commit;
import dev.braid.view.server.internal.schema.Fields;
import dev.braid.view.server.internal.schema.Shape;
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
 */
record Marker(String view, Shape shape, int partitions, Commit commit) {
    /** Covers the marker and the {@link Stamp}. */
    static final int FORMAT = 1;

    static final String HEADER = "braid.marker";
    private static final String KEY = "{\"braid.marker\":true}";

    static @Nullable Marker of(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        if (header == null) {
            return null;
        }
        JsonRecord json = JsonRecord.parse(new String(header.value(), UTF_8));
        Fields.requireFormat(Fields.number(json, "format"), "the topic " + record.topic(), FORMAT);
        return new Marker(
                Fields.text(json, "view"),
                Shape.fromJson(Fields.nested(json, "shape")),
                (int) Fields.number(json, "partitions"),
                Commit.fromJson(Fields.nested(json, "commit")));
    }

    Outgoing to(int partition) {
        JsonRecord json = Fields.record(
                Map.entry("format", FORMAT),
                Map.entry("view", view),
                Map.entry("shape", shape.toJson()),
                Map.entry("partitions", partitions),
                Map.entry("commit", commit.toJson()));
        return new Outgoing(partition, KEY, "", HEADER, json.toString());
    }
}
