package dev.braid.view.sql.internal.scalar;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** CAST of any value, nested ones too, whose fields only its type names. */
public final class Conversions {
    private Conversions() {}

    /**
     * A struct's fields go by name, and one that it lacks is null.
     *
     * @throws InputException if the value does not fit
     */
    public static @Nullable Object cast(@Nullable Object value, ColumnType from, ColumnType to) {
        if (value == null) {
            return null;
        }
        if (!from.kind().isNested()) {
            return Values.cast(value, to);
        }
        return switch (to.kind()) {
            case ARRAY ->
                NestedValues.array(((List<?>) value)
                        .stream()
                                .<@Nullable Object>map(element -> cast(element, from.element(), to.element()))
                                .toList());
            case MAP -> map((Map<?, ?>) value, from, to);
            case STRUCT -> struct((SqlRow) value, from, to);
            default -> {
                StringBuilder text = new StringBuilder();
                write(value, from, text);
                yield text.toString();
            }
        };
    }

    private static Object map(Map<?, ?> value, ColumnType from, ColumnType to) {
        Map<@Nullable Object, @Nullable Object> map = NestedValues.newMap();
        value.forEach(
                (key, entry) -> map.put(cast(key, from.key(), to.key()), cast(entry, from.element(), to.element())));
        if (map.size() < value.size()) {
            throw new InputException("two keys of the map become the same " + to.key());
        }
        return map;
    }

    private static SqlRow struct(SqlRow value, ColumnType from, ColumnType to) {
        @Nullable Object[] fields = new Object[to.members().size()];
        for (int i = 0; i < fields.length; i++) {
            ColumnType.Member field = to.members().get(i);
            int index = TypeRules.indexOf(from, field.name());
            if (index >= 0) {
                fields[i] = cast(value.get(index), from.members().get(index).type(), field.type());
            }
        }
        return SqlRow.of(fields);
    }

    /** As ksqlDB spells them: {@code [1, null]}, <code>{a=1, b=2}</code> and <code>Struct{a=1,b=2}</code>. */
    private static void write(@Nullable Object value, ColumnType type, StringBuilder text) {
        String separator = "";
        if (value instanceof List<?> elements) {
            text.append('[');
            for (Object element : elements) {
                write(element, type.element(), text.append(separator));
                separator = ", ";
            }
            text.append(']');
        } else if (value instanceof Map<?, ?> map) {
            text.append('{');
            for (Map.Entry<?, ?> entry : NestedValues.sorted(map).entrySet()) {
                write(entry.getKey(), type.key(), text.append(separator));
                write(entry.getValue(), type.element(), text.append('='));
                separator = ", ";
            }
            text.append('}');
        } else if (value instanceof SqlRow struct) {
            text.append("Struct{");
            for (int i = 0; i < struct.size(); i++) {
                ColumnType.Member field = type.members().get(i);
                if (struct.get(i) != null) {
                    write(
                            struct.get(i),
                            field.type(),
                            text.append(separator).append(field.name()).append('='));
                    separator = ",";
                }
            }
            text.append('}');
        } else {
            text.append(cast(value, type, ColumnType.of(Kind.VARCHAR)));
        }
        ComputedSizes.requireShort(text.length());
    }
}
