package dev.braid.connect.kafka;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.internal.ReservedHeaders;
import dev.braid.connect.kafka.internal.UnwrappingFormat;
import dev.braid.connect.kafka.internal.ValueDecoder;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns any format of values into one of {@link KafkaRecord}s, which also have their record's topic, partition, offset,
 * timestamp and headers. Give it to a {@link KafkaInput} or a {@link KafkaOutput}, of events or of a table, as the
 * format of the values.
 *
 * @param <V> the type of the values
 */
public final class KafkaRecordFormat<V> implements DeserializationSchema<KafkaRecord<V>> {
    private static final long serialVersionUID = 1L;

    private final DeserializationSchema<V> values;
    private final @Nullable List<String> kept;

    private KafkaRecordFormat(DeserializationSchema<V> values, @Nullable List<String> kept) {
        this.values = values;
        this.kept = kept;
    }

    /**
     * A format for a {@link KafkaInput}, which reads each value with the given one. Rows have all their record's
     * headers but Braid's own, whose names start with {@code braid.}, unless {@link #keepHeaders} says otherwise.
     */
    public static <V> KafkaRecordFormat<V> reading(DeserializationSchema<V> values) {
        if (values instanceof KafkaRecordFormat<?>) {
            throw new IllegalArgumentException("this format already reads KafkaRecords; leave out one reading(..)");
        }
        return new KafkaRecordFormat<>(values, null);
    }

    /**
     * A format for a {@link KafkaOutput}, which writes each row's value with the given one. The output gives each
     * record its row's headers, unless {@link KafkaOutput#headers} says otherwise. The row's topic, partition, offset
     * and timestamp are not written.
     */
    public static <V> SerializationSchema<KafkaRecord<V>> writing(SerializationSchema<V> values) {
        return new UnwrappingFormat<>(values);
    }

    /** This format, keeping only headers of these names, so that no others take up state. With no names, none. */
    public KafkaRecordFormat<V> keepHeaders(String... names) {
        return new KafkaRecordFormat<>(values, List.of(names));
    }

    /** The rows of a record, as for a {@link RecordDecoder} that has opened this format. A tombstone has none. */
    public List<KafkaRecord<V>> read(ConsumerRecord<byte[], byte[]> record) throws IOException {
        if (record.value() == null) {
            return List.of();
        }
        KafkaHeaders headers = KafkaHeaders.copyOf(record.headers()).named(this::keeps);
        return ValueDecoder.rows(values, record.value()).stream()
                .map(value -> new KafkaRecord<>(
                        value, record.topic(), record.partition(), record.offset(), record.timestamp(), headers))
                .toList();
    }

    private boolean keeps(String name) {
        return kept == null ? !ReservedHeaders.includes(name) : kept.contains(name);
    }

    @Override
    public void open(InitializationContext context) throws Exception {
        values.open(context);
    }

    /** Always stops the job, because a value's bytes do not say where they came from. Inputs call {@link #read}. */
    @Override
    public KafkaRecord<V> deserialize(byte[] message) {
        throw new JobStoppedException("a KafkaRecordFormat needs whole records, and was given only bytes; give it"
                + " straight to KafkaInput.events(..) or table(..), as the format of the values");
    }

    @Override
    public boolean isEndOfStream(KafkaRecord<V> nextElement) {
        return false;
    }

    @Override
    public TypeInformation<KafkaRecord<V>> getProducedType() {
        return KafkaRecord.type(values.getProducedType());
    }
}
