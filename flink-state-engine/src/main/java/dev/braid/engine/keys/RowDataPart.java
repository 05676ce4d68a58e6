package dev.braid.engine.keys;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * Flink SQL's {@code RowData}. A binary row is written as it lies in memory, with its kind, so the canonical one is
 * built anew from the fields. The Table API is reached by reflection, so that other jobs need not have it.
 */
@SuppressWarnings("serial") // Flink's field getters are serializable, and so are the lists.
final class RowDataPart implements KeyPart {
    private static final long serialVersionUID = 1L;

    private static final String ROW_DATA = "org.apache.flink.table.data.RowData";
    private static final String TYPE_INFO = "org.apache.flink.table.runtime.typeutils.InternalTypeInfo";
    private static final Set<String> UNSTEADY = Set.of("ARRAY", "MAP", "MULTISET", "RAW", "STRUCTURED_TYPE", "VARIANT");

    private final Class<?> rowData;
    private final boolean byValue;
    private final List<Object> getters = new ArrayList<>();
    private final List<KeyPart> fields = new ArrayList<>();
    private transient @Nullable Access access;

    private record Access(Method isNullAt, Method getField, Method newRow) {}

    RowDataPart(TypeInformation<?> type, KeyParts parts) {
        this(type.getTypeClass(), call(type, "toLogicalType"), parts);
    }

    private RowDataPart(Class<?> rowData, Object rowType, KeyParts parts) {
        this.rowData = rowData;
        byValue = parts.comparesByValue(ROW_DATA);
        for (Object field : (List<?>) call(rowType, "getChildren")) {
            String root = call(field, "getTypeRoot").toString();
            if (byValue && UNSTEADY.contains(root)) {
                throw parts.refusal(
                        ROW_DATA,
                        "has a field of type " + field + ", whose equal values can be written as different bytes",
                        "Have the selector return only fields of scalar types, and rows of them");
            }
            getters.add(getterOf(field, getters.size()));
            fields.add(
                    switch (root) {
                        case "ROW" -> new RowDataPart(rowData, field, parts);
                        case "DOUBLE" -> NumberPart.DOUBLE;
                        case "FLOAT" -> NumberPart.FLOAT;
                        default -> new OpaquePart();
                    });
        }
    }

    static boolean describes(TypeInformation<?> type) {
        return type.getClass().getName().equals(TYPE_INFO)
                && type.getTypeClass().getName().equals(ROW_DATA);
    }

    @Override
    public boolean hasNull(Object value) throws Exception {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).isOrHasNull(fieldOf(value, i))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Object canonical(Object value) throws Exception {
        if (!byValue) {
            return value;
        }
        @Nullable Object[] values = new Object[fields.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = fields.get(i).canonicalOrNull(fieldOf(value, i));
        }
        return access().newRow().invoke(null, (Object) values);
    }

    private @Nullable Object fieldOf(Object row, int position) throws ReflectiveOperationException {
        return (Boolean) access().isNullAt().invoke(row, position)
                ? null
                : access().getField().invoke(getters.get(position), row);
    }

    private Access access() throws ReflectiveOperationException {
        if (access == null) {
            access = new Access(
                    rowData.getMethod("isNullAt", int.class),
                    load(ROW_DATA + "$FieldGetter").getMethod("getFieldOrNull", rowData),
                    load("org.apache.flink.table.data.GenericRowData").getMethod("of", Object[].class));
        }
        return access;
    }

    private Object getterOf(Object fieldType, int position) {
        try {
            Class<?> logicalType = load("org.apache.flink.table.types.logical.LogicalType");
            return rowData.getMethod("createFieldGetter", logicalType, int.class)
                    .invoke(null, fieldType, position);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, rowData.getClassLoader());
    }

    private static Object call(Object target, String method) {
        try {
            return target.getClass().getMethod(method).invoke(target);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("The RowData of this version of Flink cannot be a key", cause);
    }
}
