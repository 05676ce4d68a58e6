package dev.braid.flinksql.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.flinksql.BraidJoins;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.JoinReport;
import dev.braid.flinksql.LoopbackSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;

/** A table environment over the {@link SeededTable}s, whose jobs stop with a savepoint at a given position. */
final class HeldSqlJob {
    static final String FROM = "execution.state-recovery.path";
    static final Map<String, String> CENTURY_TTL = Map.of("table.exec.state.ttl", "36500 d");

    /** Every kind of join, and every layout in which Flink stores a side. */
    static final List<String> EVERY_JOIN = List.of(
            """
            SELECT CONCAT_WS(' ', 'sum', CAST(l.k AS STRING), CAST(SUM(1000 * l.id + r.id) AS STRING))
            FROM orders l JOIN payments r
            ON l.k = r.k AND r.t BETWEEN l.t - INTERVAL '4' SECOND AND l.t + INTERVAL '9' SECOND GROUP BY l.k""",
            pairs("interval", """
                    orders l FULL JOIN payments r
                    ON l.k = r.k AND r.t BETWEEN l.t - INTERVAL '3' SECOND AND l.t + INTERVAL '6' SECOND"""),
            pairs("clock", """
                    orders l JOIN payments r
                    ON l.k = r.k
                    AND r.p BETWEEN l.p - INTERVAL '999' DAY(3) * 20 AND l.p + INTERVAL '999' DAY(3) * 20"""),
            pairs("temporal", "orders l LEFT JOIN rates FOR SYSTEM_TIME AS OF l.t AS r ON l.k = r.k"),
            pairs("null-safe", "visits l JOIN clicks r ON l.k IS NOT DISTINCT FROM r.k"),
            pairs("full", "visits l FULL JOIN clicks r ON l.k = r.k AND l.id <= r.id"),
            pairs("unique", "users l JOIN devices r ON l.id = r.k"),
            pairs("unique-full", "users l FULL JOIN devices r ON l.id = r.k"),
            """
            SELECT CONCAT_WS(' ', 'semi', CAST(id AS STRING), CAST(k AS STRING))
            FROM visits WHERE k IN (SELECT k FROM devices)""",
            """
            SELECT CONCAT_WS(' ', 'anti', CAST(id AS STRING), CAST(k AS STRING))
            FROM devices l WHERE NOT EXISTS (SELECT * FROM clicks r WHERE l.k = r.k AND l.id > r.id)""");

    final StreamExecutionEnvironment env;
    final StreamTableEnvironment tables;
    final BraidJoins joins;

    private HeldRun run = HeldRun.until(SeededTable.CHANGES);

    /** What a job has written before it stopped. */
    record Stopped(String savepoint, Map<String, Long> results) {
        Map<String, Long> plus(Map<String, Long> later) {
            Map<String, Long> all = new TreeMap<>(results);
            later.forEach((row, copies) -> HeldRun.add(all, row, copies));
            return all;
        }
    }

    HeldSqlJob(int parallelism, Map<String, String> settings) {
        Configuration config = Configuration.fromMap(Map.of(
                "parallelism.default", String.valueOf(parallelism),
                "pipeline.max-parallelism", "12",
                "state.backend.type", "rocksdb",
                "state.storage.fs.memory-threshold", "1 mb",
                "restart-strategy.type", "none",
                "table.local-time-zone", "UTC"));
        settings.forEach(config::setString);
        env = StreamExecutionEnvironment.getExecutionEnvironment(config);
        tables = StreamTableEnvironment.create(env);
        joins = BraidJoins.install(tables);
        tables.loadModule("held", new HeldConnector(this::run));
        for (SeededTable table : SeededTable.values()) {
            tables.executeSql(table.ddl() + " WITH ('connector' = 'held')");
        }
        tables.executeSql("CREATE TABLE results (line STRING) WITH ('connector' = 'held')");
    }

    static MiniClusterExtension cluster() {
        return new MiniClusterExtension(new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(LoopbackSettings.with(Map.of(
                        "taskmanager.memory.managed.size", "512 mb",
                        "taskmanager.memory.network.min", "128 mb",
                        "taskmanager.memory.network.max", "128 mb")))
                .setNumberSlotsPerTaskManager(3)
                .build());
    }

    /** The results of Flink's own operators in one go. */
    static Map<String, Long> uninterrupted(List<String> queries) throws Exception {
        HeldSqlJob job = new HeldSqlJob(1, Map.of("state.backend.type", "hashmap")).onFlinksOperators();
        return job.finish(job.sql(queries));
    }

    static String pairs(String name, String join) {
        return "SELECT CONCAT_WS(' ', '" + name + "', 'l', CAST(l.id AS STRING), CAST(l.k AS STRING), 'r',"
                + " CAST(r.id AS STRING), CAST(r.k AS STRING)) FROM " + join;
    }

    HeldRun run() {
        return run;
    }

    HeldSqlJob set(String key, String value) {
        tables.getConfig().set(key, value);
        return this;
    }

    HeldSqlJob onFlinksOperators() {
        return set(FlinkSqlOptions.ENABLED.key(), "false");
    }

    HeldSqlJob takingOver() {
        return set(FlinkSqlOptions.TAKE_OVER.key(), "true");
    }

    String compile(List<String> queries) {
        var statements = tables.createStatementSet();
        queries.forEach(query -> statements.addInsertSql("INSERT INTO results " + query));
        return statements.compilePlan().asJsonString();
    }

    Callable<JobClient> sql(List<String> queries) {
        return () -> started(tables.executeSql(statementSet(queries)));
    }

    Callable<JobClient> plan(String json) {
        return () -> started(tables.loadPlan(PlanReference.fromJsonString(json)).execute());
    }

    Map<String, Long> finish(Callable<JobClient> job) throws Exception {
        run = HeldRun.until(SeededTable.CHANGES);
        job.call().getJobExecutionResult().get();
        return run.results();
    }

    /** Returns once every source is at the position and every task is running. */
    JobClient holdAt(int position, Callable<JobClient> job, MiniCluster cluster) throws Exception {
        run = HeldRun.until(position);
        JobClient client = job.call();
        var result = client.getJobExecutionResult();
        try {
            CommonTestUtils.waitUntilCondition(() -> run.isHeld() || result.isDone());
            CommonTestUtils.waitForAllTaskRunning(cluster, client.getJobID(), false);
        } catch (RuntimeException e) {
            // The job's own failure says more.
            result.get();
            throw e;
        }
        return client;
    }

    Stopped stopAt(int position, Callable<JobClient> job, MiniCluster cluster, Path folder) throws Exception {
        JobClient client = holdAt(position, job, cluster);
        String savepoint = client.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
        client.getJobExecutionResult().get();
        return new Stopped(savepoint, run.results());
    }

    private JobClient started(TableResult result) {
        boolean enabled = tables.getConfig().get(FlinkSqlOptions.ENABLED);
        assertThat(joins.report())
                .isNotEmpty()
                .extracting(JoinReport::isReplaced)
                .containsOnly(enabled);
        return result.getJobClient().orElseThrow();
    }

    private static String statementSet(List<String> queries) {
        return queries.stream()
                .map(query -> "INSERT INTO results " + query + ";\n")
                .collect(Collectors.joining("", "EXECUTE STATEMENT SET BEGIN\n", "END"));
    }
}
