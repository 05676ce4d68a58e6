package dev.braid.inspect.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The bytes with which a backend describes its states. Flink's own reader loads every class that they name, and cannot
 * skip a serializer's snapshot, since none is stored with its length. So the parts are found by the fixed text that
 * Flink writes between them.
 */
final class BackendHeader {
    private final byte[] bytes;

    BackendHeader(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Integers and strings, as Flink writes them. */
    static byte[] pattern(Object... parts) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(64);
        for (Object part : parts) {
            if (part instanceof Integer number) {
                out.writeInt(number);
            } else {
                out.writeUTF((String) part);
            }
        }
        return out.getCopyOfBuffer();
    }

    int length() {
        return bytes.length;
    }

    /** Keyed and operator backends both start with their version and this flag. */
    boolean isCompressed() {
        return bytes[Integer.BYTES] != 0;
    }

    boolean has(byte[] pattern, int at) {
        int end = at + pattern.length;
        return end <= bytes.length && Arrays.equals(bytes, at, end, pattern, 0, pattern.length);
    }

    /** The position after the first match from a position on. */
    int after(byte[] pattern, int from) throws IOException {
        for (int at = from; at < bytes.length; at++) {
            if (has(pattern, at)) {
                return at + pattern.length;
            }
        }
        throw damaged();
    }

    /** Where the snapshot of one of a state's serializers starts, such as {@code VALUE_SERIALIZER}. */
    int snapshot(String role, int stateStart) throws IOException {
        return after(pattern(role, 2), stateStart);
    }

    /** Where the string that ends here starts. Its text holds no zero byte, so only its length can look like one. */
    int startOfString(int end) throws IOException {
        for (int start = end - Short.BYTES; start >= 0; start--) {
            if (unsignedShort(start) == end - start - Short.BYTES) {
                return start;
            }
        }
        throw damaged();
    }

    int unsignedShort(int at) {
        return Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort(at));
    }

    DataInputDeserializer from(int position) {
        return new DataInputDeserializer(bytes, position, bytes.length - position);
    }

    static IOException damaged() {
        return new IOException("its list of states is damaged, or in a form that this version of Braid does not know");
    }
}
