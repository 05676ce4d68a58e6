package dev.braid.connect.kafka;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.internal.Deserializers;
import dev.braid.connect.kafka.internal.ReservedHeaders;
import dev.braid.connect.kafka.internal.UnwrappingFormat;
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
 * <pre>{@code
 * DataStream<KafkaRecord<Payment>> payments = KafkaInput.events(
 *                 kafka, "card-payments", KafkaRecordFormat.reading(JsonFormat.of(Payment.class)))
 *         .uid("payments-topic")
 *         .read(env)
 *         .rows();
 * }</pre>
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
     * Wraps a format for a {@link KafkaInput}, so that each value comes with its record's place and headers. Rows have
     * all the headers but Braid's own, whose names start with {@code braid.}, unless {@link #keepHeaders} says
     * otherwise.
     *
     * @param <V> the type of the values
     * @param values reads each record's value
     * @return a format of {@link KafkaRecord}s
     * @throws IllegalArgumentException if the format is wrapped already
     */
    public static <V> KafkaRecordFormat<V> reading(DeserializationSchema<V> values) {
        if (values instanceof KafkaRecordFormat<?>) {
            throw new IllegalArgumentException("this format already reads KafkaRecords; leave out one reading(..)");
        }
        return new KafkaRecordFormat<>(values, null);
    }

    /**
     * Wraps a format for a {@link KafkaOutput}, so that it writes the values of {@link KafkaRecord}s. The output gives
     * each record its row's headers, unless {@link KafkaOutput#headers} says otherwise. The row's topic, partition,
     * offset and timestamp are not written.
     *
     * @param <V> the type of the values
     * @param values writes each row's value
     * @return a format of {@code KafkaRecord}s
     */
    public static <V> SerializationSchema<KafkaRecord<V>> writing(SerializationSchema<V> values) {
        return new UnwrappingFormat<>(values);
    }

    /**
     * Keeps only some of each record's headers, so that no others take up state. The default is all but those whose
     * names start with {@code braid.}.
     *
     * @param names the exact names to keep, which may be Braid's own. With no names, no header is kept
     * @return a new format with this setting
     */
    public KafkaRecordFormat<V> keepHeaders(String... names) {
        return new KafkaRecordFormat<>(values, List.of(names));
    }

    /**
     * Decodes a whole record, for a {@link RecordDecoder} of yours that has opened this format.
     *
     * @param record the record as Kafka's consumer gives it
     * @return a row for each value that the wrapped format makes of it, which is mostly one, and none for a tombstone
     * @throws IOException if the wrapped format cannot read the value
     */
    public List<KafkaRecord<V>> read(ConsumerRecord<byte[], byte[]> record) throws IOException {
        if (record.value() == null) {
            return List.of();
        }
        KafkaHeaders headers = KafkaHeaders.copyOf(record.headers()).named(this::keeps);
        return Deserializers.rows(values, record.value()).stream()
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

    /**
     * Always stops the job, because a value's bytes do not say where they came from. Braid's inputs call {@link #read}.
     *
     * @param message the bytes of a value
     * @return never
     * @throws JobStoppedException always
     */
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
