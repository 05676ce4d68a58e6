package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates that need only how often each value occurs, which a retraction can undo. Of events, which are never
 * retracted, it keeps no more values than its result can show.
 */
record CountingFold(Op.Call call, boolean ofEvents) implements MapFold {
    @Override
    public SqlRow add(SqlRow accumulator, SqlRow row, long weight) {
        Object first = row.get(call.arguments().get(0));
        if (first != null || call.options().keepsNulls()) {
            count(
                    accumulator,
                    call.arguments().size() == 1 ? first : new SqlRows.Picked(call.arguments()).getKey(row),
                    weight);
        }
        return accumulator;
    }

    @Override
    public SqlRow merge(SqlRow accumulator, SqlRow other) {
        MapFold.entries(other)
                .forEach((value, copies) -> count(accumulator, value, (Long) Objects.requireNonNull(copies)));
        return accumulator;
    }

    @Override
    public Object result(SqlRow accumulator) {
        var counts = MapFold.entries(accumulator);
        if (call.function() == Op.Function.HISTOGRAM) {
            return counts.size() > MOST ? MapFold.tooMany() : new TreeMap<>(counts);
        }
        boolean top = !call.function().collects();
        boolean distinct = call.function() == Op.Function.TOPKDISTINCT || call.function() == Op.Function.COLLECT_SET;
        int limit = top ? call.options().count() : MOST + 1;
        List<@Nullable Object> values = new ArrayList<>();
        for (var entry : (top ? counts.descendingMap() : counts).entrySet()) {
            long copies = distinct ? 1 : (Long) Objects.requireNonNull(entry.getValue());
            values.addAll(Collections.nCopies(
                    (int) Math.max(0, Math.min(copies, limit - values.size())), entry.getKey()));
            if (values.size() == limit) {
                break;
            }
        }
        return values.size() > MOST ? MapFold.tooMany() : values;
    }

    private void count(SqlRow accumulator, @Nullable Object value, long weight) {
        var counts = MapFold.entries(accumulator);
        counts.merge(value, weight, (held, more) -> (Long) held + weight == 0 ? null : (Long) held + weight);
        if (ofEvents
                && counts.size()
                        > (call.function().collects()
                                ? MOST + 1
                                : call.options().count())) {
            counts.pollFirstEntry();
        }
    }
}
