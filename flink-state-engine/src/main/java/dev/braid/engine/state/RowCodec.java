package dev.braid.engine.state;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A user's serializer with its buffers. */
final class RowCodec<T> implements Codec<T> {
    private final TypeSerializer<T> serializer;
    private final DataOutputSerializer out = new DataOutputSerializer(256);
    private final DataInputDeserializer in = new DataInputDeserializer();

    RowCodec(TypeSerializer<T> serializer) {
        this.serializer = serializer;
    }

    @Override
    public RowBytes encode(T row) throws IOException {
        out.clear();
        serializer.serialize(row, out);
        return new RowBytes(out.getSharedBuffer(), 0, out.length());
    }

    @Override
    public T decode(RowBytes row) throws IOException {
        in.setBuffer(row.array, row.offset, row.length);
        return serializer.deserialize(in);
    }
}
