package dev.braid.view.server.internal.query;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.spi.Names;
import dev.braid.view.server.internal.schema.Domain;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.ServedType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A column, or a value within a nested one, such as {@code address->lines[1]}. What is not there reads as null. */
record ColumnPath(int position, ServedColumn column, List<Access> accesses, ServedType type) {
    /** One level into a nested value. */
    sealed interface Access {
        @Nullable
        Object of(Object cell);
    }

    record StructField(String name) implements Access {
        @Override
        public @Nullable Object of(Object cell) {
            if (!(cell instanceof JsonRecord struct)) {
                return null;
            }
            String found = Names.find(struct.fields().keySet(), name);
            return found == null ? null : struct.fields().get(found);
        }
    }

    /** The first element is 1, and the last -1. */
    record ArrayElement(int index) implements Access {
        @Override
        public @Nullable Object of(Object cell) {
            if (!(cell instanceof List<?> elements)) {
                return null;
            }
            int offset = index < 0 ? elements.size() + index : index - 1;
            return offset >= 0 && offset < elements.size() ? elements.get(offset) : null;
        }
    }

    /** For keys that have only one spelling. */
    record SpelledKey(String key) implements Access {
        @Override
        public @Nullable Object of(Object cell) {
            return cell instanceof JsonRecord map ? map.fields().get(key) : null;
        }
    }

    /** For numbers and times, which JSON holds as text in any of their spellings. */
    record OrderedKey(Domain domain, ByteBuffer key) implements Access {
        @Override
        public @Nullable Object of(Object cell) {
            if (cell instanceof JsonRecord map) {
                for (Map.Entry<String, @Nullable Object> entry : map.fields().entrySet()) {
                    if (!entry.getKey().equals("null") && key.equals(ByteBuffer.wrap(domain.ordered(entry.getKey())))) {
                        return entry.getValue();
                    }
                }
            }
            return null;
        }
    }

    static ColumnPath whole(int position, ServedColumn column) {
        return new ColumnPath(position, column, List.of(), column.type());
    }

    ColumnPath then(Access access, ServedType reached) {
        List<Access> longer = new ArrayList<>(accesses);
        longer.add(access);
        return new ColumnPath(position, column, longer, reached);
    }

    /** Whether it is the whole of the column at this position. */
    boolean isColumn(int wanted) {
        return position == wanted && accesses.isEmpty();
    }

    Domain domain() {
        return type.domain();
    }

    @Nullable
    Object cell(List<@Nullable Object> cells) {
        Object cell = cells.get(position);
        for (int i = 0; i < accesses.size() && cell != null; i++) {
            cell = accesses.get(i).of(cell);
        }
        return cell;
    }

    byte @Nullable [] ordered(List<@Nullable Object> cells) {
        Object cell = cell(cells);
        return cell == null ? null : domain().ordered(cell);
    }

    String describe() {
        return accesses.isEmpty()
                ? "the " + column.sqlType() + " column " + column.name()
                : "this " + type.name() + " in the column " + column.name();
    }
}
