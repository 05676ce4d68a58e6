package dev.braid.connect.registry.internal.avro;

import dev.braid.connect.InputException;
import dev.braid.connect.registry.internal.FieldValues;
import dev.braid.connect.spi.Json;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * The bytes of one record. Avro's readers allocate whatever length a record claims, so a few bytes of another format
 * could exhaust the heap. This one holds each length and count to what a row can be.
 */
final class AvroInput {
    final BinaryDecoder decoder;
    private int values;
    private int depth;

    AvroInput(ByteBuffer body) {
        decoder = DecoderFactory.get()
                .binaryDecoder(body.array(), body.arrayOffset() + body.position(), body.remaining(), null);
    }

    byte[] bytes() throws IOException {
        return fixed(decoder.readLong());
    }

    byte[] fixed(long length) throws IOException {
        if (length < 0 || length > decoder.inputStream().available()) {
            throw new EOFException();
        }
        byte[] bytes = new byte[(int) length];
        decoder.readFixed(bytes);
        return bytes;
    }

    String text() throws IOException {
        return FieldValues.utf8(ByteBuffer.wrap(bytes()));
    }

    /** One of a union's branches or an enum's symbols. */
    <V> V pick(List<V> choices) throws IOException {
        int index = decoder.readInt();
        if (index < 0 || index >= choices.size()) {
            throw new IOException("it has choice " + index + " of " + choices.size());
        }
        return choices.get(index);
    }

    void countValue() {
        if (++values > Json.MOST_VALUES) {
            throw Json.tooManyValues();
        }
    }

    void enter() {
        if (++depth > Json.DEEPEST_NESTING) {
            throw new InputException("it is nested more than " + Json.DEEPEST_NESTING + " deep");
        }
    }

    void leave() {
        depth--;
    }
}
