package dev.braid.table.internal;

import dev.braid.table.Change;
import dev.braid.ttl.internal.keys.Key;
import dev.braid.ttl.internal.types.OpaqueTypeInfo;
import dev.braid.ttl.internal.types.RowSerializers;
import dev.braid.ttl.internal.types.ValueSerializer;
import dev.braid.ttl.internal.types.Varints;
import dev.braid.ttl.internal.types.WrapperSnapshot;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The type of {@link Edit}s, and their serializer. */
public final class EditType<V> extends OpaqueTypeInfo<Edit<V>> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<V> valueType;

    public EditType(TypeInformation<V> valueType) {
        super(Edit.class, valueType);
        this.valueType = valueType;
    }

    @Override
    public TypeSerializer<Edit<V>> createSerializer(SerializerConfig config) {
        return new Serializer<>(RowSerializers.of(valueType, config));
    }

    /** A byte with the op and flags, the key, and then the route, the version and the sized value if there are any. */
    private static final class Serializer<V> extends ValueSerializer<Edit<V>> {
        private static final long serialVersionUID = 1L;
        private static final Edit.Op[] OPS = Arrays.stream(Edit.Op.values())
                .sorted(Comparator.comparingInt(op -> op.code))
                .toArray(Edit.Op[]::new);
        private static final int OP = 7;
        private static final int ROUTED = 8;
        private static final int VERSIONED = 16;
        private static final int SNAPSHOT = 32;

        private final TypeSerializer<V> values;
        private transient @Nullable DataOutputSerializer buffer;

        Serializer(TypeSerializer<V> values) {
            this.values = values;
        }

        @Override
        public boolean isImmutableType() {
            return values.isImmutableType();
        }

        @Override
        public TypeSerializer<Edit<V>> duplicate() {
            return new Serializer<>(values.duplicate());
        }

        @Override
        public Edit<V> copy(Edit<V> from) {
            return from.isUpsert() ? from.withValue(values.copy(from.row())) : from;
        }

        @Override
        public void serialize(Edit<V> edit, DataOutputView out) throws IOException {
            boolean routed = !edit.route().equals(edit.key());
            boolean versioned = edit.version() != Change.NO_VERSION;
            out.writeByte(edit.op().code
                    | (routed ? ROUTED : 0)
                    | (versioned ? VERSIONED : 0)
                    | (edit.snapshot() ? SNAPSHOT : 0));
            edit.key().write(out);
            if (routed) {
                edit.route().write(out);
            }
            if (versioned) {
                out.writeLong(edit.version());
            }
            if (edit.isUpsert()) {
                if (buffer == null) {
                    buffer = new DataOutputSerializer(256);
                }
                buffer.clear();
                values.serialize(edit.row(), buffer);
                Varints.write(buffer.length(), out);
                out.write(buffer.getSharedBuffer(), 0, buffer.length());
            }
        }

        @Override
        public Edit<V> deserialize(DataInputView in) throws IOException {
            int flags = in.readByte();
            Edit.Op op = OPS[flags & OP];
            Key key = Key.read(in);
            Key route = (flags & ROUTED) != 0 ? Key.read(in) : key;
            long version = (flags & VERSIONED) != 0 ? in.readLong() : Change.NO_VERSION;
            byte[] bytes = op == Edit.Op.UPSERT ? Varints.readBytes(in) : null;
            V value = bytes == null ? null : values.deserialize(new DataInputDeserializer(bytes));
            return new Edit<>(op, key, value, version, (flags & SNAPSHOT) != 0, route, bytes);
        }

        @Override
        protected Object identity() {
            return values;
        }

        @Override
        public TypeSerializerSnapshot<Edit<V>> snapshotConfiguration() {
            return new Snapshot<V>().of(values);
        }
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot<V> extends WrapperSnapshot<Edit<V>> {
        public Snapshot() {
            super("edit", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializer is the values'.
        protected TypeSerializer<Edit<V>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<V>) nested.get(0));
        }
    }
}
