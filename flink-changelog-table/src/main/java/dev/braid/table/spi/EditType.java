package dev.braid.table.spi;

import dev.braid.table.Change;
import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.RowSerializers;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The type of {@link Edit}s, and their serializer. */
public final class EditType<V> extends OpaqueTypeInfo<Edit<V>> implements KeySource.Carrier {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<V> valueType;
    private final boolean stored;
    private final @Nullable KeySelector<V, Key> keyOfRow;

    /** For edits between operators, whose rows are decoded only if they are used. */
    public EditType(TypeInformation<V> valueType) {
        this(valueType, false, null);
    }

    /** The same for edits whose key or route follows from their row, so that a restore can check the stored ones. */
    public EditType(TypeInformation<V> valueType, @Nullable KeySelector<V, Key> keyOfRow) {
        this(valueType, false, keyOfRow);
    }

    private EditType(TypeInformation<V> valueType, boolean stored, @Nullable KeySelector<V, Key> keyOfRow) {
        super(Edit.class, valueType);
        this.valueType = valueType;
        this.stored = stored;
        this.keyOfRow = keyOfRow;
    }

    /** For edits in state. Their rows are decoded at once, as the bytes may be those of a type that has evolved. */
    public static <V> EditType<V> stored(TypeInformation<V> valueType) {
        return new EditType<>(valueType, true, null);
    }

    @Override
    public @Nullable KeySelector<V, Key> keyOfRow() {
        return keyOfRow;
    }

    @Override
    public TypeSerializer<Edit<V>> createSerializer(SerializerConfig config) {
        return new Serializer<>(RowSerializers.of(valueType, config), stored);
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
        private static final int FLAGS = Edit.SNAPSHOT | Edit.AFTER_GAP | Edit.HISTORY;

        private final TypeSerializer<V> values;
        private final boolean stored;
        private transient @Nullable DataOutputSerializer buffer;

        Serializer(TypeSerializer<V> values, boolean stored) {
            this.stored = stored;
            this.values = values;
        }

        @Override
        public boolean isImmutableType() {
            return values.isImmutableType();
        }

        @Override
        public TypeSerializer<Edit<V>> duplicate() {
            return new Serializer<>(values.duplicate(), stored);
        }

        @Override
        public Edit<V> copy(Edit<V> from) {
            Cargo<V> cargo = from.cargo();
            return cargo == null
                    ? from
                    : new Edit<>(from.op(), from.key(), cargo.copy(values), from.version(), from.flags(), from.route());
        }

        @Override
        public void serialize(Edit<V> edit, DataOutputView out) throws IOException {
            boolean routed = !edit.route().equals(edit.key());
            boolean versioned = edit.version() != Change.NO_VERSION;
            out.writeByte(edit.op().code | (routed ? ROUTED : 0) | (versioned ? VERSIONED : 0) | edit.flags());
            edit.key().write(out);
            if (routed) {
                edit.route().write(out);
            }
            if (versioned) {
                out.writeLong(edit.version());
            }
            Cargo<V> cargo = edit.cargo();
            if (cargo != null) {
                if (buffer == null) {
                    buffer = new DataOutputSerializer(256);
                }
                cargo.withBytes(values, buffer, (bytes, length) -> {
                    Varints.write(length, out);
                    out.write(bytes, 0, length);
                });
            }
        }

        @Override
        public Edit<V> deserialize(DataInputView in) throws IOException {
            int flags = in.readByte();
            Edit.Op op = OPS[flags & OP];
            Key key = Key.read(in);
            Key route = (flags & ROUTED) != 0 ? Key.read(in) : key;
            long version = (flags & VERSIONED) != 0 ? in.readLong() : Change.NO_VERSION;
            Cargo<V> cargo = op == Edit.Op.UPSERT ? Cargo.received(Varints.readBytes(in), values) : null;
            Edit<V> edit = new Edit<>(op, key, cargo, version, flags & FLAGS, route);
            return stored ? edit.withValue(edit.value()) : edit;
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
    public static class Snapshot<V> extends WrapperSnapshot<Edit<V>> {
        public Snapshot() {
            super("edit", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializer is the values'.
        protected TypeSerializer<Edit<V>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<V>) nested.get(0), true);
        }
    }
}
