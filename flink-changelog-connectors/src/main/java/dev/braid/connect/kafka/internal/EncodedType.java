package dev.braid.connect.kafka.internal;

import dev.braid.connect.kafka.KafkaHeaders;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The Flink type of {@link Encoded}. Unaligned checkpoints hold such records without a serializer's snapshot, and older
 * ones hold them as a POJO of a key and a value. So a record without headers has the very bytes of that POJO.
 */
final class EncodedType extends OpaqueTypeInfo<Encoded> {
    private static final long serialVersionUID = 1L;

    EncodedType() {
        super(Encoded.class);
    }

    @Override
    public TypeSerializer<Encoded> createSerializer(SerializerConfig config) {
        return new Serializer(KafkaHeaders.TYPE.createSerializer(config));
    }

    /** A byte of flags, the key, the value, and the headers if the flags say so. */
    private static final class Serializer extends ValueSerializer<Encoded> {
        private static final long serialVersionUID = 1L;

        /** The flag of Flink's POJO serializer for "no subclass". */
        private static final int PLAIN = 2;

        /** A flag that Flink's POJO serializer does not use. */
        private static final int HAS_HEADERS = 16;

        private final TypeSerializer<KafkaHeaders> headers;

        Serializer(TypeSerializer<KafkaHeaders> headers) {
            this.headers = headers;
        }

        @Override
        public void serialize(Encoded record, DataOutputView out) throws IOException {
            boolean hasHeaders = !record.headers().isEmpty();
            out.writeByte(hasHeaders ? PLAIN | HAS_HEADERS : PLAIN);
            write(record.key(), out);
            write(record.value(), out);
            if (hasHeaders) {
                headers.serialize(record.headers(), out);
            }
        }

        @Override
        public Encoded deserialize(DataInputView in) throws IOException {
            boolean hasHeaders = (in.readByte() & HAS_HEADERS) != 0;
            return new Encoded(read(in), read(in), hasHeaders ? headers.deserialize(in) : KafkaHeaders.NONE);
        }

        private static void write(byte @Nullable [] bytes, DataOutputView out) throws IOException {
            out.writeBoolean(bytes == null);
            if (bytes != null) {
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        }

        private static byte @Nullable [] read(DataInputView in) throws IOException {
            if (in.readBoolean()) {
                return null;
            }
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            return bytes;
        }

        @Override
        protected Object identity() {
            return headers;
        }

        @Override
        public TypeSerializerSnapshot<Encoded> snapshotConfiguration() {
            return new Snapshot().of(headers);
        }
    }

    /** Flink requires one, though no state holds these records. */
    public static final class Snapshot extends WrapperSnapshot<Encoded> {
        public Snapshot() {
            super("encoded record", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializer is the headers'.
        protected TypeSerializer<Encoded> restore(List<TypeSerializer<?>> nested) {
            return new Serializer((TypeSerializer<KafkaHeaders>) nested.get(0));
        }
    }
}
