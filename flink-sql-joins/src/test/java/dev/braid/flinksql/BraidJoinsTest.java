package dev.braid.flinksql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.engine.FlinkRelease;
import dev.braid.engine.operator.BraidOperatorFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamGraphHasherV2;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Expressions;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which joins are replaced, and what is said of them. No job is run. */
class BraidJoinsTest {
    private static final Map<String, String> JOINS = Map.of(
            "interval",
            "l LEFT JOIN r ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL '5' SECOND",
            "clock",
            "l JOIN r ON l.k = r.k AND r.p BETWEEN l.p AND l.p + INTERVAL '5' SECOND",
            "temporal",
            "l JOIN v FOR SYSTEM_TIME AS OF l.t AS r ON l.k = r.k",
            "regular",
            "l FULL JOIN r ON l.k = r.k",
            "cross",
            "l CROSS JOIN r",
            "window",
            """
            TABLE(TUMBLE(TABLE l, DESCRIPTOR(t), INTERVAL '1' SECOND)) l
            JOIN TABLE(TUMBLE(TABLE r, DESCRIPTOR(t), INTERVAL '1' SECOND)) r
            ON l.k = r.k AND l.window_start = r.window_start AND l.window_end = r.window_end""");

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(2);
    private final StreamTableEnvironment tables = withTables(StreamTableEnvironment.create(env));
    private final BraidJoins joins = BraidJoins.install(tables);

    @ParameterizedTest
    @CsvSource({
        "interval, INTERVAL, BraidIntervalJoin",
        "clock, INTERVAL, BraidIntervalJoin",
        "temporal, TEMPORAL, BraidTemporalJoin",
        "regular, REGULAR, BraidJoin",
        "cross, REGULAR, BraidJoin"
    })
    void replacesAJoinUnderItsOwnId(String join, SqlJoinKind kind, String name) {
        StreamGraph graph = graph(join);

        assertThat(joins.report()).singleElement().satisfies(report -> {
            assertThat(report.kind()).isEqualTo(kind);
            assertThat(report.isReplaced()).isTrue();
        });
        assertThat(braids(graph)).singleElement().satisfies(node -> {
            assertThat(node.getOperatorName()).matches(name + "\\[\\d+]");
            assertThat(node.getOperatorDescription()).contains("]:" + name + "(");
        });
        tables.getConfig().set(FlinkSqlOptions.ENABLED, false);
        StreamGraph stock = graph(join);
        assertThat(braids(stock)).isEmpty();
        assertThat(ids(graph)).isEqualTo(ids(stock));
    }

