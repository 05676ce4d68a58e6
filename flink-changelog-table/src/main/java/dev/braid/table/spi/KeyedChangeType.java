package dev.braid.table.spi;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.RowSerializers;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.table.Change;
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

/** The type of {@link KeyedChange}s, and their serializer. */
public final class KeyedChangeType<V> extends OpaqueTypeInfo<KeyedChange<V>> implements KeySource.Carrier {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<V> valueType;
    private final boolean stored;
    private final @Nullable KeySelector<V, Key> keyOfRow;

    /** For changes between operators, whose rows are decoded only if they are used. */
    public KeyedChangeType(TypeInformation<V> valueType) {
        this(valueType, false, null);
    }

    /** For changes whose key or route follows from their row, so that a restore can check the stored ones. */
    public KeyedChangeType(TypeInformation<V> valueType, @Nullable KeySelector<V, Key> keyOfRow) {
        this(valueType, false, keyOfRow);
    }

    private KeyedChangeType(TypeInformation<V> valueType, boolean stored, @Nullable KeySelector<V, Key> keyOfRow) {
        super(KeyedChange.class, valueType);
        this.valueType = valueType;
        this.stored = stored;
        this.keyOfRow = keyOfRow;
    }

    /** For changes in state. Their rows are decoded at once, as the bytes may be those of a type that has evolved. */
    public static <V> KeyedChangeType<V> stored(TypeInformation<V> valueType) {
        return new KeyedChangeType<>(valueType, true, null);
    }

    @Override
    public @Nullable KeySelector<V, Key> keyOfRow() {
        return keyOfRow;
    }

    @Override
    public TypeSerializer<KeyedChange<V>> createSerializer(SerializerConfig config) {
        return new Serializer<>(RowSerializers.of(valueType, config), stored);
    }

    /** A byte with the op and flags, the key, and then the route, the version and the sized value if there are any. */
    private static final class Serializer<V> extends ValueSerializer<KeyedChange<V>> {
        private static final long serialVersionUID = 1L;
        private static final KeyedChange.Op[] OPS = Arrays.stream(KeyedChange.Op.values())
                .sorted(Comparator.comparingInt(op -> op.code))
                .toArray(KeyedChange.Op[]::new);
        private static final int OP = 7;
        private static final int ROUTED = 8;
        private static final int VERSIONED = 16;
        private static final int FLAGS = KeyedChange.SNAPSHOT | KeyedChange.AFTER_GAP | KeyedChange.HISTORY;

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
        public TypeSerializer<KeyedChange<V>> duplicate() {
            return new Serializer<>(values.duplicate(), stored);
        }

        @Override
        public KeyedChange<V> copy(KeyedChange<V> from) {
            LazyRow<V> lazyRow = from.lazyRow();
            return lazyRow == null
                    ? from
                    : new KeyedChange<>(
                            from.op(), from.key(), lazyRow.copy(values), from.version(), from.flags(), from.route());
        }

        @Override
        public void serialize(KeyedChange<V> change, DataOutputView out) throws IOException {
            boolean routed = !change.route().equals(change.key());
            boolean versioned = change.version() != Change.NO_VERSION;
            out.writeByte(change.op().code | (routed ? ROUTED : 0) | (versioned ? VERSIONED : 0) | change.flags());
            change.key().write(out);
            if (routed) {
                change.route().write(out);
            }
            if (versioned) {
                out.writeLong(change.version());
            }
            LazyRow<V> lazyRow = change.lazyRow();
            if (lazyRow != null) {
                if (buffer == null) {
                    buffer = new DataOutputSerializer(256);
                }
                lazyRow.withBytes(values, buffer, (bytes, length) -> {
                    Varints.write(length, out);
                    out.write(bytes, 0, length);
                });
            }
        }

        @Override
        public KeyedChange<V> deserialize(DataInputView in) throws IOException {
            int flags = in.readByte();
            KeyedChange.Op op = OPS[flags & OP];
            Key key = Key.read(in);
            Key route = (flags & ROUTED) != 0 ? Key.read(in) : key;
            long version = (flags & VERSIONED) != 0 ? in.readLong() : Change.NO_VERSION;
            LazyRow<V> lazyRow = op == KeyedChange.Op.UPSERT ? LazyRow.received(Varints.readBytes(in), values) : null;
            KeyedChange<V> change = new KeyedChange<>(op, key, lazyRow, version, flags & FLAGS, route);
            return stored ? change.withValue(change.value()) : change;
        }

        @Override
        protected Object identity() {
            return values;
        }

        @Override
        public TypeSerializerSnapshot<KeyedChange<V>> snapshotConfiguration() {
            return new Snapshot<V>().of(values);
        }
    }

    /** Named in stored state: never move or rename it. */
    public static class Snapshot<V> extends WrapperSnapshot<KeyedChange<V>> {
        public Snapshot() {
            super("edit", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializer is the values'.
        protected TypeSerializer<KeyedChange<V>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<V>) nested.get(0), true);
        }
    }
}
