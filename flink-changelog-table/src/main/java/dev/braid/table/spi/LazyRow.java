package dev.braid.table.spi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The row of a {@link KeyedChange}. One that came through a shuffle keeps its bytes and is decoded on first use, so an
 * operator that only compares it or passes it on neither decodes, copies nor encodes it. For the task's thread only.
 */
public final class LazyRow<V> {
    private @Nullable V row;
    private final byte @Nullable [] bytes;
    private final @Nullable TypeSerializer<V> reader;

    private LazyRow(@Nullable V row, byte @Nullable [] bytes, @Nullable TypeSerializer<V> reader) {
        this.row = row;
        this.bytes = bytes;
        this.reader = reader;
    }

    public static <V> @Nullable LazyRow<V> of(@Nullable V row) {
        return row == null ? null : new LazyRow<>(row, null, null);
    }

    static <V> LazyRow<V> received(byte[] bytes, TypeSerializer<V> reader) {
        return new LazyRow<>(null, bytes, reader);
    }

    V row() {
        if (row == null) {
            try {
                row = Objects.requireNonNull(reader).deserialize(new DataInputDeserializer(bytes));
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot read a row that its own serializer wrote", e);
            }
        }
        return row;
    }

    LazyRow<V> copy(TypeSerializer<V> serializer) {
        return bytes != null ? new LazyRow<>(null, bytes, reader) : new LazyRow<>(serializer.copy(row()), null, null);
    }

    /** Shows the serialized row to the receiver, by way of the buffer if it has no bytes of its own. */
    void withBytes(TypeSerializer<V> serializer, DataOutputSerializer buffer, Receiver receiver) throws IOException {
        if (bytes != null) {
            receiver.accept(bytes, bytes.length);
        } else {
            buffer.clear();
            serializer.serialize(row(), buffer);
            receiver.accept(buffer.getSharedBuffer(), buffer.length());
        }
    }

    /** Takes the start of an array, which it must not keep. */
    @FunctionalInterface
    interface Receiver {
        void accept(byte[] bytes, int length) throws IOException;
    }
}
