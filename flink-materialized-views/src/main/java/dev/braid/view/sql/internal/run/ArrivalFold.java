package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates that follow the order of a stream's events. Each row ends in its place in that order. A set maps each
 * value to its first place, and the others map a place to its value.
 */
record ArrivalFold(Op.Call call) implements MapFold {
    @Override
    public SqlRow add(SqlRow accumulator, SqlRow row, long weight) {
        Object value = row.get(call.arguments().get(0));
        Object place = row.get(row.size() - 1);
        if (value != null || call.options().keepsNulls()) {
            put(accumulator, isSet() ? value : place, isSet() ? place : value);
        }
        return accumulator;
    }

    @Override
    public SqlRow merge(SqlRow accumulator, SqlRow other) {
        MapFold.entries(other).forEach((key, value) -> put(accumulator, key, value));
        return accumulator;
    }

    @Override
    public @Nullable Object result(SqlRow accumulator) {
        var entries = MapFold.entries(accumulator);
        if (entries.size() > MOST) {
            return MapFold.tooMany();
        } else if (isSet()) {
            return entries.entrySet().stream()
                    .sorted(Map.Entry.comparingByValue(NestedValues::compare))
                    .map(Map.Entry::getKey)
                    .toList();
        } else if (call.function().collects() || call.options().count() > 0) {
            return NestedValues.array(entries.values());
        }
        return entries.isEmpty() ? null : entries.firstEntry().getValue();
    }

    private boolean isSet() {
        return call.function() == Op.Function.COLLECT_SET;
    }

    /** One value beyond the limit is kept, which says that the limit has been passed. */
    private void put(SqlRow accumulator, @Nullable Object key, @Nullable Object value) {
        var entries = MapFold.entries(accumulator);
        if (!isSet() || !entries.containsKey(key) || NestedValues.compare(value, entries.get(key)) < 0) {
            entries.put(key, value);
        }
        if (entries.size()
                > (call.function().collects()
                        ? MOST + 1
                        : Math.max(1, call.options().count()))) {
            entries.remove(call.function() == Op.Function.LATEST_BY_OFFSET ? entries.firstKey() : entries.lastKey());
        }
    }
}
