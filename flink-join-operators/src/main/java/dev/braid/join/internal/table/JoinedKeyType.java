package dev.braid.join.internal.table;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyPart;
import dev.braid.engine.keys.KeyParts;
import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.join.JoinedKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The type of {@link JoinedKey}s: a byte for the side, and then that side's key. */
public final class JoinedKeyType<L, R> extends OpaqueTypeInfo<JoinedKey<L, R>> implements KeyPart.Composite {
    private static final long serialVersionUID = 1L;
    private static final byte LEFT = 0;
    private static final byte RIGHT = 1;

    private final TypeInformation<L> left;
    private final TypeInformation<R> right;

    public JoinedKeyType(TypeInformation<L> left, TypeInformation<R> right) {
        super(JoinedKey.class, left, right);
        this.left = left;
        this.right = right;
    }

    static Key ofLeft(Key key) {
        return prefixed(LEFT, key);
    }

    static Key ofRight(Key key) {
        return prefixed(RIGHT, key);
    }

    private static Key prefixed(byte side, Key key) {
        return Key.of(ByteBuffer.allocate(1 + key.bytes().length)
                .put(side)
                .put(key.bytes())
                .array());
    }

    @Override
    public TypeSerializer<JoinedKey<L, R>> createSerializer(SerializerConfig config) {
        return new Serializer<>(left.createSerializer(config), right.createSerializer(config));
    }

    @Override
    public KeyPart keyPart(KeyParts parts) {
        return new Sides(parts.of(left), parts.of(right));
    }

    private record Sides(KeyPart left, KeyPart right) implements KeyPart {
        @Override
        public boolean hasNull(Object value) throws Exception {
            JoinedKey<?, ?> key = (JoinedKey<?, ?>) value;
            return key.isLeft() ? left.hasNull(key.left()) : right.hasNull(key.right());
        }

        @Override
        public Object canonical(Object value) throws Exception {
            JoinedKey<?, ?> key = (JoinedKey<?, ?>) value;
            return key.isLeft()
                    ? JoinedKey.ofLeft(left.canonical(key.left()))
                    : JoinedKey.ofRight(right.canonical(key.right()));
        }
    }

    private static final class Serializer<L, R> extends ValueSerializer<JoinedKey<L, R>> {
        private static final long serialVersionUID = 1L;

        private final TypeSerializer<L> left;
        private final TypeSerializer<R> right;

        Serializer(TypeSerializer<L> left, TypeSerializer<R> right) {
            this.left = left;
            this.right = right;
        }

        @Override
        public boolean isImmutableType() {
            return left.isImmutableType() && right.isImmutableType();
        }

        @Override
        public TypeSerializer<JoinedKey<L, R>> duplicate() {
            return new Serializer<>(left.duplicate(), right.duplicate());
        }

        @Override
        public JoinedKey<L, R> copy(JoinedKey<L, R> from) {
            return from.isLeft()
                    ? JoinedKey.ofLeft(left.copy(from.left()))
                    : JoinedKey.ofRight(right.copy(from.right()));
        }

        @Override
        public void serialize(JoinedKey<L, R> key, DataOutputView out) throws IOException {
            out.writeByte(key.isLeft() ? LEFT : RIGHT);
            if (key.isLeft()) {
                left.serialize(key.left(), out);
            } else {
                right.serialize(key.right(), out);
            }
        }

        @Override
        public JoinedKey<L, R> deserialize(DataInputView in) throws IOException {
            return in.readByte() == LEFT
                    ? JoinedKey.ofLeft(left.deserialize(in))
                    : JoinedKey.ofRight(right.deserialize(in));
        }

        @Override
        protected Object identity() {
            return List.of(left, right);
        }

        @Override
        public TypeSerializerSnapshot<JoinedKey<L, R>> snapshotConfiguration() {
            return new Snapshot<L, R>().of(left, right);
        }
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot<L, R> extends WrapperSnapshot<JoinedKey<L, R>> {
        public Snapshot() {
            super("joined key", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The nested serializers are those of the two keys.
        protected TypeSerializer<JoinedKey<L, R>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<L>) nested.get(0), (TypeSerializer<R>) nested.get(1));
        }
    }
}
