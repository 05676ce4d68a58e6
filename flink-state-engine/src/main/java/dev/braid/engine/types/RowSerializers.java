package dev.braid.engine.types;

import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.java.typeutils.PojoField;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Makes the serializers of users' rows. They are Flink's, but for strings in POJOs, records, tuples and rows, which go
 * through {@link Texts}. Bytes and snapshots are Flink's all the same, so nothing stored depends on this.
 */
public final class RowSerializers {

    private RowSerializers() {}

    public static <T> TypeSerializer<T> of(TypeInformation<T> type, SerializerConfig config) {
        return withTexts(type).createSerializer(config);
    }

    /** A subclass of one of Flink's types may have a serializer of its own, and is left alone. */
    @SuppressWarnings("unchecked") // Each branch rebuilds the type that it was given.
    private static <T> TypeInformation<T> withTexts(TypeInformation<T> type) {
        TypeInformation<?> rebuilt = type;
        if (type.equals(Types.STRING)) {
            rebuilt = new TextType();
        } else if (type instanceof PojoTypeInfo<T> pojo && type.getClass() == PojoTypeInfo.class) {
            rebuilt = new PojoTypeInfo<>(
                    pojo.getTypeClass(),
                    IntStream.range(0, pojo.getArity())
                            .mapToObj(pojo::getPojoFieldAt)
                            .map(field -> new PojoField(field.getField(), withTexts(field.getTypeInformation())))
                            .toList());
        } else if (type instanceof TupleTypeInfo<?> tuple && type.getClass() == TupleTypeInfo.class) {
            rebuilt = new TupleTypeInfo<>(tuple.getTypeClass(), fieldsOf(tuple));
        } else if (type instanceof RowTypeInfo row && type.getClass() == RowTypeInfo.class) {
            rebuilt = new RowTypeInfo(fieldsOf(row), row.getFieldNames());
        }
        return (TypeInformation<T>) rebuilt;
    }

    private static TypeInformation<?>[] fieldsOf(CompositeType<?> type) {
        return IntStream.range(0, type.getArity())
                .mapToObj(field -> withTexts(type.getTypeAt(field)))
                .toArray(TypeInformation<?>[]::new);
    }

    private static final class TextType extends OpaqueTypeInfo<String> {
        private static final long serialVersionUID = 1L;

        TextType() {
            super(String.class);
        }

        @Override
        public TypeSerializer<String> createSerializer(SerializerConfig config) {
            return new TextSerializer();
        }
    }

    private static final class TextSerializer extends ValueSerializer<String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String createInstance() {
            return "";
        }

        @Override
        public void serialize(@Nullable String text, DataOutputView out) throws IOException {
            Texts.write(text, out);
        }

        @Override
        @SuppressWarnings("NullAway") // Like Flink's own, it gives back a null that was written.
        public String deserialize(DataInputView in) throws IOException {
            return Texts.read(in);
        }

        @Override
        protected Object identity() {
            return "text";
        }

        @Override
        public TypeSerializerSnapshot<String> snapshotConfiguration() {
            return StringSerializer.INSTANCE.snapshotConfiguration();
        }
    }
}
