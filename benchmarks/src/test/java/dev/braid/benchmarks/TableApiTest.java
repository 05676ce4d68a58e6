package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.table.ChangelogTable;
import dev.braid.table.TableRows;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;

/** Tables to and from Flink SQL. It is here because this module alone has Flink's planner. */
class TableApiTest {
    @Test
    void aTableReadsAnSqlChangelogAndSqlReadsTheTable() throws Exception {
        String loopback = "127.0.0.1";
        var env = StreamExecutionEnvironment.createLocalEnvironment(
                1,
                new Configuration()
                        .set(JobManagerOptions.BIND_HOST, loopback)
                        .set(TaskManagerOptions.HOST, loopback)
                        .set(TaskManagerOptions.BIND_HOST, loopback)
                        .set(RestOptions.BIND_ADDRESS, loopback));
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        sql.createTemporaryView("words", env.fromData("a", "b", "a", "c", "a", "b"));
        DataStream<Row> counts =
                sql.toChangelogStream(sql.sqlQuery("SELECT f0 AS word, COUNT(*) AS n FROM words GROUP BY f0"));

        ChangelogTable<String, Row> rare = TableRows.fromChangelog(
                        counts, row -> row.<String>getFieldAs("word"), Types.STRING)
                .keepForever()
                .uid("counts")
                .filter(row -> row.<Long>getFieldAs("n") < 3)
                .uid("rare");
        sql.createTemporaryView("rare", sql.fromChangelogStream(TableRows.toChangelog(rare, "rows")));

        List<Object> totals = new ArrayList<>();
        try (CloseableIterator<Row> rows =
                sql.toChangelogStream(sql.sqlQuery("SELECT SUM(n) FROM rare")).executeAndCollect()) {
            rows.forEachRemaining(row -> {
                if (row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER) {
                    totals.add(row.getField(0));
                } else {
                    totals.remove(row.getField(0));
                }
            });
        }
        assertThat(totals).containsExactly(3L);
    }
}
