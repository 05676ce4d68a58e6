package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.view.ZStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A script that changes between a savepoint and its restore. */
class SqlUpgradeTest {
    private static final String FIRST =
            "CREATE TABLE t (k INT, n INT); CREATE TABLE sums AS SELECT k, SUM(n) AS total FROM t GROUP BY k;";

    private static final String SUMS = "SELECT k, SUM(n) AS total FROM t GROUP BY k";
    private static final String COUNTS = "SELECT k, COUNT(*) AS c FROM e GROUP BY k";

    @Test
    void addingAViewKeepsTheStateOfTheOthers() {
        try (SqlDriver braid = started()) {
            upgrade(
                    braid,
                    "CREATE TABLE u (n INT); CREATE TABLE most AS SELECT MAX(n) AS n FROM u;\n"
                            + FIRST.replace("SUM(n)", "sum( N )"));
            braid.change("t", SqlRow.of(1, 2), 1);
            braid.change("u", SqlRow.of(9), 1);
            braid.closeStep();

            assertThat(braid.rows("sums")).containsExactly(SqlRow.of(1, 7L));
            assertThat(braid.rows("most")).containsExactly(SqlRow.of(9));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"t", "sums"})
    void aViewThatHasMissedTheRowsOfASuppliedTableIsRefused(String read) {
        try (SqlDriver braid = started()) {
            assertThatThrownBy(() -> upgrade(braid, FIRST + "CREATE TABLE later AS SELECT COUNT(*) AS n FROM " + read))
                    .hasStackTraceContaining(
                            "later is new or has changed since the checkpoint, so it has missed the earlier rows of "
                                    + read);
        }
    }

    @Test
    void aNewViewShowsWholeOnQuietInputs() {
        try (ChangingJob job = holding("sums", SUMS)) {
            job.change(
                    views("sums", SUMS, "total", "SELECT COUNT(*) AS n FROM t", "none", "SELECT COUNT(*) AS n FROM u"),
                    3);
            assertThat(job.isShown("total")).isFalse();
            job.tick();

            assertThat(job.rows("total")).containsExactly(SqlRow.of(2L));
            assertThat(job.rows("none")).containsExactly(SqlRow.of(0L));
            assertThat(job.rows("sums")).containsExactly(SqlRow.of(1, 12L));
        }
    }

    @Test
    void aRestoreWithoutANewReaderClosesNoStep() {
        try (ChangingJob job = holding("sums", SUMS, "total", "SELECT COUNT(*) AS n FROM t")) {
            long step = job.openStep();
            job.change(views("sums", SUMS), 3);
            job.tick();

            assertThat(job.openStep()).isEqualTo(step);
        }
    }

    @Test
    void aNewViewWaitsForItsNewTableThroughARestore() {
        try (ChangingJob job = holding("sums", SUMS)) {
            job.addTable("fresh");
            Map<String, String> views =
                    views("sums", SUMS, "pairs", "SELECT COUNT(*) AS n FROM t JOIN fresh f ON t.k = f.k");
            job.change(views, 2);
            job.put("fresh", 1, SqlRow.of(1, 1, 0));
            job.tick();
            job.change(views, 1);
            job.tick();
            assertThat(job.isShown("pairs")).isFalse();

            job.put("fresh", 2, SqlRow.of(2, 1, 0));
            job.loaded("fresh");
            assertThat(job.rows("pairs")).containsExactly(SqlRow.of(4L));
        }
    }

    @Test
    void aNewViewJoinsAHeldTableToTheEventsFromThenOn() {
        try (ChangingJob job = holding("counts", COUNTS)) {
            job.change(views("counts", COUNTS, "met", "SELECT t.id, e.n FROM t LEFT JOIN e ON t.k = e.k"), 1);
            job.tick();
            assertThat(job.rows("met")).containsExactlyInAnyOrder(SqlRow.of(1, null), SqlRow.of(2, null));

            job.event(SqlRow.of(1, 9));
            job.tick();
            assertThat(job.rows("met")).containsExactlyInAnyOrder(SqlRow.of(1, 9), SqlRow.of(2, 9));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"e", "log"})
    void whatAnOperatorKeepsOfAStreamOrAKeylessTableFills(String input) {
        String counts = "SELECT k, COUNT(*) AS c FROM " + input + " GROUP BY k";
        try (ChangingJob job = holding("counts", counts, "most", "SELECT SUM(c) AS m FROM (" + counts + ")")) {
            job.change(
                    views(
                            "counts",
                            counts,
                            "most",
                            "SELECT MAX(c) AS m FROM (" + counts + ")",
                            "later",
                            "SELECT c FROM counts"),
                    3);
            job.tick();

            assertThat(job.rows("most")).containsExactly(SqlRow.of(2L));
            assertThat(job.rows("later")).containsExactlyInAnyOrder(SqlRow.of(2L), SqlRow.of(1L));
        }
    }

