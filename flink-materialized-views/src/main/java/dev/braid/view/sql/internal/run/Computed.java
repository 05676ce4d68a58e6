package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.code.Program;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/** Filters rows and computes their columns. */
record Computed(Program program) implements FlatMapFunction<SqlRow, SqlRow> {
    @Override
    public void flatMap(SqlRow row, Collector<SqlRow> out) {
        SqlRow result = program.apply(row);
        if (result != null) {
            out.collect(result);
        }
    }
}
