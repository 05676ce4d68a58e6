package dev.braid.connect.kafka;

import dev.braid.connect.internal.RecordBinder;
import dev.braid.connect.kafka.internal.JsonMapping;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One JSON value in UTF-8 for each key or value, bound by Jackson, whose annotations apply.
 *
 * <p>A property {@code orderId} is also read from {@code order_id}, in any letter case. Unknown fields are ignored. A
 * missing or null field makes the record unreadable if its property is a primitive, as does a fraction for an integer.
 * An {@code Instant} is written in ISO 8601, and read from that or from epoch milliseconds. A map's entries are written
 * in the order of their keys, so that equal keys have equal bytes.
 */
public final class JsonFormat<T> implements DeserializationSchema<T>, SerializationSchema<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private transient @Nullable JsonMapping<T> mapping;

    private JsonFormat(Class<T> type) {
        this.type = type;
    }

    /** For a public record or POJO, a plain value such as {@code Long}, or {@code JsonRecord} for any object. */
    public static <T> JsonFormat<T> of(Class<T> type) {
        return new JsonFormat<>(type);
    }

    @Override
    public T deserialize(byte[] message) {
        return mapping().read(message);
    }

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
            mapping = new JsonMapping<>(type);
        }
        return mapping;
    }
}
