package dev.braid.inspect.internal;

import dev.braid.engine.keys.PackedKeys;
import dev.braid.inspect.UnreadableStateException;
import dev.braid.table.spi.KeyedChange;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.typeutils.runtime.EitherSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.types.Either;
import org.apache.flink.types.Row;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.jspecify.annotations.Nullable;

/** A stored serializer. It is restored at its first use, since only that needs the user's classes. */
final class StoredSerializer {
    private final BackendHeader header;
    private final int position;
    private final ClassLoader classes;
    private final String what;
    private final Map<TypeSerializer<?>, @Nullable FlinkSqlRows> sqlRows = new HashMap<>();
    private @Nullable TypeSerializer<?> serializer;

    /** {@code what} is the object of "cannot read" in a failure. */
    StoredSerializer(BackendHeader header, int position, ClassLoader classes, String what) {
        this.header = header;
        this.position = position;
        this.classes = classes;
        this.what = what;
    }

    TypeSerializer<?> serializer() throws UnreadableStateException {
        if (serializer == null) {
            // The serializers of POJOs and of Kryo find classes through the thread.
            try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(classes)) {
                serializer = TypeSerializerSnapshot.readVersionedSnapshot(header.from(position), classes)
                        .restoreSerializer();
            } catch (IOException | RuntimeException | LinkageError e) {
                throw ReadFailures.ofClasses(what, e);
            }
        }
        return serializer;
    }

    @Nullable
    Object read(DataInputView in) throws UnreadableStateException {
        TypeSerializer<?> restored = serializer();
        try (TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(classes)) {
            return restored.deserialize(in);
        } catch (IOException | RuntimeException | LinkageError e) {
            throw ReadFailures.ofClasses(what, e);
        }
    }

    /** A key of Flink SQL's is given as its one field, or as an array of its fields. */
    @Nullable
    Object key(DataInputView in) throws UnreadableStateException {
        Object key = read(in);
        FlinkSqlRows sql = sqlRows(PackedKeys.unpacked(serializer()));
        if (sql == null || key == null) {
            return key;
        }
        Row row = sql.external(key);
        Object[] fields =
                IntStream.range(0, row.getArity()).mapToObj(row::getField).toArray();
        return fields.length == 1 ? Objects.requireNonNullElse(fields[0], "null") : fields;
    }

    /** The user's row, out of whatever the operator wraps it in. */
    @Nullable
    Object row(byte[] bytes, EntryLayout layout) throws IOException {
        Object value = read(new DataInputDeserializer(bytes));
        if (layout == EntryLayout.HEADED && value instanceof Either<?, ?> either) {
            return either.isLeft() ? either.left() : either.right();
        } else if (layout == EntryLayout.BOTH_SIDES
                && value instanceof Either<?, ?> either
                && serializer() instanceof EitherSerializer<?, ?> sides) {
            return either.isLeft()
                    ? external(either.left(), sides.getLeftSerializer())
                    : external(either.right(), sides.getRightSerializer());
        } else if (layout == EntryLayout.VIEW && value != null) {
            return valueOfCell(value);
        } else if (value instanceof Tuple2<?, ?> stamped && stamped.f0 instanceof KeyedChange<?> change) {
            return change.value();
        }
        return value instanceof KeyedChange<?> change ? change.value() : external(value, serializer());
    }

    private @Nullable Object external(@Nullable Object row, TypeSerializer<?> rows) throws UnreadableStateException {
        FlinkSqlRows sql = sqlRows(rows);
        return sql == null || row == null ? row : sql.external(row);
    }

    private @Nullable FlinkSqlRows sqlRows(TypeSerializer<?> rows) throws UnreadableStateException {
        if (!sqlRows.containsKey(rows)) {
            sqlRows.put(rows, FlinkSqlRows.of(rows));
        }
        return sqlRows.get(rows);
    }

    /** A view's cell is a record of a slot and a value, which its module keeps to itself. */
    private static @Nullable Object valueOfCell(Object cell) throws IOException {
        try {
            RecordComponent[] components = cell.getClass().getRecordComponents();
            var value = components[components.length - 1].getAccessor();
            value.setAccessible(true);
            return value.invoke(cell);
        } catch (ReflectiveOperationException e) {
            throw new IOException("a view's row is in a form that this version of Braid does not know", e);
        }
    }
}
