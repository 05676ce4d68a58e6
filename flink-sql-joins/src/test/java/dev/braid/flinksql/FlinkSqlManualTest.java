package dev.braid.flinksql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The examples of docs/flink-sql.md and of the Javadoc. */
public class FlinkSqlManualTest {
    public record Order(int id, Instant placedAt) {}

    public record Payment(int orderId, int cents, Instant paidAt) {}

    private final StreamExecutionEnvironment env =
            StreamExecutionEnvironment.createLocalEnvironment(1, LoopbackSettings.with(Map.of()));

    @Test
    @Tag("long")
    void theOpeningExamplePrintsWhatThePageShows() throws Exception {
        PrintStream console = System.out;
        var printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            openingExample();
        } finally {
            System.setOut(console);
        }

        // Flink numbers the operators of all statements in a JVM in one series.
        String output = printed.toString(UTF_8).replaceFirst("IntervalJoin\\[\\d+]", "IntervalJoin[7]");
        assertThat(Files.readString(Path.of("../docs/flink-sql.md"))).contains("```\n" + output + "```");
    }

    @Test
    void theExampleOfSettingsRefusesOnlyWhatItDoesNotSkip() {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);
        tables.getConfig().set(FlinkSqlOptions.STRICT, true).set(FlinkSqlOptions.SKIP, "regular, other");
        tables.executeSql("CREATE TABLE t (k INT, p AS PROCTIME()) WITH ('connector' = 'datagen')");

        tables.toDataStream(tables.sqlQuery("SELECT a.k FROM t a JOIN t b ON a.k = b.k"));
        assertThat(joins.report()).extracting(JoinReport::isReplaced).containsExactly(false);

        tables.getConfig().set("table.exec.interval-join.min-cleanup-interval", "1 s");
        String interval = "SELECT a.k FROM t a JOIN t b ON a.k = b.k AND b.p BETWEEN a.p AND a.p + INTERVAL '1' SECOND";
        assertThatThrownBy(() -> tables.toDataStream(tables.sqlQuery(interval)))
                .isInstanceOf(ValidationException.class);
    }

    private void openingExample() {
        DataStream<Order> orders = env.fromData(
                new Order(1, Instant.parse("2026-03-01T10:00:00Z")),
                new Order(2, Instant.parse("2026-03-01T10:05:00Z")));
        DataStream<Payment> payments = env.fromData(
                new Payment(1, 2500, Instant.parse("2026-03-01T10:07:00Z")),
                new Payment(2, 900, Instant.parse("2026-03-01T10:30:00Z")));

        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        BraidJoins joins = BraidJoins.install(tables);

        tables.createTemporaryView("orders", orders, timedBy("placedAt"));
        tables.createTemporaryView("payments", payments, timedBy("paidAt"));

        tables.executeSql("""
                SELECT o.id, p.cents
                FROM orders o LEFT JOIN payments p
                ON p.orderId = o.id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '15' MINUTE
                """).print();
        joins.report().forEach(System.out::println);
    }

    static Schema timedBy(String column) {
        return Schema.newBuilder()
                .columnByExpression("ts", "CAST(" + column + " AS TIMESTAMP_LTZ(3))")
                .watermark("ts", "ts - INTERVAL '5' SECOND")
                .build();
    }
}
