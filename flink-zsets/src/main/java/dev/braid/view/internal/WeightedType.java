package dev.braid.view.internal;

import dev.braid.engine.types.OpaqueTypeInfo;
import dev.braid.engine.types.RowSerializers;
import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import dev.braid.view.Weighted;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The type of {@link Weighted} rows. One is written as its weight and then its row. */
public final class WeightedType<T> extends OpaqueTypeInfo<Weighted<T>> {
    private static final long serialVersionUID = 1L;

    private final TypeInformation<T> rowType;

    public WeightedType(TypeInformation<T> rowType) {
        super(Weighted.class, rowType);
        this.rowType = rowType;
    }

    public TypeInformation<T> rowType() {
        return rowType;
    }

    @Override
    public TypeSerializer<Weighted<T>> createSerializer(SerializerConfig config) {
        return new Serializer<>(RowSerializers.of(rowType, config));
    }

    private static final class Serializer<T> extends ValueSerializer<Weighted<T>> {
        private static final long serialVersionUID = 1L;

        private final TypeSerializer<T> rows;

        Serializer(TypeSerializer<T> rows) {
            this.rows = rows;
        }

        @Override
        public boolean isImmutableType() {
            return rows.isImmutableType();
        }

        @Override
        public TypeSerializer<Weighted<T>> duplicate() {
            return new Serializer<>(rows.duplicate());
        }

        @Override
        public Weighted<T> copy(Weighted<T> from) {
            return rows.isImmutableType() ? from : Weighted.of(rows.copy(from.row()), from.weight());
        }

        @Override
        public void serialize(Weighted<T> value, DataOutputView out) throws IOException {
            Varints.write(Varints.zigzag(value.weight()), out);
            rows.serialize(value.row(), out);
        }

        @Override
        public Weighted<T> deserialize(DataInputView in) throws IOException {
            long weight = Varints.unzigzag(Varints.read(in));
            return Weighted.of(rows.deserialize(in), weight);
        }

        @Override
        protected Object identity() {
            return rows;
        }

        @Override
        public TypeSerializerSnapshot<Weighted<T>> snapshotConfiguration() {
            return new Snapshot<T>().of(rows);
        }
    }

    /** Named in stored state: never move or rename it. */
    public static final class Snapshot<T> extends WrapperSnapshot<Weighted<T>> {
        public Snapshot() {
            super("weighted row", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The one nested serializer is the rows'.
        protected TypeSerializer<Weighted<T>> restore(List<TypeSerializer<?>> nested) {
            return new Serializer<>((TypeSerializer<T>) nested.get(0));
        }
    }
}
