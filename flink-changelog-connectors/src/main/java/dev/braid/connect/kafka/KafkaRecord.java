package dev.braid.connect.kafka;

import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * A value with the place and the headers of the Kafka record that it came from. An input gives such rows when its
 * format is {@link KafkaRecordFormat#reading}. They can be the rows of any join or table, and a field of a result.
 * Flink infers their type wherever the value's type is written out, and the value can evolve in state as it could
 * alone. {@link JsonFormat} writes only the value.
 *
 * @param <V> the type of the value
 * @param value the record's value, decoded
 * @param topic the topic that has the record
 * @param partition the record's partition
 * @param offset the record's offset in that partition
 * @param timestamp the record's own in epoch milliseconds, whatever the row's event time; negative if it has none
 * @param headers the record's headers, as far as the format keeps them
 */
@TypeInfo(KafkaRecordType.Factory.class)
public record KafkaRecord<V>(V value, String topic, int partition, long offset, long timestamp, KafkaHeaders headers) {
    /**
     * Creates a row as an input would give it, as for a test.
     *
     * @param value the record's value, decoded
     * @param topic the topic that has the record
     * @param partition the record's partition
     * @param offset the record's offset in that partition
     * @param timestamp the record's own in epoch milliseconds; negative if it has none
     * @param headers the record's headers, or {@link KafkaHeaders#NONE}
     * @throws NullPointerException if the value, the topic or the headers are null
     */
    public KafkaRecord {
        Objects.requireNonNull(value, "a KafkaRecord needs a value");
        Objects.requireNonNull(topic, "a KafkaRecord needs a topic");
        Objects.requireNonNull(headers, "a KafkaRecord needs headers; for none, give KafkaHeaders.NONE");
    }

    /**
     * Makes the Flink type of {@code KafkaRecord}s, for {@code returns(..)} after a lambda that gives one.
     *
     * @param <V> the type of the values
     * @param valueType the Flink type of the values
     * @return the type of records with such values
     */
    public static <V> TypeInformation<KafkaRecord<V>> type(TypeInformation<V> valueType) {
        return new KafkaRecordType<>(valueType);
    }

    /**
     * Gives this record's place and headers to another value, such as a join's result.
     *
     * @param <W> the type of the new value
     * @param newValue the value
     * @return a new record with that value
     * @throws NullPointerException if the value is null
     */
    public <W> KafkaRecord<W> withValue(W newValue) {
        return new KafkaRecord<>(newValue, topic, partition, offset, timestamp, headers);
    }

    /**
     * Replaces this record's headers.
     *
     * @param newHeaders the headers, or {@link KafkaHeaders#NONE}
     * @return a new record with those headers, and this one's value and place
     * @throws NullPointerException if the headers are null
     */
    public KafkaRecord<V> withHeaders(KafkaHeaders newHeaders) {
        return new KafkaRecord<>(value, topic, partition, offset, timestamp, newHeaders);
    }

    /** Compares every component, and a value that is an array by its content. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KafkaRecord<?> that
                && offset == that.offset
                && partition == that.partition
                && timestamp == that.timestamp
                && topic.equals(that.topic)
                && headers.equals(that.headers)
                && Objects.deepEquals(value, that.value);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new Object[] {value, topic, partition, offset, timestamp, headers});
    }

    /**
     * {@return the record's place and value} The headers are left out, because messages quote rows and headers may hold
     * credentials.
     */
    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset + ": " + value;
    }
}
