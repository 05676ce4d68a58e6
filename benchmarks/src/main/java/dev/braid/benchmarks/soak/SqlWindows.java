package dev.braid.benchmarks.soak;

import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.TallySink;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;

/** A view of Braid's SQL in windows, each of which holds one row of the feed. */
final class SqlWindows {
    private SqlWindows() {}

    static JoinWiring of(String window, String emit) {
        String script = "CREATE STREAM feed (k BIGINT, payload VARCHAR); CREATE TABLE windows AS"
                + " SELECT k, COUNT(*) AS n, MAX(payload) AS l, '' AS r FROM feed WINDOW "
                + window + " GROUP BY k EMIT " + emit;
        return (left, right) -> TallySink.attachTo(SqlScript.parse(script)
                .in(left.getExecutionEnvironment())
                .supply("feed", left.map(row -> SqlRow.of(row.joinKey, row.payload), SqlRow.TYPE))
                .view("windows"));
    }
}
