package dev.braid.flinksql.differential;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.types.RowKind;

/** A change to an input or a result. Columns go by name, so it does not matter which the planner keeps, or where. */
record SqlChange(RowKind kind, Map<String, Object> fields) {
    static SqlChange insert() {
        return new SqlChange(RowKind.INSERT, Map.of());
    }

    /** An insert with the same values as every other, but for its id and time. */
    static SqlChange of(int side, long id, long time) {
        return insert().with(side, "id", id)
                .with(side, "t", time)
                .with(side, "name", "")
                .with(side, "k", 0)
                .with(side, "s", "")
                .with(side, "v", 0)
                .with(side, "w", 0);
    }

    /** The full name of an input's column: "lk" on the left and "rk" on the right. */
    static String column(int side, String name) {
        return (side == 0 ? "l" : "r") + name;
    }

    Object get(int side, String name) {
        return fields.get(column(side, name));
    }

    List<Object> get(int side, List<String> names) {
        return names.stream().map(name -> get(side, name)).toList();
    }

    long time(int side) {
        return (Long) get(side, "t");
    }

    SqlChange with(int side, String name, Object value) {
        Map<String, Object> changed = new HashMap<>(fields);
        changed.put(column(side, name), value);
        return new SqlChange(kind, changed);
    }

    SqlChange as(RowKind other) {
        return new SqlChange(other, fields);
    }

    boolean adds() {
        return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER;
    }

    @Override
    public String toString() {
        return kind.shortString() + new TreeMap<>(fields);
    }
}
