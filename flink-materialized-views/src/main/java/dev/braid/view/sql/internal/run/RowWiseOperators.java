package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The nodes of a plan that make rows of one row at a time, and keep nothing. */
final class RowWiseOperators {
    private RowWiseOperators() {}

    /** Null if the node is of another kind. */
    static @Nullable FlatMapFunction<SqlRow, SqlRow> of(Op op) {
        return op instanceof Op.Compute compute
                ? new Computed(compute.program())
                : op instanceof Op.Explode explode ? new Exploded(explode.arrays()) : null;
    }

    /** The same for rows that end in their {@linkplain Op.Plain#ARRIVE time and place}, which the results keep. */
    static FlatMapFunction<SqlRow, SqlRow> ofArrivals(Op op) {
        return new Arriving(Objects.requireNonNull(of(op)), op instanceof Op.Explode);
    }

    private record Computed(Program program) implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) {
            SqlRow result = program.apply(row);
            if (result != null) {
                out.collect(result);
            }
        }
    }

    /** A null array is an empty one, and a shorter array gives nulls beside the longest. */
    private record Exploded(int arrays) implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) {
            for (int place = 0; ; place++) {
                @Nullable Object[] values = row.values().toArray();
                boolean any = false;
                for (int column = values.length - arrays; column < values.length; column++) {
                    List<?> array = values[column] instanceof List<?> elements ? elements : List.of();
                    any |= place < array.size();
                    values[column] = place < array.size() ? array.get(place) : null;
                }
                if (!any) {
                    return;
                }
                out.collect(SqlRow.of(values));
            }
        }
    }

    /** The rows of one array share an arrival, so their place gains their number within it. */
    private record Arriving(FlatMapFunction<SqlRow, SqlRow> function, boolean numbers)
            implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) throws Exception {
            int width = row.size() - 2;
            List<SqlRow> results = new ArrayList<>(1);
            function.flatMap(numbers ? SqlRows.concat(row, width, null, 0) : row, new ListCollector<>(results));
            for (int i = 0; i < results.size(); i++) {
                Object place = numbers ? SqlRow.of(row.get(width + 1), i) : row.get(width + 1);
                out.collect(SqlRows.concat(results.get(i), results.get(i).size(), SqlRow.of(row.get(width), place), 2));
            }
        }
    }
}
