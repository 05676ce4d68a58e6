package dev.braid.view.sql.internal.run;

import dev.braid.table.InOrder;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.ReadOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Gives events their {@link ReadOrder}, carries it from a row to those that are made of it, and takes it off again. */
final class ReadOrders {
    private static final long PLACES_IN_MILLI = 1_000_000;

    private ReadOrders() {}

    static DataStream<SqlRow> add(DataStream<SqlRow> read, String uid) {
        return InOrder.flatMap(read, uid, SqlRow.TYPE, new Numbering());
    }

    /** Zero for a row that has none, such as one that was stored before anything needed it. */
    static long of(@Nullable SqlRow row) {
        return row != null && row.size() > 0 && row.get(row.size() - 1) instanceof ReadOrder order ? order.place() : 0;
    }

    static SqlRow with(SqlRow row, long place) {
        return place == 0 ? row : SqlRows.concat(row, row.size(), SqlRow.of(new ReadOrder(place)), 1);
    }

    static SqlRow without(SqlRow row) {
        return of(row) == 0 ? row : SqlRows.concat(row, row.size() - 1, null, 0);
    }

    /** A function of a stream's columns, whose results keep their row's order. */
    static FlatMapFunction<SqlRow, SqlRow> through(FlatMapFunction<SqlRow, SqlRow> function) {
        return new Carrying(function);
    }

    /** Follows the clock, so that it grows across restarts, and the partitions of all subtasks interleave as read. */
    private static final class Numbering implements FlatMapFunction<SqlRow, SqlRow> {
        private static final long serialVersionUID = 1L;

        private long last;

        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) {
            last = Math.max(last + 1, System.currentTimeMillis() * PLACES_IN_MILLI);
            out.collect(with(row, last));
        }
    }

    private record Carrying(FlatMapFunction<SqlRow, SqlRow> function) implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) throws Exception {
            long place = of(row);
            if (place == 0) {
                function.flatMap(row, out);
                return;
            }
            List<SqlRow> results = new ArrayList<>(1);
            function.flatMap(without(row), new ListCollector<>(results));
            results.forEach(result -> out.collect(with(result, place)));
        }
    }
}
