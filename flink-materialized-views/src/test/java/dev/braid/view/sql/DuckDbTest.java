package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random inserts and deletes, with restores and rescaling. After every step each view equals DuckDB's answer. */
class DuckDbTest {
    private static final String TABLES = """
            CREATE TABLE a (k INT, x INT, s VARCHAR, d DECIMAL(8, 2));
            CREATE TABLE b (k BIGINT, y INT, s VARCHAR, t TIMESTAMP);
            """;

    private static final List<String> QUERIES = List.of(
            "SELECT k, x + 1, x / 2, x % 3, -x, d * 2, d + x, UPPER(s) || '!' FROM a WHERE x > 2 OR s IS NULL",
            "SELECT CASE WHEN x > 3 THEN 'big' WHEN x IS NULL THEN NULL ELSE s END, COALESCE(k, x, 0), NULLIF(k,"
                    + " 1) FROM a",
            "SELECT CAST(d AS INT), CAST(x AS VARCHAR), CAST(x AS DECIMAL(5, 1)), ABS(d), x BETWEEN 1 AND k FROM a",
            "SELECT * FROM a WHERE s LIKE '_e%' AND x NOT IN (1, 2) OR k IN (1, NULL) OR (k <> 0 AND x / k > 1)",
            "SELECT a.x, b.y FROM a JOIN b ON a.k = b.k",
            "SELECT a.x, b.y FROM a LEFT JOIN b ON a.k = b.k AND a.x < b.y",
            "SELECT a.x, b.y FROM a RIGHT JOIN b ON a.k = b.k AND a.s = b.s WHERE b.y > 1",
            "SELECT a.k, b.k, a.x + b.y FROM a FULL JOIN b ON a.k = b.k AND a.x <> 3",
            "SELECT a.x, b.y FROM a JOIN b ON a.k IS NOT DISTINCT FROM b.k",
            "SELECT a.x, b.y FROM a, b WHERE a.x > b.y + 2",
            "SELECT a.d, b.y FROM a JOIN b ON a.d = b.y",
            "SELECT p.x, q.x, b.y FROM a p JOIN a q ON p.k = q.x LEFT JOIN b ON q.s = b.s",
            "SELECT s, x, y FROM a JOIN b USING (s)",
            "SELECT k, COUNT(*), COUNT(x), SUM(x), MIN(x), MAX(s), SUM(d), MIN(d), AVG(x) FROM a GROUP BY k",
            "SELECT COUNT(*), SUM(x), MAX(x), AVG(d), COUNT(DISTINCT s), SUM(DISTINCT x), AVG(DISTINCT x) FROM a",
            "SELECT k % 2 AS odd, SUM(x) FILTER (WHERE s <> 'red') FROM a GROUP BY k % 2 HAVING COUNT(*) > 2",
            "SELECT s, MIN(t), MAX(t), BOOL_OR(y > 3) FROM b GROUP BY s",
            "SELECT a.s, SUM(a.x * b.y) FROM a JOIN b ON a.k = b.k GROUP BY a.s",
            "SELECT n, COUNT(*) FROM (SELECT k, COUNT(*) AS n FROM a GROUP BY k) g GROUP BY n",
            "SELECT DATE_TRUNC('hour', t), EXTRACT(MINUTE FROM t), t + INTERVAL '1' DAY, CAST(t AS DATE) FROM b",
            "SELECT k, STDDEV_SAMP(x), STDDEV_POP(d), VARIANCE(x), VAR_POP(x), STDDEV(d) FILTER (WHERE x >"
                    + " 1) FROM a GROUP BY k",
            "SELECT COVAR_POP(x, d), COVAR_SAMP(k, x) FROM a",
            "SELECT DISTINCT k, s FROM a",
            "SELECT k FROM a UNION SELECT k FROM b",
            "SELECT d FROM a UNION ALL SELECT y FROM b UNION ALL SELECT 7",
            "SELECT k, s FROM a INTERSECT SELECT k, s FROM b",
            "SELECT k FROM a INTERSECT ALL SELECT k FROM b",
            "SELECT x FROM a EXCEPT SELECT y FROM b",
            "SELECT s, COUNT(*) FROM (SELECT s FROM a EXCEPT ALL SELECT s FROM b) e GROUP BY s",
            "SELECT x FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.y > a.x)",
            "SELECT x FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.s = a.s)",
            "SELECT x FROM a WHERE k IN (SELECT k FROM b WHERE y > 2)",
            "SELECT x FROM a WHERE x NOT IN (SELECT y FROM b WHERE b.k = a.k)",
            "SELECT x, x IN (SELECT y FROM b), x > ALL (SELECT y FROM b WHERE y < 3) FROM a",
            "SELECT k, (SELECT COUNT(*) FROM b WHERE b.k = a.k), (SELECT MAX(y) FROM b WHERE b.y < a.x) FROM a",
            "SELECT k, x FROM a WHERE x > (SELECT AVG(y) FROM b)",
            "SELECT k FROM a GROUP BY k HAVING SUM(x) > (SELECT COUNT(*) FROM b WHERE b.k = a.k)",
            "SELECT x FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND EXISTS (SELECT 1 FROM a c WHERE"
                    + " c.x = b.y AND c.s = a.s))",
            "WITH g AS (SELECT k, MAX(x) AS m FROM a GROUP BY k) SELECT g.m, h.m FROM g JOIN g h ON g.k = h.m",
            "SELECT k, x, n FROM (SELECT k, x, ROW_NUMBER() OVER (PARTITION BY k ORDER BY x DESC) AS n FROM a) r"
                    + " WHERE n <= 2",
            "SELECT s, y FROM (SELECT s, y, ROW_NUMBER() OVER (PARTITION BY s ORDER BY y) AS n FROM b) r WHERE n = 1",
            "SELECT y FROM (SELECT y, ROW_NUMBER() OVER (ORDER BY y NULLS LAST) AS n FROM b) r WHERE n BETWEEN 2 AND 4",
            "SELECT k, x FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY -x) < 3",
            "SELECT x FROM a ORDER BY x DESC LIMIT 3 OFFSET 1",
            "SELECT v.n, a.x FROM (VALUES (1), (2), (9)) v (n) LEFT JOIN a ON a.k = v.n");

