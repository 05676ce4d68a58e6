package dev.braid.view.sql.internal.run;

import dev.braid.connect.InputException;
import dev.braid.view.Aggregate;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import java.util.NavigableMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate whose accumulator is a sorted map, as the only value of a row. It is read and written whole in each step
 * that changes its group, as its result is too.
 */
interface MapFold extends Aggregate.MergingFold<SqlRow, SqlRow, Object> {
    /** The most values in a result. */
    int MOST = 100_000;

    @Override
    default SqlRow empty() {
        return SqlRow.of(NestedValues.newMap());
    }

    @SuppressWarnings("unchecked") // It was made by empty(), or read from state as such a map.
    static NavigableMap<@Nullable Object, @Nullable Object> entries(SqlRow accumulator) {
        return (NavigableMap<@Nullable Object, @Nullable Object>) Objects.requireNonNull(accumulator.get(0));
    }

    /** A result that stands for a value that cannot be computed. */
    static InputException tooMany() {
        return new InputException(
                "it would hold more than " + MOST + " values; use a WINDOW, TOPK or LATEST_BY_OFFSET");
    }
}
