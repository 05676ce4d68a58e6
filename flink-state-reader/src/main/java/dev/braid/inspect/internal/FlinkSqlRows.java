package dev.braid.inspect.internal;

import dev.braid.inspect.UnreadableStateException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Turns Flink SQL's binary rows, which have no text, into {@link Row}s. Flink's table classes are the job's and not
 * this module's, so they are called by name.
 */
final class FlinkSqlRows {
    private static final String TABLE = "org.apache.flink.table.";

    private final Object converter;
    private final Method toExternal;

    private FlinkSqlRows(TypeSerializer<?> rows) throws ReflectiveOperationException {
        ClassLoader classes = rows.getClass().getClassLoader();
        Field types = rows.getClass().getDeclaredField("types");
        types.setAccessible(true);
        Object rowType = classes.loadClass(TABLE + "types.logical.RowType")
                .getMethod("of", types.getType())
                .invoke(null, types.get(rows));
        Object dataType = classes.loadClass(TABLE + "api.DataTypes")
                .getMethod("of", types.getType().getComponentType())
                .invoke(null, rowType);
        converter = classes.loadClass(TABLE + "data.conversion.DataStructureConverters")
                .getMethod("getConverter", classes.loadClass(TABLE + "types.DataType"))
                .invoke(null, dataType);
        Class<?> converters = classes.loadClass(TABLE + "data.conversion.DataStructureConverter");
        converters.getMethod("open", ClassLoader.class).invoke(converter, classes);
        toExternal = converters.getMethod("toExternal", Object.class);
    }

    /** Returns null unless the serializer is that of Flink SQL's rows. */
    static @Nullable FlinkSqlRows of(TypeSerializer<?> rows) throws UnreadableStateException {
        try {
            return rows.getClass().getName().equals(TABLE + "runtime.typeutils.RowDataSerializer")
                    ? new FlinkSqlRows(rows)
                    : null;
        } catch (ReflectiveOperationException | LinkageError e) {
            throw failure(e);
        }
    }

    Row external(Object row) throws UnreadableStateException {
        try {
            return (Row) toExternal.invoke(converter, row);
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    private static UnreadableStateException failure(Throwable cause) {
        return ReadFailures.ofClasses("the rows of Flink SQL", cause);
    }
}
