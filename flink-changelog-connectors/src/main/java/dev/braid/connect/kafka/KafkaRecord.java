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
 * @param timestamp the record's own in epoch milliseconds, whatever the row's event time; negative if it has none
 * @param <V> the type of the value
 */
@TypeInfo(KafkaRecordType.Factory.class)
public record KafkaRecord<V>(V value, String topic, int partition, long offset, long timestamp, KafkaHeaders headers) {
    /** Refuses nulls. */
    public KafkaRecord {
        Objects.requireNonNull(value, "a KafkaRecord needs a value");
        Objects.requireNonNull(topic, "a KafkaRecord needs a topic");
        Objects.requireNonNull(headers, "a KafkaRecord needs headers; for none, give KafkaHeaders.NONE");
    }

    /** The Flink type of records with such values, for {@code returns(..)} after a lambda that gives one. */
    public static <V> TypeInformation<KafkaRecord<V>> type(TypeInformation<V> valueType) {
        return new KafkaRecordType<>(valueType);
    }

    /** Another value, such as a join's result, with this record's place and headers. */
    public <W> KafkaRecord<W> withValue(W newValue) {
        return new KafkaRecord<>(newValue, topic, partition, offset, timestamp, headers);
    }

    /** This record with these headers in place of its own. */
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

    /** It leaves out the headers, which may hold credentials, because messages quote rows. */
    @Override
    public String toString() {
        return topic + "-" + partition + "@" + offset + ": " + value;
    }
}
