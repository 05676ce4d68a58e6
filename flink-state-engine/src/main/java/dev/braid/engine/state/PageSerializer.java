package dev.braid.engine.state;

import dev.braid.engine.types.ValueSerializer;
import dev.braid.engine.types.Varints;
import dev.braid.engine.types.WrapperSnapshot;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes pages. Its snapshot nests the user's serializer, so rows evolve as in any Flink state. */
public final class PageSerializer<T> extends ValueSerializer<StoredPage<T>> {
    private static final long serialVersionUID = 1L;

    /** The instance that encodes rows on the task's thread, so that its snapshot knows every subclass it has met. */
    private final TypeSerializer<T> rows;

    private final TypeSerializer<T> spare;
    private transient @Nullable RowCodec<T> migrationCodec;

    PageSerializer(TypeSerializer<T> rows) {
        this.rows = rows;
        this.spare = rows.duplicate();
    }

    /** For use under the lock of the serializer that is being migrated to. */
    RowCodec<T> migrationCodec() {
        if (migrationCodec == null) {
            migrationCodec = new RowCodec<>(spare);
        }
        return migrationCodec;
    }

    @Override
    public void serialize(StoredPage<T> page, DataOutputView target) throws IOException {
        Varints.writeBytes(page.bytesFor(this), target);
    }

    @Override
    public StoredPage<T> deserialize(DataInputView source) throws IOException {
        return new StoredPage<>(Varints.readBytes(source), this);
    }

    @Override
    protected Object identity() {
        return rows;
    }

    @Override
    public TypeSerializerSnapshot<StoredPage<T>> snapshotConfiguration() {
        return new Snapshot<T>().of(rows);
    }

    /** Named in stored state: never move or rename it. */
    public static class Snapshot<T> extends WrapperSnapshot<StoredPage<T>> {
        public Snapshot() {
            super("page", 1);
        }

        @Override
        @SuppressWarnings("unchecked") // The one nested serializer is the rows'.
        protected TypeSerializer<StoredPage<T>> restore(List<TypeSerializer<?>> nested) {
            return new PageSerializer<>((TypeSerializer<T>) nested.get(0));
        }
    }
}
