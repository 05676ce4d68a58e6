package dev.braid.connect.kafka;

import dev.braid.connect.kafka.internal.JsonMapping;
import dev.braid.connect.spi.RecordBinder;
import dev.braid.connect.spi.TimeReader;
import java.time.ZoneOffset;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the keys or values of a topic as JSON in UTF-8, for a {@link KafkaInput} or a {@link KafkaOutput}.
 * Jackson binds them to your class, and its annotations apply. It is immutable.
 *
 * <pre>{@code
 * JsonFormat<Payment> format = JsonFormat.of(Payment.class);
 * Payment payment = format.deserialize(json.getBytes(UTF_8));
 * }</pre>
 *
 * <p>A property {@code orderId} is also read from {@code order_id}, in any letter case. Unknown fields are ignored. A
 * missing or null field makes the record unreadable if its property is a primitive. A number or a boolean may be in
 * quotes, and a time may be text or a number since 1970. A value that Kafka Connect has wrapped with its schema is read
 * by that schema.
 *
 * <p>An {@code Instant} is written in ISO 8601. A map's entries are written in the order of their keys, so that equal
 * keys have equal bytes.
 *
 * @param <T> the class of the keys or values
 */
public final class JsonFormat<T> implements DeserializationSchema<T>, SerializationSchema<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private final TimeReader times;
    private transient @Nullable JsonMapping<T> mapping;

    private JsonFormat(Class<T> type, TimeReader times) {
        this.times = times;
        this.type = type;
    }

    /**
     * Creates the JSON format of one class.
     *
     * @param <T> the class of the keys or values
     * @param type a public record or POJO, a plain value such as {@code Long}, or {@code JsonRecord} for any object
     * @return a format that both reads and writes
     */
    public static <T> JsonFormat<T> of(Class<T> type) {
        return new JsonFormat<>(type, TimeReader.UNSTATED);
    }

    /**
     * States how the times that are read are spelled. By default a number is read in the one unit in which it falls
     * between 1980 and 2200, and any other number makes its record unreadable, as does a date such as
     * {@code 01/02/2013}. It does not change how times are written.
     *
     * @param format {@code epoch-seconds}, {@code epoch-millis}, {@code epoch-micros}, {@code epoch-nanos},
     *     {@code day-first}, {@code month-first} or a {@link java.time.format.DateTimeFormatter} pattern
     * @return a new format with this setting
     * @throws IllegalArgumentException if the format is none of these
     */
    public JsonFormat<T> timeFormat(String format) {
        return new JsonFormat<>(type, new TimeReader(ZoneOffset.UTC, format));
    }

    /**
     * Reads one key or value from its JSON.
     *
     * @param message one JSON value in UTF-8
     * @return the value, which is never null
     * @throws dev.braid.connect.InputException if the bytes are not JSON, are JSON's null, or do not fit the class
     */
    @Override
    public T deserialize(byte[] message) {
        return mapping().read(message);
    }

    /**
     * Writes one key or value as JSON.
     *
     * @param element the key or value
     * @return its JSON in UTF-8
     * @throws java.io.UncheckedIOException if Jackson cannot write the class
     */
    @Override
    public byte[] serialize(T element) {
        return mapping().write(element);
    }

    @Override
    public boolean isEndOfStream(T nextElement) {
        return false;
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return RecordBinder.typeOf(type);
    }

    private JsonMapping<T> mapping() {
        if (mapping == null) {
            mapping = new JsonMapping<>(type, times);
        }
        return mapping;
    }
}
