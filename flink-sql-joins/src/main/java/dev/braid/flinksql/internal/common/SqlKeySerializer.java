package dev.braid.flinksql.internal.common;

import dev.braid.engine.keys.PackedKeys;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/**
 * Writes a key's binary row without the zeros that make up most of it. The row is words of eight bytes. Their number
 * comes first, and then each word's count of significant bytes and those bytes, the highest first. An id below 2^40 so
 * takes at most eight bytes in place of twenty, and the engine compares such keys without a look at their arrays.
 */
public final class SqlKeySerializer extends ValueSerializer<RowData> implements PackedKeys {
    private static final long serialVersionUID = 1L;

    private final RowDataSerializer flinks;

    SqlKeySerializer(RowDataSerializer flinks) {
        this.flinks = flinks;
    }

    /** The type of keys that are written so. */
    static final class Type extends OpaqueTypeInfo<RowData> {
        private static final long serialVersionUID = 1L;

        private final TypeInformation<RowData> keys;

        Type(TypeInformation<RowData> keys) {
            super(RowData.class, keys);
            this.keys = keys;
        }

        @Override
        public TypeSerializer<RowData> createSerializer(SerializerConfig config) {
            return new SqlKeySerializer((RowDataSerializer) keys.createSerializer(config));
        }
    }

    static byte[] pack(BinaryRowData key) {
        int words = key.getSizeInBytes() / Long.BYTES;
        if (words * Long.BYTES != key.getSizeInBytes()) {
            throw new IllegalStateException("Flink has made a key that is not whole words");
        }
        int size = Varints.size(words);
        for (int i = 0; i < words; i++) {
            size += 1 + significantBytes(word(key, i));
        }
        byte[] bytes = new byte[size];
        int at = Varints.write(words, bytes, 0);
        for (int i = 0; i < words; i++) {
            long word = word(key, i);
            int left = significantBytes(word);
            bytes[at++] = (byte) left;
            while (left-- > 0) {
                bytes[at++] = (byte) (word >>> (left * Byte.SIZE));
            }
        }
        return bytes;
    }

    private static long word(BinaryRowData key, int index) {
        return BinarySegmentUtils.getLong(key.getSegments(), key.getOffset() + index * Long.BYTES);
    }

    private static int significantBytes(long word) {
        return Long.BYTES - Long.numberOfLeadingZeros(word) / Byte.SIZE;
    }

    @Override
    public void serialize(RowData key, DataOutputView target) throws IOException {
        target.write(pack((BinaryRowData) key));
    }

    @Override
    public RowData deserialize(DataInputView source) throws IOException {
        int size = Math.toIntExact(Varints.read(source) * Long.BYTES);
        MemorySegment memory = MemorySegmentFactory.wrap(new byte[size]);
        for (int at = 0; at < size; at += Long.BYTES) {
            long word = 0;
            for (int left = source.readUnsignedByte(); left > 0; left--) {
                word = word << Byte.SIZE | source.readUnsignedByte();
            }
            memory.putLong(at, word);
        }
        BinaryRowData key = new BinaryRowData(flinks.getArity());
        key.pointTo(memory, 0, size);
        return key;
    }

    @Override
    public TypeSerializer<?> flinks() {
        return flinks;
    }

    @Override
    protected Object identity() {
        return flinks;
    }

    @Override
    public TypeSerializerSnapshot<RowData> snapshotConfiguration() {
        return new Snapshot().of(flinks);
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot extends WrapperSnapshot<RowData> {
        public Snapshot() {
            super("Flink SQL key", 1);
        }

        @Override
        protected TypeSerializer<RowData> restore(List<TypeSerializer<?>> nested) {
            return new SqlKeySerializer((RowDataSerializer) nested.get(0));
        }
    }
}
