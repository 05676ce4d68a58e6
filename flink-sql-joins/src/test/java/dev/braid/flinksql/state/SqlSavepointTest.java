package dev.braid.flinksql.state;

import static dev.braid.flinksql.state.HeldSqlJob.EVERY_JOIN;
import static dev.braid.flinksql.state.HeldSqlJob.FROM;
import static dev.braid.flinksql.state.HeldSqlJob.pairs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.flinksql.state.HeldSqlJob.Stopped;
import dev.braid.join.StateTakeover;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A savepoint gives the results of an uninterrupted run on Flink's operators, or it is refused. */
@Tag("long")
@Timeout(300)
class SqlSavepointTest {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = HeldSqlJob.cluster();

    private static final int FIRST_STOP = 40;

    /** So soon after the first that rows which were taken over are still held. */
    private static final int SECOND_STOP = 43;

    private static final String FULL = pairs("full", "visits l FULL JOIN clicks r ON l.k = r.k AND l.id <= r.id");
    private static final String UNIQUE = pairs("unique", "users l JOIN devices r ON l.id = r.k");
    private static final String IGNORE_UNCLAIMED = "execution.state-recovery.ignore-unclaimed-state";

    private static Map<String, Long> expected = Map.of();

    @TempDir
    Path folder;

    private MiniCluster cluster;

    @BeforeAll
    static void runOnFlinksOperators() throws Exception {
        expected = HeldSqlJob.uninterrupted(EVERY_JOIN);
        assertThat(expected.keySet().stream().map(row -> row.split(" ", 2)[0]).distinct())
                .hasSameSizeAs(EVERY_JOIN);
    }

    @BeforeEach
    void findCluster(@InjectMiniCluster MiniCluster running) {
        cluster = running;
    }

