package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.join.testing.DriverOptions;
import org.apache.flink.runtime.throwable.ThrowableClassifier;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value that cannot be computed stops the job for good, and the remedy in the message restores its state. */
class ComputeErrorsTest {
    private static final String TABLE = "CREATE TABLE t (k INT, n BIGINT, s VARCHAR);";
    private static final String REMEDY = "SET 'compute.errors' = 'null';";
    private static final SqlRow GOOD = SqlRow.of(1, 2L, "2");
    private static final SqlRow BAD = SqlRow.of(1, Long.MAX_VALUE, "word");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SUM(n + 1) FROM t | word]: overflow | 3 | 3
            SUM(8 / (CHAR_LENGTH(s) - 4)) FROM t | word]: division by zero | -2 | -2
            COUNT(*) FROM t WHERE CAST(s AS INT) > 0 | word]: "word" is not a valid INTEGER | 1 | 1
            COUNT(*) FROM t a JOIN t b ON CAST(a.s AS BIGINT) = b.n | word]: "word" is not a valid BIGINT | 1 | 1
            SUM(n) FROM t GROUP BY k | SUM for the group [1]: overflow | 2 |
            """)
    void itStopsNamingTheRowAndResumesWithTheSetting(String query, String cause, long before, Long during) {
        String view = "CREATE TABLE v AS SELECT " + query;
        try (SqlDriver braid = started(view)) {
            Throwable stop = catchThrowable(() -> step(braid, BAD, 1));
            assertThat(ThrowableClassifier.findThrowableOfThrowableType(stop, ThrowableType.NonRecoverableError)
                            .orElseThrow())
                    .hasMessageStartingWith("v cannot compute")
                    .hasMessageContainingAll(cause, REMEDY);
        }
        try (SqlDriver braid = started(view)) {
            braid.job.upgrade(wiring -> braid.define(SqlScript.parse(TABLE + REMEDY + view), wiring));
            step(braid, BAD, 1);
            assertThat(braid.rows("v")).containsExactly(SqlRow.of(during));
            step(braid, BAD, -1);
            assertThat(braid.rows("v")).containsExactly(SqlRow.of(before));
        }
    }

    @Test
    void theSettingHoldsForTheQueriesAfterIt() {
        String lenient = REMEDY + "CREATE TABLE a AS SELECT n + 1 AS m FROM t;";
        try (SqlDriver braid =
                started(lenient + "SET 'compute.errors' = 'stop'; CREATE TABLE b AS SELECT n + 2 AS m FROM t")) {
            assertThatThrownBy(() -> step(braid, BAD, 1)).hasStackTraceContaining("b cannot compute");
        }
        assertThatThrownBy(() -> SqlScript.parse(TABLE + "SELECT n FROM t;" + REMEDY))
                .hasMessageContaining("none follows");
    }

    private static SqlDriver started(String view) {
        SqlDriver braid = new SqlDriver(TABLE + view, DriverOptions.defaults());
        step(braid, GOOD, 1);
        return braid;
    }

    private static void step(SqlDriver braid, SqlRow row, long weight) {
        braid.change("t", row, weight);
        braid.closeStep();
    }
}