    /** Queries that the two spell differently: Braid's, and then DuckDB's. */
    private static final Map<String, String> TRANSLATED = Map.of(
            "SELECT k, CORR(x, d) FROM a GROUP BY k",
            "SELECT k, NULLIF(CORR(x, d), 'NaN') FROM a GROUP BY k",
            "SELECT k, EXPLODE(l) FROM (SELECT k, COLLECT_LIST(x) AS l FROM a GROUP BY k)",
            "SELECT k, UNNEST(l) FROM (SELECT k, LIST(x) AS l FROM a GROUP BY k)",
            "SELECT k, EXPLODE(COLLECT_SET(s)) FROM a GROUP BY k",
            "SELECT DISTINCT k, s FROM a",
            "SELECT k, TOPK(x, 2)[1], TOPK(x, 2)[2], TOPKDISTINCT(d, 3)[2], TOPK(x, s, 1)[1]->sort_col FROM"
                    + " a GROUP BY k",
            "SELECT k, MAX(x, 2)[1], MAX(x, 2)[2], LIST(DISTINCT d ORDER BY d DESC)[2], MAX(x) FROM a GROUP BY k",
            "SELECT k, HISTOGRAM(s)['red'], HISTOGRAM(s)['teal'] FROM a GROUP BY k",
            "SELECT k, HISTOGRAM(s)['red'], HISTOGRAM(s)['teal'] FROM a GROUP BY k",
            "SELECT EXPLODE(ARRAY[k, x]), EXPLODE(ARRAY[s]) FROM a",
            "SELECT UNNEST([k, x]), UNNEST([s]) FROM a",
            "SELECT k, COUNT(DISTINCT STRUCT(p := x, q := s)) FROM a GROUP BY k",
            "SELECT k, COUNT(DISTINCT {p: x, q: s}) FROM a GROUP BY k",
            "SELECT window_start, window_end, COUNT(*) FROM TABLE(HOP(TABLE b, DESCRIPTOR(t), INTERVAL '20' MINUTE,"
                    + " INTERVAL '1' HOUR)) GROUP BY window_start, window_end",
            "SELECT w, w + INTERVAL 1 HOUR, COUNT(*) FROM range(TIMESTAMP '2023-11-14', TIMESTAMP '2023-11-16',"
                    + " INTERVAL 20 MINUTE) r(w) JOIN b ON t >= w AND t < w + INTERVAL 1 HOUR GROUP BY w");

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void viewsEqualTheBatchAnswerAfterEveryStep(long seed) throws SQLException {
        Random random = new Random(seed);
        StringBuilder script = new StringBuilder(TABLES);
        List<String> queries = Stream.concat(
                        QUERIES.stream(), TRANSLATED.keySet().stream().sorted())
                .toList();
        queries.forEach(query -> script.append(query).append(";\n"));
        script.append("CREATE TABLE sums AS SELECT k, SUM(x) AS total FROM a GROUP BY k;");
        script.append("CREATE MATERIALIZED VIEW best AS SELECT MAX(total) FROM sums JOIN b USING (k);");
        DriverOptions options = DriverOptions.defaults()
                .parallelism((int) seed)
                .interleaved(seed)
                .set(PipelineOptions.MAX_PARALLELISM, 4);
        try (SqlDriver braid = new SqlDriver(script.toString(), options);
                Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement sql = duck.createStatement()) {
            sql.execute("SET integer_division = true; SET default_null_order = 'nulls_first_on_asc_last_on_desc';"
                    + TABLES);
            Map<String, List<SqlRow>> tables = new TreeMap<>(Map.of("a", new ArrayList<>(), "b", new ArrayList<>()));
            for (int step = 1; step <= 14; step++) {
                for (var table : tables.entrySet()) {
                    change(table.getKey(), table.getValue(), step == 1 || step == 14, random, braid);
                    load(duck, table.getKey(), table.getValue());
                }
                if (step == 7) {
                    braid.job.restore(same -> same.parallelism(3 - (int) seed));
                }
                braid.closeStep();
                for (int i = 0; i < queries.size(); i++) {
                    assertThat(spelled(braid.rows("query" + (i + 1))))
                            .as("seed %d, step %d: %s", seed, step, queries.get(i))
                            .isEqualTo(answer(sql, TRANSLATED.getOrDefault(queries.get(i), queries.get(i))));
                }
                assertThat(spelled(braid.rows("best")))
                        .isEqualTo(answer(
                                sql,
                                "SELECT MAX(total) FROM (SELECT k, SUM(x) total FROM a GROUP BY k) JOIN b USING (k)"));
            }
        }
    }

