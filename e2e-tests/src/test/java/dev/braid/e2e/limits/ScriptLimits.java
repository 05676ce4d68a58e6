package dev.braid.e2e.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.e2e.Collected;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The limits on scripts, and on what their expressions compute. */
final class ScriptLimits {
    private static final String TABLES = """
            CREATE STREAM e (id INT, d DECIMAL(6, 1), s VARCHAR, huge VARCHAR) WITH (PATH='e.csv');
            CREATE TABLE t (id INT PRIMARY KEY, n BIGINT);
            """;

    private ScriptLimits() {}

    public static void main(String[] arguments) {
        LimitsTest.runAndExit(() -> {
            Files.writeString(Path.of("e.csv"), "id,d,s,huge\n2999,2999.5," + "a".repeat(10_000) + ",1e99999999\n");
            plans();
            numbers();
            answers();
            stops();
        });
    }

    private static void plans() {
        String twice = "w%d AS (SELECT a.id FROM w%d a JOIN w%<d b ON a.id = b.id)";
        IntFunction<String> selfJoins = count -> "WITH w0 AS (SELECT id FROM t), "
                + join(count, ", ", i -> twice.formatted(i + 1, i)) + " SELECT * FROM w" + count;
        assertThat(SqlScript.parse(TABLES + selfJoins.apply(9)).relations()).hasSize(3);
        assertRefused(selfJoins.apply(18), "a query may read tables 1000 times");
        assertRefused(
                "SELECT id FROM t WHERE " + join(30, " AND ", i -> "(id, n) NOT IN (SELECT id, n + " + i + " FROM t)"),
                "a query may read tables 1000 times");
        String doubling = "CREATE TABLE v%d AS SELECT id FROM v%d UNION ALL SELECT id FROM v%<d";
        assertRefused(
                "CREATE TABLE v0 AS SELECT id FROM t;" + join(40, ";", i -> doubling.formatted(i + 1, i)),
                "a union may have 1000 parts");
        for (String around : List.of(
                "NULLIF(%s, 1)", "COALESCE(%s, n)", "GREATEST(%s, n)", "CASE %s WHEN 1 THEN n WHEN 2 THEN id END")) {
            assertRefused("SELECT " + nest(40, "n", around) + " FROM t", "an expression may be repeated 4096 times");
        }
        assertRefused("SELECT " + nest(101, "n", "(%s)") + " FROM t", "parentheses may nest 100 deep");
        assertRefused("SELECT " + "NOT ".repeat(19_000) + "TRUE", "too deeply nested");
        assertRefused("SELECT n" + " + n".repeat(100_000) + " FROM t", "20000 operators in a row");
        assertRefused("SELECT n" + ", n".repeat(5_000) + " FROM t", "a SELECT may have 2000 columns");
        assertRefused(
                "CREATE TABLE u (" + join(3_000, ",", i -> "c" + i + " INT") + "); SELECT u.* FROM u",
                "a SELECT may have 2000 columns");
        assertRefused("SELECT 1 IN (1" + ",1".repeat(300_000) + ")", "a query may have 250000 terms");
        assertRefused("SELECT 1 IN (1" + ",1".repeat(8_000_000) + ")", "a script may have 1000000 words");
        assertRefused("EXPLAIN ".repeat(50_000) + "SELECT 1", "EXPLAIN");
    }

    private static void numbers() {
        assertRefused("SELECT 1e99999999", "4 in its exponent");
        assertRefused("SELECT 1.5e-99999999", "4 in its exponent");
        assertRefused("SELECT " + "9".repeat(8_000_000), "a number may have 1000 digits");
        assertRefused("SELECT DECIMAL '1e99999999'", "a number may have 20000 digits");
        assertRefused("SELECT CAST('1e99999999' AS DECIMAL(9, 2))", "is not a valid DECIMAL(9, 2)");
        assertRefused("SELECT id FROM e WHERE d = '1e-99999999'", "is not a valid DECIMAL");
    }

    private static void answers() throws Exception {
        assertThat(run(String.join(
                        ", ",
                        join(3_000, " OR ", i -> "id = " + 2 * i),
                        join(3_000, " OR ", i -> "id = " + i + " AND d > " + i),
                        join(1_000, " AND ", i -> "s NOT LIKE 'b" + i + "%'"),
                        "id IN (" + join(10_000, ", ", i -> "" + (2 * i + 1)) + ")",
                        "d NOT IN (" + join(3_000, ", ", i -> i + ".5") + ")",
                        "CASE id " + join(1_000, " ", i -> "WHEN " + (2_000 + i) + " THEN " + -i) + " END",
                        nest(90, "id", "(%s + 1)"),
                        nest(45, "id > 0", "(id / 1 > 0 AND (id / 1 < 0 OR %s))"),
                        "s LIKE '" + "%a".repeat(13) + "%b'",
                        "REGEXP_LIKE(s, '^(a|b)*$')",
                        "ROUND(d, 999999999)",
                        "huge = '1e99999999'")))
                .isEqualTo("[false, true, true, true, false, -999, 3089, true, false, true, 2999.5, true]");
    }

    /** The jobs would restart for ever if Flink took these for passing faults. */
    private static void stops() {
        assertStops("CAST(huge AS DECIMAL(9, 2))", "is not a valid DECIMAL(9, 2)");
        assertStops("REGEXP_LIKE(s, '(.*a){20}b')", "a match may take 200000000 steps");
        assertStops("REGEXP_LIKE(REPEAT(s, 100), '^(a|b)*$')", "may repeat a group over 100000 characters");
        for (String text : List.of(
                "REPEAT(s, 2000000000)", "LPAD(s, 2000000000)", "REPLACE(s, 'a', s)", "REGEXP_REPLACE(s, 'a', s)")) {
            assertStops(text, "a computed text may have 16777216 characters");
        }
        assertStops("JSON_VALUE('[' || REPEAT('{},', id * 1500) || '1]', '$[0]')", "a row may have 1000000 values");
    }

    private static void assertRefused(String statements, String cause) {
        assertThatThrownBy(() -> SqlScript.parse(TABLES + statements))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(cause);
    }

    private static void assertStops(String expression, String cause) {
        assertThatThrownBy(() -> run(expression))
                .hasStackTraceContaining("query1 cannot compute")
                .hasStackTraceContaining(cause);
    }

    private static String run(String expressions) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restarting());
        Collected<SqlRow> rows =
                Collected.from(SqlScript.parse(TABLES + "SELECT " + expressions + " FROM e").in(env).stream("query1"));
        Job.run(env);
        return rows.rows().get(0).toString();
    }

    private static String join(int count, String separator, IntFunction<String> part) {
        return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
    }

    private static String nest(int depth, String innermost, String around) {
        return depth == 0 ? innermost : around.formatted(nest(depth - 1, innermost, around));
    }
}
