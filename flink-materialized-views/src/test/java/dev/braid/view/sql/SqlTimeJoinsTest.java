package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Temporal and interval joins of files that are out of order, against DuckDB's joins of the same files. */
@Tag("long")
class SqlTimeJoinsTest {
    private static final String SOON =
            " ON a.k = b.k AND b.t BETWEEN a.t - INTERVAL '3' SECOND AND a.t + INTERVAL '9' SECOND";

    /** Braid's, and then DuckDB's. */
    private static final Map<String, String> QUERIES = Map.of(
            "SELECT 1, o.n, r.n AS m FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.t AS r ON o.k = r.k"
                    + " WHERE r.n % 3 > 0",
            "SELECT 1, o.n, r.n FROM orders o ASOF JOIN rates r ON o.k = r.k AND o.t >= r.t WHERE r.n % 3 > 0",
            "SELECT 2, o.n, rates.n AS m FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ROWTIME ON"
                    + " o.k = rates.k",
            "SELECT 2, o.n, r.n FROM orders o ASOF LEFT JOIN rates r ON o.k = r.k AND o.t >= r.t",
            "SELECT 3, a.n, b.n AS m FROM orders a FULL JOIN orders b" + SOON + " AND a.n < b.n",
            "SELECT 3, a.n, b.n AS m FROM orders a FULL JOIN orders b" + SOON + " AND a.n < b.n");

    @Test
    void joinsOnEventTimeGiveDuckDbsRows(@TempDir Path folder) throws Exception {
        Random random = new Random(4);
        Path orders = write(folder.resolve("orders.csv"), 400, 1, random);
        Path rates = write(folder.resolve("rates.csv"), 60, 6, random);
        SqlScript script = SqlScript.parse("""
                CREATE STREAM orders (k INT, n INT, t TIMESTAMP) WITH (PATH='%s', TIMESTAMP='t');
                CREATE TABLE rates (k INT PRIMARY KEY, n INT, t TIMESTAMP) WITH (PATH='%s', TIMESTAMP='t');
                CREATE STREAM all_ AS %s""".formatted(orders, rates, String.join(" UNION ALL ", QUERIES.keySet())));
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                2,
                Configuration.fromMap(Map.of(
                        "rest.bind-address",
                        "127.0.0.1",
                        "rest.bind-port",
                        "0",
                        "jobmanager.bind-host",
                        "127.0.0.1",
                        "taskmanager.bind-host",
                        "127.0.0.1")));

        List<SqlRow> rows = script.in(env).stream("all_").executeAndCollect(100_000).stream()
                .map(row -> SqlRow.of(row.get(0), row.get(1), row.get(2)))
                .toList();

        try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement sql = duck.createStatement()) {
            sql.execute("CREATE TABLE orders AS FROM '%s'; CREATE TABLE rates AS FROM '%s'".formatted(orders, rates));
            assertThat(DuckDbTest.spelled(rows))
                    .hasSizeGreaterThan(1_000)
                    .isEqualTo(DuckDbTest.answer(sql, String.join(" UNION ALL ", QUERIES.values())));
        }
    }

    /** No two rows have one time. */
    private static Path write(Path file, int rows, int secondsApart, Random random) throws Exception {
        StringBuilder text = new StringBuilder("k,n,t\n");
        for (int n = 1; n <= rows; n++) {
            Instant time = Instant.ofEpochSecond(1_700_000_000L + (long) n * secondsApart - random.nextInt(20));
            text.append(random.nextInt(5) + "," + n + ","
                    + time.plusMillis(n).toString().replace("Z", "") + "\n");
        }
        return Files.writeString(file, text);
    }
}
