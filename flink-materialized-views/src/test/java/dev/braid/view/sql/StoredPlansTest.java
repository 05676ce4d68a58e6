package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.StoredPlans;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first planner made a cross join of v. The view w has no state, and its uid and n's follow from v's plan. */
class StoredPlansTest {
    private static final String SCRIPT = """
            CREATE TABLE a (k INT, x INT, y INT);
            CREATE TABLE b (k INT, x INT, y INT);
            CREATE TABLE c (k INT, x INT, y INT);
            CREATE TABLE v AS SELECT a.x, b.y FROM a, b, c WHERE c.x = a.k AND c.y = b.k;
            CREATE TABLE w AS SELECT x FROM v WHERE y > 0;
            CREATE TABLE n AS SELECT x, COUNT(*) AS n FROM w GROUP BY x;
            """;

    /** As that planner's release wrote them. */
    private static final List<String> FIRST = List.of(
            "sql-v-3fc93fc4804c0dac-readers", "sql-w-f8111e4c41b8511d-readers", "sql-n-2e2d9696b8a4bdaa-readers");

    @TempDir
    private Path folder;

    @Test
    void eachViewGetsThePlanThatTheSavepointHolds() throws IOException {
        List<String> current = uids(Script.plan(SCRIPT));

        assertThat(current).doesNotContainAnyElementsOf(FIRST);
        assertThat(uids(restoring(SCRIPT, FIRST))).isEqualTo(FIRST);
        assertThat(uids(restoring(SCRIPT, current))).isEqualTo(current);
    }

    @Test
    void aRenamedOrChangedViewGetsTheCurrentPlan() throws IOException {
        for (String changed : List.of(SCRIPT.replace(" v ", " v2 "), SCRIPT.replace("a.x, b.y", "b.x, a.y"))) {
            assertThat(uids(restoring(changed, FIRST))).isEqualTo(uids(Script.plan(changed)));
        }
    }

    @Test
    void aKeptPlanGoesOnFromItsState() throws IOException {
        try (SqlDriver braid = onTheFirstPlan()) {
            braid.job.restore(same -> same.parallelism(2));
            braid.change("c", SqlRow.of(1, 1, 2), 1);
            braid.closeStep();

            assertThat(braid.rows("n")).containsExactly(SqlRow.of(7, 2L));
        }
    }

    @Test
    void aRestoreThatThePlannerCannotSeeIsRefused() throws IOException {
        String elsewhere = folder.resolve("missing").toString();
        try (SqlDriver braid = onTheFirstPlan()) {
            assertThatThrownBy(
                            () -> braid.job.restore(same -> same.set(StateRecoveryOptions.SAVEPOINT_PATH, elsewhere)))
                    .hasStackTraceContaining("v is new or has changed since the checkpoint");
        }
    }

    private SqlDriver onTheFirstPlan() throws IOException {
        SqlDriver braid = new SqlDriver(
                SCRIPT, DriverOptions.defaults().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint(FIRST)));
        braid.change("a", SqlRow.of(1, 7, 0), 1);
        braid.change("b", SqlRow.of(2, 0, 9), 1);
        braid.change("c", SqlRow.of(0, 1, 2), 1);
        braid.closeStep();
        return braid;
    }

    private Script restoring(String script, List<String> uids) throws IOException {
        Configuration settings = new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint(uids));
        return Script.plan(script).restoring(StoredPlans.of(new StreamExecutionEnvironment(settings)));
    }

    private static List<String> uids(Script script) {
        return script.relations().stream()
                .filter(Relation::isView)
                .map(view -> view.uid("readers"))
                .toList();
    }

    /** Only its metadata, since the driver keeps the state itself. */
    private String savepoint(List<String> uids) throws IOException {
        List<OperatorState> operators = uids.stream()
                .map(uid -> new OperatorState(uid, uid, new OperatorID(), 1, 128))
                .toList();
        try (OutputStream out = Files.newOutputStream(folder.resolve("_metadata"))) {
            Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(1, operators, List.of()), out);
        }
        return folder.toString();
    }
}
