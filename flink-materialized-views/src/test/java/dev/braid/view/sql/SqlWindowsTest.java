package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlWindowsTest {
    private static final String EVENTS = "CREATE STREAM e (k INT, v INT);";
    private static final String COUNTS = EVENTS
            + "CREATE TABLE c AS SELECT k, COUNT(*) AS n FROM e WINDOW TUMBLING (SIZE 1 SECOND, GRACE"
            + " PERIOD %s) GROUP BY k";

    @Test
    void anyAggregateMayReadTheBoundsOfItsRowsWindow() {
        String query = "SELECT k, BOOL_AND(ROWTIME < WINDOWSTART + 500) AS early FROM e"
                + " WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k";
        try (StreamDriver braid = new StreamDriver(EVENTS + query)) {
            braid.send("e", 100, 1, 0)
                    .send("e", 1_100, 1, 0)
                    .send("e", 1_700, 1, 0)
                    .closeStep();

            assertThat(braid.rows("query1"))
                    .containsExactlyInAnyOrder(SqlRow.of(1, true, 0L, 1_000L), SqlRow.of(1, false, 1_000L, 2_000L));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void windowsEqualTheirDefinitionThroughDisorderAndRestores(long seed) {
        Random random = new Random(seed);
        List<NaiveWindows> views = new ArrayList<>();
        for (long[] shape : new long[][] {{10, 10}, {12, 5}, {6, 0}}) {
            views.add(new NaiveWindows("kept" + shape[1], shape[0], shape[1], 8, null, false));
            views.add(new NaiveWindows("expiring" + shape[1], shape[0], shape[1], 15, 40L, false));
            views.add(new NaiveWindows("final" + shape[1], shape[0], shape[1], 0, seed == 1 ? null : shape[0], true));
        }
        String script = EVENTS + views.stream().map(NaiveWindows::sql).collect(Collectors.joining());
        DriverOptions options = DriverOptions.defaults()
                .parallelism((int) seed)
                .interleaved(seed)
                .set(PipelineOptions.MAX_PARALLELISM, 4);
        try (StreamDriver braid = new StreamDriver(script, options, true)) {
            long now = -60;
            int arrivals = 0;
            int lateInAll = 0;
            for (int step = 1; step <= 60; step++) {
                List<NaiveWindows.Event> events = new ArrayList<>();
                for (int count = random.nextInt(8); count > 0; count--) {
                    now += random.nextInt(30) == 0 ? 70 : random.nextInt(3);
                    var event = new NaiveWindows.Event(
                            arrivals++,
                            now - random.nextInt(random.nextInt(5) == 0 ? 45 : 16),
                            random.nextInt(9) == 0 ? null : random.nextInt(2),
                            random.nextInt(6) == 0 ? null : random.nextInt(5));
                    events.add(event);
                    braid.send("e", event.time(), event.key(), event.value());
                }
                if (step % 20 == 7) {
                    braid.job.restore(same -> same.parallelism(1 + random.nextInt(3)));
                }
                braid.watermark("e", now - 10).closeStep();

                Map<String, Long> late = braid.late().stream()
                        .collect(Collectors.groupingBy(report -> report.text("input"), Collectors.counting()));
                for (NaiveWindows view : views) {
                    int expected = view.step(events, now - 10);
                    lateInAll += expected;
                    assertThat(late.getOrDefault(view.name, 0L))
                            .as("late for %s in step %d", view.name, step)
                            .isEqualTo(expected);
                    assertThat(braid.rows(view.name))
                            .as("%s in step %d", view.name, step)
                            .containsExactlyInAnyOrderElementsOf(view.rows(false));
                }
            }
            assertThat(lateInAll).isBetween(50, arrivals * views.size() / 3);

            braid.end("e");
            for (NaiveWindows view : views) {
                assertThat(braid.rows(view.name)).as(view.name).containsExactlyInAnyOrderElementsOf(view.rows(true));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "TUMBLING (SIZE 1 SECOND) GROUP BY k | 5",
                "HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, RETENTION 1 MINUTE) GROUP BY k | 0",
                "SESSION (1 SECOND) GROUP BY k EMIT FINAL | 5"
            })
    void closedWindowsLeaveNoState(String window, int rowsLeft) {
        String script =
                EVENTS + "CREATE TABLE c AS SELECT k, COUNT(DISTINCT v) AS n, MAX(v) AS m FROM e WINDOW " + window;
        try (StreamDriver braid = new StreamDriver(script)) {
            for (int i = 0; i < 15_000; i++) {
                braid.send("e", i % 900, i % 5, i);
            }
            braid.closeStep();
            assertThat(pages(braid)).isPositive();

            braid.watermark("e", 86_400_000)
                    .closeStep()
                    .watermark("e", 86_400_001)
                    .closeStep();

            assertThat(pages(braid)).isZero();
            assertThat(braid.rows("c"))
                    .hasSize(rowsLeft)
                    .allMatch(row -> row.get(1).equals(3_000L));
        }
    }

    @Test
    void aRowForAClosedWindowStopsTheJob() {
        try (StreamDriver braid = new StreamDriver(COUNTS.formatted("1 SECOND"))) {
            braid.send("e", 100, 1, 1).watermark("e", 2_000).closeStep();

            assertThatThrownBy(() -> braid.send("e", 999, 1, 1).closeStep())
                    .hasStackTraceContaining("In \"c\", a row at 1970-01-01T00:00:00.999Z is late")
                    .hasStackTraceContaining("{\"k\":1,\"ROWTIME\":999}")
                    .hasStackTraceContaining("SqlJob's late()")
                    .hasStackTraceContaining("GRACE PERIOD");
        }
    }

    @Test
    void moreGraceKeepsTheStateAndReopensNothing() {
        try (StreamDriver braid = new StreamDriver(COUNTS.formatted("0 SECONDS"), DriverOptions.defaults(), true)) {
            braid.send("e", 100, 1, 1)
                    .send("e", 1_100, 1, 1)
                    .watermark("e", 1_500)
                    .closeStep();
            assertThat(braid.rows("c")).hasSize(2);

            braid.upgrade(COUNTS.formatted("1 MINUTE"));
            braid.watermark("e", 30_000)
                    .closeStep()
                    .send("e", 200, 1, 1)
                    .send("e", 1_200, 1, 1)
                    .closeStep();

            assertThat(braid.rows("c"))
                    .containsExactlyInAnyOrder(SqlRow.of(1, 1L, 0L, 1_000L), SqlRow.of(1, 2L, 1_000L, 2_000L));
            assertThat(braid.late()).hasSize(1);
        }
    }

    @Test
    void aWindowThatIsAddedAtARestoreStartsWithTheEventsFromThen() {
        try (StreamDriver braid = new StreamDriver(COUNTS.formatted("0 SECONDS"))) {
            braid.send("e", 100, 1, 1).watermark("e", 50).closeStep();
            assertThat(braid.rows("c")).hasSize(1);

            braid.upgrade(COUNTS.formatted("0 SECONDS")
                    + "; CREATE TABLE d AS SELECT k, SUM(v) AS n FROM e WINDOW SESSION (1 SECOND)"
                    + " GROUP BY k EMIT FINAL");
            braid.send("e", 200, 1, 5).watermark("e", 150).closeStep();
            braid.send("e", 300, 1, 6).watermark("e", 5_000).closeStep();

            assertThat(braid.rows("c")).containsExactly(SqlRow.of(1, 3L, 0L, 1_000L));
            assertThat(braid.rows("d")).containsExactly(SqlRow.of(1, 11L, 200L, 300L));
        }
    }

    @Test
    void aWindowAndAPlainViewOfOneStreamAgreeInEveryStep() {
        String script = COUNTS.formatted("1 SECOND") + "; CREATE TABLE gap AS SELECT DISTINCT"
                + " (SELECT COUNT(*) FROM e) - (SELECT COALESCE(SUM(n), 0) FROM c) AS missing FROM c";
        DriverOptions options =
                DriverOptions.defaults().parallelism(2).interleaved(1).set(PipelineOptions.MAX_PARALLELISM, 4);
        try (StreamDriver braid = new StreamDriver(script, options, false)) {
            for (int i = 0; i < 20; i++) {
                braid.send("e", i * 400L, i % 3, i).watermark("e", i * 400L).closeStep();
                assertThat(braid.rows("gap")).containsExactly(SqlRow.of(0L));
            }
        }
    }

    @Test
    void boundsServeInHavingAndInATumblingWindowsFilter() {
        String script = EVENTS + """
                CREATE TABLE c AS SELECT WINDOWSTART AS at_, MAX(ROWTIME - WINDOWSTART) AS last_ FROM e
                WINDOW TUMBLING (SIZE 1 SECOND) WHERE WINDOWSTART > 0 GROUP BY WINDOWSTART
                HAVING WINDOWEND <= '1970-01-01T00:00:02'""";
        try (StreamDriver braid = new StreamDriver(script)) {
            braid.send("e", 10, 1, 1)
                    .send("e", 1_300, 1, 1)
                    .send("e", 2_010, 1, 1)
                    .closeStep();

            assertThat(braid.rows("c")).containsExactly(SqlRow.of(1_000L, 300L, 2_000L));
        }
    }

    @Test
    void explainSaysWhatGrowsWithoutBound() {
        Map<String, Boolean> grows = Map.of(
                "SELECT k, COUNT(*) FROM e GROUP BY k", true,
                "SELECT COUNT(*), MAX(v) FROM e", false,
                "SELECT COLLECT_SET(v) FROM e", true,
                "SELECT k, v FROM e QUALIFY ROW_NUMBER() OVER (ORDER BY v) = 1", false,
                "SELECT * FROM e ORDER BY v LIMIT 3", false,
                "SELECT * FROM e a JOIN e b ON a.k = b.k", true,
                "SELECT * FROM e a JOIN e b WITHIN 1 HOUR ON a.k = b.k", false,
                "SELECT k, COUNT(*) FROM t GROUP BY k", false,
                "SELECT k, COUNT(*) FROM e WINDOW SESSION (1 HOUR, RETENTION 1 DAY) GROUP BY k", false,
                "SELECT k, COUNT(*) FROM e WINDOW SESSION (1 HOUR) GROUP BY k", false);
        grows.forEach((query, expected) -> {
            String plan = SqlScript.parse(EVENTS + "CREATE TABLE t (k INT); EXPLAIN " + query)
                    .explanations()
                    .get(0);
            assertThat(plan.contains("; grows without bound")).as(plan).isEqualTo(expected);
        });
    }

    private static long pages(StreamDriver braid) {
        return braid.job.stateEntries().entrySet().stream()
                .filter(state -> state.getKey().matches(".*(rows|deadlines|steps|index)"))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
