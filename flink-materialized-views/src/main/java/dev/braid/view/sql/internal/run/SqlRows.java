package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Takes rows apart and puts them together. */
final class SqlRows {
    private SqlRows() {}

    /** Some columns, nulls and all. */
    @SuppressWarnings("serial") // The list is immutable.
    record Picked(List<Integer> columns) implements KeySelector<SqlRow, SqlRow> {
        @Override
        public SqlRow getKey(SqlRow row) {
            @Nullable Object[] values = new Object[columns.size()];
            for (int i = 0; i < values.length; i++) {
                values[i] = row.get(columns.get(i));
            }
            return SqlRow.of(values);
        }
    }

    /** A join's key, or null if it can match nothing. */
    record JoinKey(Op.Key key) implements KeySelector<SqlRow, SqlRow> {
        @Override
        public @Nullable SqlRow getKey(SqlRow row) {
            SqlRow parts = key.parts().project(row);
            for (int i = 0; i < parts.size(); i++) {
                if (parts.get(i) == null && !key.nullMatches().get(i)) {
                    return null;
                }
            }
            return parts;
        }
    }

    /** A fact's key, cast to the types of the table's. A number that those cannot hold is the key of no row. */
    record LookupKey(JoinKey key) implements KeySelector<SqlRow, SqlRow> {
        LookupKey(Program parts) {
            this(new JoinKey(new Op.Key(parts, Collections.nCopies(parts.width(), false))));
        }

        @Override
        public @Nullable SqlRow getKey(SqlRow fact) {
            try {
                return key.getKey(fact);
            } catch (RuntimeException e) {
                if (Values.isCastOutOfRange(e)) {
                    return null;
                }
                throw e;
            }
        }
    }

    /** The first columns of one row and then of the other, with nulls for a row that is missing. */
    static SqlRow concat(@Nullable SqlRow left, int leftWidth, @Nullable SqlRow right, int rightWidth) {
        @Nullable Object[] values = new Object[leftWidth + rightWidth];
        for (int i = 0; left != null && i < leftWidth; i++) {
            values[i] = left.get(i);
        }
        for (int i = 0; right != null && i < rightWidth; i++) {
            values[leftWidth + i] = right.get(i);
        }
        return SqlRow.of(values);
    }

    /** A value with its structs and maps as lists, which a view's orders and distinct aggregates know. */
    static @Nullable Object comparable(@Nullable Object value) {
        if (value instanceof Number || value instanceof String) {
            return value;
        } else if (value instanceof SqlRow struct) {
            return comparable(struct.values());
        } else if (value instanceof Map<?, ?> map) {
            return comparable(NestedValues.sorted(map).entrySet().stream()
                    .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
                    .toList());
        }
        return value instanceof List<?> parts
                ? parts.stream().map(SqlRows::comparable).toList()
                : value;
    }
}
