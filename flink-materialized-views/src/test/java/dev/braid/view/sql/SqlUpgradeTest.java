package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A script that changes between a savepoint and its restore. */
class SqlUpgradeTest {
    private static final String FIRST =
            "CREATE TABLE t (k INT, n INT); CREATE TABLE sums AS SELECT k, SUM(n) AS total FROM t GROUP BY k;";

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
    void aViewThatHasMissedRowsIsRefused(String read) {
        try (SqlDriver braid = started()) {
            assertThatThrownBy(() -> upgrade(braid, FIRST + "CREATE TABLE later AS SELECT COUNT(*) AS n FROM " + read))
                    .hasStackTraceContaining(
                            "later is new or has changed since the checkpoint, so it has missed the earlier rows of "
                                    + read);
        }
    }

    @Test
    void aViewWhoseFirstPartStaysIsRefusedToo() {
        Inlet<SqlRow> events = new Inlet<>("events", SqlRow.TYPE);
        Function<String, Consumer<Wiring>> counting = outer -> wiring -> {
            DataStream<SqlRow> input = wiring.input(events);
            SqlJob job = SqlScript.parse("CREATE STREAM e (k INT); CREATE TABLE v AS SELECT " + outer
                            + "(n) AS m FROM (SELECT k, COUNT(*) AS n FROM e GROUP BY k)")
                    .in(input.getExecutionEnvironment());
            wiring.output(new Outlet<>("v"), job.stepSize(1).supply("e", input).view("v").stream());
        };
        try (var job = PipelineDriver.start(DriverOptions.defaults(), counting.apply("SUM"))) {
            job.send(events, SqlRow.of(1), 0);
            assertThatThrownBy(() -> job.upgrade(counting.apply("MAX")))
                    .hasStackTraceContaining("v is new or has changed")
                    .hasStackTraceContaining("Give it a new name");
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
                  - keeps one entry for each group
                    Enter the steps
                      Select land
                        Inner lookup in people on who = id
                        - keeps the table's rows, and the stream's until the table has loaded
                          Select who where page <> '/'
                            Read stream clicks
                """);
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