    @ParameterizedTest
    @CsvSource({
        "regular, braid.flink-sql.enabled, false, braid.flink-sql.enabled is false",
        "regular, braid.flink-sql.skip, 'Temporal, REGULAR', braid.flink-sql.skip names regular",
        "interval, braid.flink-sql.skip, other;interval, braid.flink-sql.skip names interval",
        "window, braid.flink-sql.skip, regular, no operator for a WindowJoin",
        "regular, table.exec.async-state.enabled, true, table.exec.async-state.enabled is true",
        "interval, table.exec.interval-join.min-cleanup-interval, 1 s, min-cleanup-interval is set"
    })
    void saysWhyAJoinStays(String join, String key, String value, String reason) {
        assumeFalse(FlinkRelease.IS_1_20 && key.contains("async-state"), "Flink 1.20 has no async state in SQL");
        tables.getConfig().set(key, value);

        assertThat(braids(graph(join))).isEmpty();
        assertThat(joins.report()).singleElement().asString().contains("stays on Flink's operator", reason);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replacesOnlyTheNormalizeOfAReplacedJoin(boolean inBatches) {
        tables.getConfig()
                .set("table.exec.mini-batch.enabled", String.valueOf(inBatches))
                .set("table.exec.mini-batch.allow-latency", "1 s")
                .set("table.exec.mini-batch.size", "9");
        var rows = env.fromData(Types.ROW_NAMED(new String[] {"k"}, Types.INT), Row.of(1));
        Schema schema =
                Schema.newBuilder().column("k", "INT NOT NULL").primaryKey("k").build();
        tables.createTemporaryView("u", tables.fromChangelogStream(rows, schema, ChangelogMode.upsert()));

        tables.toChangelogStream(tables.sqlQuery("SELECT COUNT(*) FROM u"));
        assertThat(joins.report()).isEmpty();

        tables.toChangelogStream(tables.sqlQuery("SELECT l.k FROM l JOIN u ON l.k = u.k"));
        assertThat(joins.report())
                .allMatch(JoinReport::isReplaced)
                .extracting(JoinReport::kind)
                .containsExactly(SqlJoinKind.REGULAR, SqlJoinKind.NORMALIZE);
    }

    @Test
    void skipsOnlyTheKindThatIsNamed() {
        tables.getConfig().set(FlinkSqlOptions.SKIP, "interval");

        assertThat(braids(graph("regular"))).hasSize(1);
    }

    @Test
    void leavesABatchJobAlone() {
        TableEnvironment batch = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        batch.executeSql("CREATE TABLE b (k INT) WITH ('connector' = 'datagen', 'number-of-rows' = '9')");
        BraidJoins.install(batch);

        assertThat(batch.explainSql("SELECT * FROM b x FULL JOIN b y ON x.k = y.k + 1"))
                .contains("the job is in batch mode");
    }

    @Test
    void strictRefusesWhatWasNotAskedFor() {
        tables.getConfig().set(FlinkSqlOptions.STRICT, true);

        assertThatThrownBy(() -> graph("window"))
                .isInstanceOf(ValidationException.class)
                .hasMessageContainingAll("WindowJoin", "add other to braid.flink-sql.skip");
        assertThat(tables.explainSql(query("window"))).contains("The statement would be refused");
        assertThat(braids(graph("regular"))).hasSize(1);
        tables.getConfig().set(FlinkSqlOptions.SKIP, "other");
        assertThat(braids(graph("window"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "braid.flink-sql.enable, false, Those for Flink SQL are",
        "braid.sql.strict, true, Those for Flink SQL are",
        "braid.flink-sql.skip, lookup, 'interval, temporal, regular, normalize and other'",
        "braid.flink-sql.strict, yes, 'braid.flink-sql.strict is \"yes\", but must be true or false'",
        "braid.cache.sise, 1mb, Those for its memory"
    })
    void refusesAMistypedSetting(String key, String value, String message) {
        tables.getConfig().set(key, value);

        assertThatThrownBy(() -> graph("regular")).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "INSERT INTO results "})
    void explainListsTheJoins(String start) {
        assertThat(tables.explainSql(start + query("interval")))
                .containsPattern("== Braid ==\nIntervalJoin\\[\\d+] runs on Braid's operator\n$");
        assertThat(tables.explainSql(start + "SELECT k, k FROM l")).doesNotContain("Braid");
    }

    @Test
    void explainingACompiledPlanLeavesItsOperatorsAlone() {
        CompiledPlan plan = tables.compilePlanSql("INSERT INTO results " + query("regular"));
        assertThat(plan.explain()).contains("runs on Braid's operator");

        tables.getConfig().set(FlinkSqlOptions.ENABLED, false);
        assertThat(plan.explain()).contains("braid.flink-sql.enabled is false");
    }

    @Test
    void aStreamKeepsTheOperatorThatItWasMadeWith() {
        tables.getConfig().set(FlinkSqlOptions.ENABLED, false);
        Table first = tables.fromChangelogStream(tables.toChangelogStream(tables.sqlQuery(query("regular"))));
        tables.getConfig().set(FlinkSqlOptions.ENABLED, true);

        Table second = first.join(
                tables.from("r").select(Expressions.$("k")), Expressions.$("a").isEqual(Expressions.$("k")));
        tables.toChangelogStream(second).print();

        assertThat(joins.report()).extracting(JoinReport::isReplaced).containsExactly(false, true);
        assertThat(braids(env.getStreamGraph())).hasSize(1);
    }

    @Test
    void installingAgainChangesNothing() {
        BraidJoins again = BraidJoins.install(tables);

        assertThat(braids(graph("regular")).get(0).getOperatorName()).startsWith("BraidJoin");
        assertThat(again.report()).hasSize(1).isEqualTo(joins.report());
    }

    private static <T extends TableEnvironment> T withTables(T tables) {
        String columns = "k INT, t TIMESTAMP(3), p AS PROCTIME(), WATERMARK FOR t AS t";
        tables.executeSql("CREATE TABLE l (" + columns + ") WITH ('connector' = 'datagen')");
        tables.executeSql("CREATE TABLE r (" + columns + ") WITH ('connector' = 'datagen')");
        tables.executeSql(
                "CREATE TABLE v (" + columns + ", PRIMARY KEY (k) NOT ENFORCED) WITH ('connector' = 'datagen')");
        tables.executeSql("CREATE TABLE results (a INT, b INT) WITH ('connector' = 'blackhole')");
        return tables;
    }

    private static String query(String join) {
        return "SELECT l.k AS a, r.k AS b FROM " + JOINS.get(join);
    }

    private StreamGraph graph(String join) {
        tables.createStatementSet()
                .addInsertSql("INSERT INTO results " + query(join))
                .attachAsDataStream();
        return env.getStreamGraph();
    }

    private static List<StreamNode> braids(StreamGraph graph) {
        return graph.getStreamNodes().stream()
                .filter(node -> node.getOperatorFactory() instanceof BraidOperatorFactory<?>)
                .toList();
    }

    /** Each operator's id in a savepoint, and its kind. */
    private static Map<OperatorID, String> ids(StreamGraph graph) {
        Map<OperatorID, String> ids = new HashMap<>();
        new StreamGraphHasherV2()
                .traverseStreamGraphAndGenerateHashes(graph)
                .forEach((node, id) -> ids.put(
                        new OperatorID(id),
                        graph.getStreamNode(node).getOperatorName().replaceAll("^Braid|\\[\\d+]", "")));
        return ids;
    }
}
