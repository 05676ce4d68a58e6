package dev.braid.connect.kafka.internal;

import dev.braid.connect.RowTime;
import dev.braid.connect.kafka.KafkaRecordFormat;
import dev.braid.connect.kafka.RecordDecoder;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads each record's value as events. */
public record ValueDecoder<T>(
        DeserializationSchema<T> value, @Nullable RowTime<T> time) implements RecordDecoder<T> {
    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
        value.open(context);
    }

    @Override
    public void decode(ConsumerRecord<byte[], byte[]> record, Output<T> out) throws Exception {
        if (record.value() != null) {
            for (T row : valuesOf(value, record)) {
                out.emit(row, time == null ? RecordDecoder.timestamp(record) : time.of(row));
            }
        }
    }

    /** The rows of a record that is no tombstone. */
    @SuppressWarnings("unchecked") // The rows of such a format are KafkaRecords.
    static <T> List<T> valuesOf(DeserializationSchema<T> schema, ConsumerRecord<byte[], byte[]> record)
            throws IOException {
        return schema instanceof KafkaRecordFormat<?> whole
                ? (List<T>) whole.read(record)
                : Deserializers.rows(schema, record.value());
    }
}
