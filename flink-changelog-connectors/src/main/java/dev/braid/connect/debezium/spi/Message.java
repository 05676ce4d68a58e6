package dev.braid.connect.debezium.spi;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.internal.EnvelopeFields;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One record of a topic, from Kafka or from a dump.
 *
 * @param keyChange whether a header names the row's old or new key
 * @param time the broker's timestamp, or {@code Long.MIN_VALUE}
 */
public record Message(String topic, int partition, Envelope key, Envelope value, boolean keyChange, long time) {
    private static final List<String> KEY_HEADERS = List.of("__debezium.oldkey", "__debezium.newkey");

    /** The topic of a dump's line. A bare change event has none, so its source's names make the default one. */
    public static String topicOf(JsonRecord line) {
        String topic = EnvelopeFields.text(line, "topic");
        if (topic != null) {
            return topic;
        }
        JsonRecord payload = valueOf(line).payload();
        JsonRecord source = payload == null ? null : EnvelopeFields.object(payload, "source");
        if (source == null) {
            throw new InputException("it has neither the field topic of a dump's line, nor the field source of a"
                    + " Debezium change event");
        }
        return EnvelopeFields.text(source, "name") + "." + collection(source);
    }

    /** Reads {@code {"topic", "key", "value", "headers"}}, what {@code kcat -J} prints, or a bare change event. */
    public static Message of(JsonRecord line) {
        Map<String, @Nullable Object> fields = line.fields();
        Object headers = fields.get("headers");
        Collection<?> names = headers instanceof JsonRecord byName
                ? byName.fields().keySet()
                : headers instanceof List<?> namesAndValues ? namesAndValues : List.of();
        return new Message(
                topicOf(line),
                (int) EnvelopeFields.number(line, "partition", 0),
                Envelope.of(fields.get("key")),
                valueOf(line),
                KEY_HEADERS.stream().anyMatch(names::contains),
                EnvelopeFields.number(line, "ts", Times.START));
    }

    public static Message of(ConsumerRecord<byte[], byte[]> record, Envelope.Reader keys, Envelope.Reader values) {
        return new Message(
                record.topic(),
                record.partition(),
                keys.read(record.key()),
                values.read(record.value()),
                KEY_HEADERS.stream().anyMatch(name -> record.headers().lastHeader(name) != null),
                record.timestamp() < 0 ? Times.START : record.timestamp());
    }

    /** Whether it is a row that a snapshot read, initial or incremental. */
    public boolean read() {
        return value.payload() != null && "r".equals(value.payload().fields().get("op"));
    }

    /** The name in the database of the table that it changes, if it says. */
    public @Nullable String collection() {
        JsonRecord source = source();
        return source == null || EnvelopeFields.text(source, "table") == null ? null : collection(source);
    }

    /** Its place in a snapshot, such as {@code first}, {@code last_in_data_collection} or {@code last}. */
    public String snapshot() {
        JsonRecord source = source();
        return source == null ? "false" : String.valueOf(source.fields().get("snapshot"));
    }

    private @Nullable JsonRecord source() {
        return value.payload() == null ? null : EnvelopeFields.object(value.payload(), "source");
    }

    /** The table's name as transaction markers spell it for PostgreSQL and MySQL. */
    private static String collection(JsonRecord source) {
        String schema = EnvelopeFields.text(source, "schema");
        return (schema == null ? EnvelopeFields.text(source, "db") : schema) + "."
                + EnvelopeFields.text(source, "table");
    }

    private static Envelope valueOf(JsonRecord line) {
        Map<String, @Nullable Object> fields = line.fields();
        if (fields.containsKey("value")) {
            return Envelope.of(fields.get("value"));
        }
        if (fields.containsKey("topic")) {
            EnvelopeFields.required(fields.containsKey("payload") ? line : null, "value");
            return Envelope.of(fields.get("payload"));
        }
        return Envelope.of(line);
    }
}
