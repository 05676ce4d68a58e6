package dev.braid.table.spi;

import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.table.Change;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** The type of {@link Change}s, and their serializer, which lets keys and values evolve in users' state. */
public final class ChangeType<K, V> extends OpaqueTypeInfo<Change<K, V>> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<K> keyType;
    private final TypeInformation<V> valueType;

    public ChangeType(TypeInformation<K> keyType, TypeInformation<V> valueType) {
        super(Change.class, keyType, valueType);
        this.keyType = keyType;
        this.valueType = valueType;
    }

    /** The type of a user's stream, or an error that says how to state it. */
    public static <K, V> ChangeType<K, V> of(DataStream<Change<K, V>> changes) {
        if (changes.getType() instanceof ChangeType<K, V> type) {
            return type;
        }
        throw new IllegalArgumentException("The stream of changes has the type " + changes.getType()
                + ", which names no key or value type. State it with returns(Change.type(keyType, valueType))");
    }

    public TypeInformation<K> keyType() {
        return keyType;
    }

    public TypeInformation<V> valueType() {
        return valueType;
    }

    @Override
    public TypeSerializer<Change<K, V>> createSerializer(SerializerConfig config) {
        return new Serializer<>(keyType.createSerializer(config), valueType.createSerializer(config));
    }

    /** A byte of flags, then the version, the time of writing, the key and the value, each only if the flags say so. */
    private static final class Serializer<K, V> extends ValueSerializer<Change<K, V>> {
        private static final long serialVersionUID = 1L;
        private static final int HAS_KEY = 1;
        private static final int HAS_VALUE = 2;
        private static final int HAS_VERSION = 4;
        private static final int SNAPSHOT = 8;
        private static final int HAS_WRITTEN_AT = 16;
        private static final int AFTER_GAP = 32;

        private final TypeSerializer<K> keys;
        private final TypeSerializer<V> values;

        Serializer(TypeSerializer<K> keys, TypeSerializer<V> values) {
            this.keys = keys;
            this.values = values;
        }

        @Override
        public boolean isImmutableType() {
            return keys.isImmutableType() && values.isImmutableType();
        }

        @Override
        public TypeSerializer<Change<K, V>> duplicate() {
            return new Serializer<>(keys.duplicate(), values.duplicate());
        }

        @Override
        public Change<K, V> copy(Change<K, V> from) {
            return from.isTruncate()
                    ? from
                    : assemble(
                            keys.copy(from.key()),
                            from.isUpsert() ? values.copy(from.value()) : null,
                            from.version(),
                            from.writtenAt(),
                            flagsOf(from));
        }

        @Override
        public void serialize(Change<K, V> change, DataOutputView out) throws IOException {
            int flags = flagsOf(change);
            out.writeByte(flags);
            if ((flags & HAS_VERSION) != 0) {
                out.writeLong(change.version());
            }
            if ((flags & HAS_WRITTEN_AT) != 0) {
                out.writeLong(change.writtenAt());
            }
            if (!change.isTruncate()) {
                keys.serialize(change.key(), out);
            }
            if (change.isUpsert()) {
                values.serialize(change.value(), out);
            }
        }

        @Override
        public Change<K, V> deserialize(DataInputView in) throws IOException {
            int flags = in.readByte();
            long version = (flags & HAS_VERSION) != 0 ? in.readLong() : Change.NO_VERSION;
            long writtenAt = (flags & HAS_WRITTEN_AT) != 0 ? in.readLong() : Change.NO_VERSION;
            K key = (flags & HAS_KEY) != 0 ? keys.deserialize(in) : null;
            V value = (flags & HAS_VALUE) != 0 ? values.deserialize(in) : null;
            return assemble(key, value, version, writtenAt, flags);
        }

        private static int flagsOf(Change<?, ?> change) {
            return (change.isTruncate() ? 0 : HAS_KEY)
                    | (change.isUpsert() ? HAS_VALUE : 0)
                    | (change.version() != Change.NO_VERSION ? HAS_VERSION : 0)
                    | (change.isSnapshot() ? SNAPSHOT : 0)
                    | (change.writtenAt() != Change.NO_VERSION ? HAS_WRITTEN_AT : 0)
                    | (change.isAfterGap() ? AFTER_GAP : 0);
        }

        private Change<K, V> assemble(@Nullable K key, @Nullable V value, long version, long writtenAt, int flags) {
            Change<K, V> change =
                    key == null ? Change.truncate() : value == null ? Change.delete(key) : Change.upsert(key, value);
            change = (flags & SNAPSHOT) != 0 ? change.asSnapshot() : change;
            change = (flags & AFTER_GAP) != 0 ? change.afterGap() : change;
            return change.withVersion(version).withWrittenAt(writtenAt);
        }

        @Override
        protected Object identity() {
            return List.of(keys, values);
        }

        @Override
        public TypeSerializerSnapshot<Change<K, V>> snapshotConfiguration() {
            return new Snapshot<K, V>().of(keys, values);
        }
    }

    /** Named in stored state: never move or rename it. */
    public static class Snapshot<K, V> extends WrapperSnapshot<Change<K, V>> {
        public Snapshot() {
            super("change", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializers are the keys' and the values'.
        protected TypeSerializer<Change<K, V>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<K>) nested.get(0), (TypeSerializer<V>) nested.get(1));
        }
    }
}
