package dev.braid.engine.keys;

import dev.braid.common.JobStoppedException;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Turns users' keys into {@link Key}s and back. A key's bytes are those that its own serializer gives its {@linkplain
 * KeyPart canonical value}, so equal keys have equal bytes, and the bytes read back as a value of the user's type. For
 * one thread.
 */
@SuppressWarnings("serial") // The lists are immutable.
public final class KeyCodec<K> implements Serializable {
    private static final long serialVersionUID = 2L;

    private final TypeSerializer<K> serializer;
    private final KeyPart part;
    private final List<String> byValue;
    private final List<String> byBytes;
    private transient @Nullable DataOutputSerializer buffer;

    /** For keys that have been through a codec made by {@link #of}, and so are canonical already. */
    public KeyCodec(TypeSerializer<K> serializer) {
        this(serializer, new OpaquePart(), List.of(), List.of());
    }

    private KeyCodec(TypeSerializer<K> serializer, KeyPart part, List<String> byValue, List<String> byBytes) {
        this.serializer = serializer;
        this.part = part;
        this.byValue = byValue;
        this.byBytes = byBytes;
    }

    /** Throws an {@link IllegalArgumentException}, with the remedy, for a type that cannot be a key. */
    public static <K> KeyCodec<K> of(TypeInformation<K> type, StreamExecutionEnvironment env) {
        KeyParts parts = new KeyParts(type, env);
        KeyPart part = parts.of(type);
        return new KeyCodec<>(parts.serializer(type), part, parts.byValue(), parts.byBytes());
    }

    /** For a key that names a row or a group, in which a null part is a value like any other. */
    public Key encode(K key) throws IOException {
        return write(canonical(key), emptyBuffer());
    }

    /** As {@link #encode}, with a byte of the caller's in front. */
    public Key encodeAfter(byte first, K key) throws IOException {
        DataOutputSerializer out = emptyBuffer();
        out.write(first);
        return write(canonical(key), out);
    }

    /** For a key that is to find a partner. Returns null if it can have none, as in SQL. */
    public @Nullable Key encodeForMatch(@Nullable Object key) throws Exception {
        try {
            return key == null || part.hasNull(key) ? null : write(part.canonical(key), emptyBuffer());
        } catch (KeyPart.OutOfRange e) {
            return null;
        }
    }

    public K decode(Key key) throws IOException {
        return decode(key.bytes());
    }

    public K decode(byte[] bytes) throws IOException {
        return serializer.deserialize(new DataInputDeserializer(bytes));
    }

    /** Whether a key that equals the stored one is still given these bytes. */
    public boolean isCanonical(byte[] stored) throws IOException {
        return Arrays.equals(stored, encode(decode(stored)).bytes());
    }

    /** The classes in the key whose values have several forms, of which the canonical one is written. */
    public List<String> byValue() {
        return byValue;
    }

    /** The like classes that {@link KeyParts#BY_BYTES} lists. */
    public List<String> byBytes() {
        return byBytes;
    }

    static JobStoppedException wrongClass(Object value, Class<?> expected) {
        return new JobStoppedException("A key, or a part of one, is a "
                + value.getClass().getName() + " where the key's type has a " + expected.getName()
                + ", so it could match nothing. Convert it in the key selector");
    }

    private Object canonical(K key) throws IOException {
        try {
            return part.canonical(key);
        } catch (KeyPart.OutOfRange e) {
            throw new JobStoppedException(
                    "A key does not fit its type: " + e.getMessage() + ". State a type that holds every key", e);
        } catch (IOException | RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException("Cannot read the parts of a key of " + key.getClass(), e);
        }
    }

    private DataOutputSerializer emptyBuffer() {
        if (buffer == null) {
            buffer = new DataOutputSerializer(32);
        }
        buffer.clear();
        return buffer;
    }

    @SuppressWarnings("unchecked") // A canonical value is of the key's type.
    private Key write(Object canonical, DataOutputSerializer out) throws IOException {
        serializer.serialize((K) canonical, out);
        return Key.of(out.getCopyOfBuffer());
    }
}