    /** The last job still has the setting on. The second case has no uids, but a TTL and mini-batches. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyJoinTakesOverFlinksStateAndThenRestoresItsOwn(boolean isCompiled) throws Exception {
        Map<String, String> settings = new HashMap<>();
        if (!isCompiled) {
            settings.putAll(HeldSqlJob.CENTURY_TTL);
            settings.put("table.exec.mini-batch.enabled", "true");
            settings.put("table.exec.mini-batch.allow-latency", "1 s");
            settings.put("table.exec.mini-batch.size", "7");
        }
        HeldSqlJob stock = new HeldSqlJob(2, settings).onFlinksOperators();
        String plan = isCompiled ? stock.compile(EVERY_JOIN) : "";
        Stopped first = stop(stock, FIRST_STOP, isCompiled ? stock.plan(plan) : stock.sql(EVERY_JOIN));

        HeldSqlJob heir = new HeldSqlJob(3, settings).takingOver().set(FROM, first.savepoint());
        Stopped second = stop(heir, SECOND_STOP, isCompiled ? heir.plan(plan) : heir.sql(EVERY_JOIN));

        HeldSqlJob last = new HeldSqlJob(1, settings).takingOver().set(FROM, second.savepoint());
        Map<String, Long> rest = last.finish(isCompiled ? last.plan(plan) : last.sql(EVERY_JOIN));

        assertSame(first.plus(second.plus(rest)), expected);
    }

    /** A job that restarted would never end. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void flinksStateIsRefusedWithTheWayToMove(boolean isCompiled) throws Exception {
        List<String> queries = List.of(FULL);
        HeldSqlJob stock = new HeldSqlJob(1, Map.of()).onFlinksOperators();
        String plan = isCompiled ? stock.compile(queries) : "";
        Stopped first = stop(stock, FIRST_STOP, isCompiled ? stock.plan(plan) : stock.sql(queries));

        for (String ignoresUnclaimed : List.of("false", "true")) {
            HeldSqlJob job = new HeldSqlJob(1, Map.of("restart-strategy.type", "exponential-delay"))
                    .set(FROM, first.savepoint())
                    .set(IGNORE_UNCLAIMED, ignoresUnclaimed);
            assertThatThrownBy(() -> job.finish(isCompiled ? job.plan(plan) : job.sql(queries)))
                    .hasStackTraceContaining("start from a canonical savepoint with braid.flink-sql.take-over set");
        }
    }

    @Test
    void anEnvironmentThatHasTakenOverCanGoBackToFlinksOperators() throws Exception {
        List<String> queries = List.of(FULL);
        HeldSqlJob stock = new HeldSqlJob(1, Map.of()).onFlinksOperators();
        Stopped first = stop(stock, FIRST_STOP, stock.sql(queries));

        HeldSqlJob job = new HeldSqlJob(1, Map.of(FROM, first.savepoint())).takingOver();
        assertSame(first.plus(job.finish(job.sql(queries))), expectedOf("full"));
        job.onFlinksOperators();
        assertSame(first.plus(job.finish(job.sql(queries))), expectedOf("full"));
    }

    @Test
    void aJobThatEndsInExecuteIsTakenOverOnceItIsWhole() throws Exception {
        HeldSqlJob stock = new HeldSqlJob(1, Map.of()).onFlinksOperators();
        Stopped first = stop(stock, FIRST_STOP, () -> attachAndConvert(stock, false));
        Map<String, String> from = Map.of(FROM, first.savepoint(), IGNORE_UNCLAIMED, "true");

        HeldSqlJob unprepared = new HeldSqlJob(1, from).takingOver();
        assertThatThrownBy(() -> unprepared.finish(() -> attachAndConvert(unprepared, false)))
                .hasStackTraceContaining("call StateTakeover.prepare(env) just before that");

        HeldSqlJob job = new HeldSqlJob(2, from).takingOver();
        assertSame(first.plus(job.finish(() -> attachAndConvert(job, true))), expectedOf("full|unique"));
    }

    @Test
    void aCheckpointIsNotTakenOver() throws Exception {
        HeldSqlJob stock = new HeldSqlJob(
                        1,
                        Map.of(
                                "execution.checkpointing.dir", folder.toUri().toString(),
                                "execution.checkpointing.interval", "1 h",
                                "execution.checkpointing.min-pause", "1 h",
                                "execution.checkpointing.incremental", "true",
                                "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION"))
                .onFlinksOperators();
        JobClient running = stock.holdAt(FIRST_STOP, stock.sql(List.of(FULL)), cluster);
        String checkpoint = cluster.triggerCheckpoint(running.getJobID()).get();
        running.cancel().get();

        HeldSqlJob job = new HeldSqlJob(1, Map.of(FROM, checkpoint)).takingOver();
        assertThatThrownBy(() -> job.finish(job.sql(List.of(FULL))))
                .hasMessageStartingWith("\"BraidJoin[")
                .hasMessageContaining("it is a checkpoint or a native savepoint")
                .hasMessageContaining("flink stop --type canonical");
    }

    @Test
    void aChangedStatementTakesNothingOver() throws Exception {
        String query = "SELECT CAST(l.id + r.id + l.j + l.k AS STRING) FROM visits l JOIN clicks r ON l.k = r.k";
        HeldSqlJob stock = new HeldSqlJob(1, Map.of()).onFlinksOperators();
        Stopped first = stop(stock, FIRST_STOP, stock.sql(List.of(query)));
        Map.of(
                        query.replace("l.k = r.k", "l.j = r.k"),
                        "stored by another join key",
                        query.replace(" JOIN ", " LEFT JOIN "),
                        "is not one that the stored type can evolve into",
                        UNIQUE,
                        "Start the same statements with the same settings")
                .forEach((changed, refusal) -> {
                    HeldSqlJob job = new HeldSqlJob(1, Map.of(FROM, first.savepoint(), IGNORE_UNCLAIMED, "true"));
                    assertThatThrownBy(() -> job.takingOver().finish(job.sql(List.of(changed))))
                            .hasStackTraceContaining(refusal);
                });
    }

    /** Each change leaves the shape of the job, and so the ids of its operators, as they were. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "JOIN payments r ON l.k = r.k AND r.t BETWEEN l.t AND l.t + INTERVAL '6' SECOND",
                "JOIN rates FOR SYSTEM_TIME AS OF l.t AS r ON l.k = r.k",
                "JOIN clicks r ON l.k = r.k"
            })
    void braidsStateRestoresOnlyWhereItMeansTheSame(String join) throws Exception {
        String query = "SELECT CONCAT_WS(' ', CAST(l.id + r.id AS STRING), CAST(l.j + l.k AS STRING))"
                + " FROM (SELECT id + 1 AS id, k, j, t FROM orders) l " + join;
        HeldSqlJob first = new HeldSqlJob(1, Map.of());
        Stopped stopped = stop(first, FIRST_STOP, first.sql(List.of(query)));

        assertThatThrownBy(() -> resume(stopped, query.replace("l.k = r.k", "l.j = r.k")))
                .hasStackTraceContaining("gives a stored row another key");
        assertThatThrownBy(() -> resume(stopped, query.replace("id + 1", "CAST(id AS BIGINT)")))
                .hasStackTraceContaining("StateMigrationException");
        String outer = query.replace(" JOIN ", " LEFT JOIN ");
        if (join.contains("rates")) {
            // A waiting fact has met no version yet.
            assertThat(resume(stopped, outer)).isNotEmpty();
        } else {
            assertThatThrownBy(() -> resume(stopped, outer)).hasStackTraceContaining("the results would be wrong");
        }
        // Every pair meets the new condition, and no row lies between the two bounds.
        String changed = query.replace("'6' SECOND", "'6.001' SECOND") + " AND l.id + r.id >= 0";
        assertSame(stopped.plus(resume(stopped, changed)), HeldSqlJob.uninterrupted(List.of(query)));
    }

    @Test
    void flinksOperatorDoesNotTakeBraidsStateForEmpty() throws Exception {
        HeldSqlJob first = new HeldSqlJob(1, Map.of());
        Stopped stopped = stop(first, FIRST_STOP, first.sql(List.of(FULL)));

        HeldSqlJob job =
                new HeldSqlJob(1, Map.of(FROM, stopped.savepoint(), IGNORE_UNCLAIMED, "true")).onFlinksOperators();
        assertThatThrownBy(() -> job.finish(job.sql(List.of(FULL))))
                .hasStackTraceContaining("must be compatible with the previous key serializer");
    }

    private Stopped stop(HeldSqlJob job, int position, Callable<JobClient> start) throws Exception {
        return job.stopAt(position, start, cluster, folder);
    }

    private static Map<String, Long> resume(Stopped stopped, String query) throws Exception {
        HeldSqlJob job = new HeldSqlJob(1, Map.of(FROM, stopped.savepoint()));
        return job.finish(job.sql(List.of(query)));
    }

    private static JobClient attachAndConvert(HeldSqlJob job, boolean prepares) throws Exception {
        job.tables
                .createStatementSet()
                .addInsertSql("INSERT INTO results " + FULL)
                .attachAsDataStream();
        job.tables
                .toChangelogStream(job.tables.sqlQuery(UNIQUE))
                .sinkTo(job.run().<Row>sink(Row::getKind, row -> row.getFieldAs(0)));
        if (prepares) {
            StateTakeover.prepare(job.env);
        }
        return job.env.executeAsync();
    }

    private static Map<String, Long> expectedOf(String names) {
        Map<String, Long> some = new HashMap<>(expected);
        some.keySet().removeIf(row -> !row.matches("(" + names + ") .*"));
        return some;
    }

    private static void assertSame(Map<String, Long> results, Map<String, Long> wanted) {
        Map<String, Long> surplus = new HashMap<>(results);
        wanted.forEach((row, copies) -> HeldRun.add(surplus, row, -copies));
        assertThat(wanted).isNotEmpty();
        assertThat(surplus).as("the copies of each row beyond Flink's").isEmpty();
    }
}
