package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.table.Change;
import java.io.Serializable;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/** How a row becomes a record's key, value and headers. */
public sealed interface RecordEncoding<T> extends Serializable {
    void open(SerializationSchema.InitializationContext context) throws Exception;

    Encoded encode(T row);

    boolean hasKeys();

    /** Rows of an event stream. */
    record Events<T>(@Nullable SerializationSchema<T> key, SerializationSchema<T> value) implements RecordEncoding<T> {
        @Override
        public void open(SerializationSchema.InitializationContext context) throws Exception {
            if (key != null) {
                key.open(context);
            }
            value.open(context);
        }

        @Override
        public Encoded encode(T row) {
            return new Encoded(key == null ? null : key.serialize(row), value.serialize(row), KafkaHeaders.NONE);
        }

        @Override
        public boolean hasKeys() {
            return key != null;
        }
    }

    /** Changes of a table. */
    record Changes<K, V>(SerializationSchema<K> key, SerializationSchema<V> value)
            implements RecordEncoding<Change<K, V>> {
        @Override
        public void open(SerializationSchema.InitializationContext context) throws Exception {
            key.open(context);
            value.open(context);
        }

        @Override
        public Encoded encode(Change<K, V> change) {
            if (change.isTruncate()) {
                throw new InputException("a Kafka topic has no record for a truncate; write the changes() of a"
                        + " ChangelogTable that accepts truncates, which turns them into deletes");
            }
            return new Encoded(
                    key.serialize(change.key()),
                    change.isDelete() ? null : value.serialize(change.value()),
                    KafkaHeaders.NONE);
        }

        @Override
        public boolean hasKeys() {
            return true;
        }
    }

    /** Another encoding's records, with headers. A table's deletes have no row to take them from, and get none. */
    record WithHeaders<T>(RecordEncoding<T> plain, SerializableFunction<T, KafkaHeaders> headers, String topic)
            implements RecordEncoding<T> {
        @Override
        public void open(SerializationSchema.InitializationContext context) throws Exception {
            plain.open(context);
        }

        @Override
        public Encoded encode(T row) {
            Encoded record = plain.encode(row);
            if (plain instanceof Changes<?, ?> && record.value() == null) {
                return record;
            }
            KafkaHeaders given = headers.apply(row);
            if (given == null) {
                throw new JobStoppedException("headers(..) of the output to " + topic + " gave null for "
                        + JobStoppedException.quote(row) + "; for no headers, give KafkaHeaders.NONE");
            }
            ReservedHeaders.requireNone(given, topic);
            return new Encoded(record.key(), record.value(), given);
        }

        @Override
        public boolean hasKeys() {
            return plain.hasKeys();
        }
    }
}
