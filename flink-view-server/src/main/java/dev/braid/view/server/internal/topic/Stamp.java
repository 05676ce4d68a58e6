package dev.braid.view.server.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.braid.connect.InputException;
import dev.braid.view.server.internal.schema.Entry;
import dev.braid.view.server.internal.schema.JsonFields;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** The header of a row's record: the format, then these four, with spaces between. */
record Stamp(long commit, long step, long copies, String fingerprint) {
    private static final String HEADER = "braid.step";

    static Stamp of(ConsumerRecord<byte[], byte[]> record) {
        Header header = record.headers().lastHeader(HEADER);
        if (header == null || record.key() == null) {
            throw new InputException("the topic " + record.topic() + " holds a record that no Braid view wrote, in"
                    + " partition " + record.partition() + " at offset " + record.offset()
                    + "; give the view a topic of its own");
        }
        String[] parts = new String(header.value(), UTF_8).split(" ", -1);
        JsonFields.requireFormat(Integer.parseInt(parts[0]), "the topic " + record.topic(), Marker.FORMAT);
        return new Stamp(Long.parseLong(parts[1]), Long.parseLong(parts[2]), Long.parseLong(parts[3]), parts[4]);
    }

    Entry entry(ConsumerRecord<byte[], byte[]> record) {
        String key = new String(record.key(), UTF_8);
        return record.value() == null ? Entry.gone(key) : new Entry(key, new String(record.value(), UTF_8), copies);
    }

    Outgoing on(int partition, Entry entry) {
        String text = Marker.FORMAT + " " + commit + " " + step + " " + copies + " " + fingerprint;
        return new Outgoing(partition, entry.key(), entry.row(), HEADER, text);
    }
}