    @Test
    void aNewViewHasItsConstantsInItsFirstStep() {
        try (ChangingJob job = holding("sums", SUMS)) {
            job.change(views("sums", SUMS, "padded", "SELECT n FROM t UNION ALL SELECT 100"), 2);
            job.tick();
            assertThat(job.isShown("padded")).isFalse();

            job.sendConstants();
            assertThat(job.rows("padded")).containsExactlyInAnyOrder(SqlRow.of(5), SqlRow.of(7), SqlRow.of(100));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT n FROM log | SELECT MAX(n) AS n FROM log | rows of log, which the job does not hold
            SELECT n FROM log | SELECT n FROM held | rows of held, which the job does not hold
            SELECT n FROM e | SELECT MAX(n) AS n FROM held | rows of held, which the job does not hold
            SELECT l.n FROM log l LEFT JOIN t ON l.k = t.k | SELECT n FROM held | rows of held, which does not keep them
            """)
    void whatTheJobDoesNotHoldIsRefused(String held, String later, String cause) {
        try (ChangingJob job = holding("held", held)) {
            assertThatThrownBy(() -> job.change(views("held", held, "later", later), 2))
                    .hasStackTraceContaining("later is new or has changed since the checkpoint")
                    .hasStackTraceContaining(cause);
        }
    }

    @Test
    void aViewOfClosingWindowsIsRefused() {
        String hourly = "SELECT k, COUNT(*) AS c FROM e WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k";
        try (ChangingJob job = new ChangingJob(views("hourly", hourly), DriverOptions.defaults(), loading -> {})) {
            assertThatThrownBy(() -> job.change(views("hourly", hourly, "later", "SELECT c FROM hourly"), 2))
                    .hasStackTraceContaining("rows of hourly, which does not keep them. Give that view a new name");
        }
    }

    @Test
    void aViewCannotMixAStreamsPastWithItsPresent() {
        try (ChangingJob job = holding("counts", COUNTS)) {
            String mixed = COUNTS + " UNION ALL SELECT k, SUM(n) FROM e GROUP BY k";
            assertThatThrownBy(() -> job.change(views("counts", mixed), 2))
                    .hasStackTraceContaining("seen events that another has missed. Give it a new name");
        }
    }

    @Test
    void anAggregateInJavaCannotFollowAViewThatStartsAgain() {
        Inlet<SqlRow> events = new Inlet<>("events", SqlRow.TYPE);
        Function<String, Consumer<Wiring>> counting = outer -> wiring -> {
            DataStream<SqlRow> input = wiring.input(events);
            SqlJob job = SqlScript.parse("CREATE STREAM e (k INT); CREATE TABLE v AS SELECT " + outer
                            + "(n) AS m FROM (SELECT k, COUNT(*) AS n FROM e GROUP BY k)")
                    .in(input.getExecutionEnvironment());
            ZStream<SqlRow> view = job.stepSize(1).supply("e", input).view("v");
            wiring.output(new Outlet<>("v"), view.distinct("own").stream());
        };
        try (var job = PipelineDriver.start(DriverOptions.defaults(), counting.apply("SUM"))) {
            job.send(events, SqlRow.of(1), 0);
            assertThatThrownBy(() -> job.upgrade(counting.apply("MAX")))
                    .hasStackTraceContaining("v has changed since the checkpoint")
                    .hasStackTraceContaining("Give new uids");
        }
    }

    @Test
    void explainSaysWhatEachOperatorKeeps() {
        SqlScript script = SqlScript.parse("""
                CREATE STREAM clicks (who INT, page VARCHAR, unused INT);
                CREATE TABLE people (id INT PRIMARY KEY, land VARCHAR);
                EXPLAIN SELECT land, COUNT(*) AS n FROM clicks JOIN people ON who = id WHERE page <> '/' GROUP BY land;
                """);

        assertThat(script.explanations().get(0).replaceAll(" \\(uid sql-query1-\\p{XDigit}{16}\\)", ""))
                .isEqualTo("""
                View query1 [land VARCHAR, n BIGINT], key [land]
                  Aggregate COUNT() by [land]
                  - keeps one entry for each group; grows without bound
                    Enter the steps
                      Select land
                        Inner lookup in people on who = id
                        - keeps the table's rows, and the stream's until the table has loaded
                          Select who where page <> '/'
                            Read stream clicks
                Its rows grow without bound wherever they are kept, as in a served copy.
                """);
    }

    /** A job in which {@code t} has two rows, and the stream and the keyless table have had three if they are read. */
    private static ChangingJob holding(String... namesAndQueries) {
        ChangingJob job =
                new ChangingJob(views(namesAndQueries), DriverOptions.defaults().parallelism(2), loading -> {
                    loading.put("t", 1, SqlRow.of(1, 1, 5));
                    loading.put("t", 2, SqlRow.of(2, 1, 7));
                });
        for (SqlRow row : List.of(SqlRow.of(1, 1), SqlRow.of(1, 2), SqlRow.of(2, 3))) {
            job.log(row);
            if (String.join(" ", namesAndQueries).contains("FROM e")) {
                job.event(row);
            }
        }
        job.tick();
        return job;
    }

    private static Map<String, String> views(String... namesAndQueries) {
        Map<String, String> views = new LinkedHashMap<>();
        for (int i = 0; i < namesAndQueries.length; i += 2) {
            views.put(namesAndQueries[i], namesAndQueries[i + 1]);
        }
        return views;
    }

    private static SqlDriver started() {
        SqlDriver braid = new SqlDriver(FIRST, DriverOptions.defaults().parallelism(2));
        braid.change("t", SqlRow.of(1, 5), 1);
        braid.closeStep();
        assertThat(braid.rows("sums")).containsExactly(SqlRow.of(1, 5L));
        return braid;
    }

    private static void upgrade(SqlDriver braid, String script) {
        braid.job.upgrade(wiring -> braid.define(SqlScript.parse(script), wiring));
    }
}
