package dev.braid.connect.kafka.internal;

import java.io.IOException;
import java.lang.reflect.Method;
import java.util.Optional;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Finds bytes that flink-avro has left unread in a record. It does not notice them, and takes them for the start of the
 * next record, which then decodes to garbage without failing. Braid does not depend on Avro, hence the reflection.
 */
final class AvroLeftovers {
    private static final String SCHEMA = "org.apache.flink.formats.avro.AvroDeserializationSchema";

    /** Gives the decoder that a schema of the class keeps between records. */
    private static final ClassValue<Optional<Method>> DECODER = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            if (type.getName().equals(SCHEMA)) {
                return method(type, "getDecoder");
            }
            return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
        }
    };

    /** Only the binary decoder has the method, and only it keeps bytes. */
    private static final ClassValue<Optional<Method>> IS_END = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return method(type, "isEnd");
        }
    };

    private AvroLeftovers() {}

    /** To be called after each record. It does nothing for other formats. */
    static void requireNone(DeserializationSchema<?> schema) throws IOException {
        Method getDecoder = DECODER.get(schema.getClass()).orElse(null);
        try {
            Object decoder = getDecoder == null ? null : getDecoder.invoke(schema);
            Method isEnd =
                    decoder == null ? null : IS_END.get(decoder.getClass()).orElse(null);
            if (isEnd != null && !(Boolean) isEnd.invoke(decoder)) {
                throw new IOException("it has bytes after its Avro value, so it was not written with this schema");
            }
        } catch (ReflectiveOperationException e) {
            throw new FlinkRuntimeException(e);
        }
    }

    private static Optional<Method> method(Class<?> type, String name) {
        try {
            return Optional.of(type.getDeclaredMethod(name)).filter(Method::trySetAccessible);
        } catch (NoSuchMethodException e) {
            return Optional.empty();
        }
    }
}