    private static void change(String table, List<SqlRow> rows, boolean toEmpty, Random random, SqlDriver braid) {
        for (Iterator<SqlRow> held = rows.iterator(); held.hasNext(); ) {
            SqlRow row = held.next();
            if (toEmpty || random.nextInt(4) == 0) {
                held.remove();
                braid.change(table, row, -1);
            }
        }
        for (int added = toEmpty ? 0 : random.nextInt(7); added > 0; added--) {
            Object[] values = {
                table.equals("a") ? (Object) random.nextInt(4) : (Object) (long) random.nextInt(4),
                random.nextInt(8) - 1,
                List.of("red", "teal", "Green", "é").get(random.nextInt(4)),
                table.equals("a")
                        ? BigDecimal.valueOf(random.nextInt(12) * 50L - 100, 2)
                        : Instant.ofEpochSecond(1_700_000_000 + random.nextInt(9_000))
            };
            Arrays.setAll(values, column -> random.nextInt(7) == 0 ? null : values[column]);
            int copies = random.nextInt(5) == 0 ? 2 : 1;
            rows.addAll(Collections.nCopies(copies, SqlRow.of(values)));
            braid.change(table, SqlRow.of(values), copies);
        }
    }

    private static void load(Connection duck, String table, List<SqlRow> rows) throws SQLException {
        try (Statement clear = duck.createStatement();
                PreparedStatement insert = duck.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")) {
            clear.execute("DELETE FROM " + table);
            for (SqlRow row : rows) {
                for (int i = 0; i < row.size(); i++) {
                    insert.setObject(
                            i + 1,
                            row.get(i) instanceof Instant time
                                    ? LocalDateTime.ofInstant(time, ZoneOffset.UTC)
                                    : row.get(i));
                }
                insert.execute();
            }
        }
    }

    static List<String> answer(Statement sql, String query) throws SQLException {
        return spelled(rows(sql, query));
    }

    static List<SqlRow> rows(Statement sql, String query) throws SQLException {
        List<SqlRow> rows = new ArrayList<>();
        try (ResultSet result = sql.executeQuery(query)) {
            while (result.next()) {
                Object[] values = new Object[result.getMetaData().getColumnCount()];
                for (int i = 0; i < values.length; i++) {
                    Object value = result.getObject(i + 1);
                    values[i] = value instanceof java.util.Date
                            ? result.getObject(i + 1, LocalDateTime.class).toInstant(ZoneOffset.UTC)
                            : value;
                }
                rows.add(SqlRow.of(values));
            }
        }
        return rows;
    }

    /** The engines differ in the types of numbers, and in the last digits of an average. */
    static List<String> spelled(List<SqlRow> rows) {
        return rows.stream()
                .map(row -> row.values().stream()
                        .map(value -> value instanceof Number
                                ? new BigDecimal(value.toString()).setScale(8, RoundingMode.HALF_UP)
                                : value)
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }
}
