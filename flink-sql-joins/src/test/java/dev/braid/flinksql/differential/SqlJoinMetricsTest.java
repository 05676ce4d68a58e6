package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.JoinType;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** A replaced operator has Braid's metrics. */
class SqlJoinMetricsTest {
    @Test
    void ofAnIntervalJoin() {
        var query = new IntervalQuery(JoinType.LEFT, KeyCondition.NUMBER, OtherCondition.NONE, 0, 5, false);
        try (var join = new RunningStep(query.plan().braid(), RunningStep.PLAIN)) {
            join.send(0, SqlChange.of(0, 1, 100))
                    .send(0, SqlChange.of(0, 2, 110))
                    .send(1, SqlChange.of(1, 3, 111));
            join.watermarks(108).send(1, SqlChange.of(1, 4, 50));

            assertMetrics(
                    join,
                    Map.of(
                            "left.rowsIn",
                            2L,
                            "left.rowsHeld",
                            1L,
                            "left.rowsUnmatched",
                            1L,
                            "right.rowsLate",
                            1L,
                            "pairs",
                            1L));
        }
    }

    @Test
    void ofATemporalJoin() {
        var query = new TemporalQuery(JoinType.LEFT, KeyCondition.NUMBER, OtherCondition.NONE, 0);
        try (var join = new RunningStep(query.plan().braid(), RunningStep.PLAIN)) {
            join.send(1, SqlChange.of(1, 1, 100))
                    .send(0, SqlChange.of(0, 2, 99))
                    .send(0, SqlChange.of(0, 3, 101));
            join.watermarks(108).send(0, SqlChange.of(0, 4, 50));

            assertMetrics(
                    join,
                    Map.of(
                            "fact.rowsMatched",
                            1L,
                            "fact.rowsUnmatched",
                            1L,
                            "fact.rowsLate",
                            1L,
                            "fact.rowsHeld",
                            1L,
                            "table.rowsHeld",
                            1L));
        }
    }

    @Test
    void ofARegularJoin() {
        var keyless = List.of(RegularQuery.Unique.NOTHING, RegularQuery.Unique.NOTHING);
        var query = new RegularQuery(
                JoinType.INNER, KeyCondition.NUMBER, OtherCondition.NONE, keyless, List.of(100L, 0L), 0);
        try (var join = new RunningStep(query.plan().braid(), RunningStep.PLAIN)) {
            join.send(0, SqlChange.of(0, 1, 0))
                    .send(1, SqlChange.of(1, 2, 0))
                    .send(1, SqlChange.of(1, 2, 0))
                    .clock(200);

            assertMetrics(
                    join,
                    Map.of("left.rowsHeld", 0L, "left.rowsExpired", 1L, "right.rowsIn", 2L, "right.rowsHeld", 2L));
        }
    }

    @Test
    void ofAChangelogNormalize() {
        try (var table = new RunningStep(NormalizeScript.plan(0, 0).braid(), RunningStep.PLAIN)) {
            table.send(0, SqlChange.of(0, 1, 0)).watermarks(7);

            assertMetrics(table, Map.of("table.rowsIn", 1L, "table.watermark", 7L));
        }
    }

    private static void assertMetrics(RunningStep step, Map<String, Long> expected) {
        assertThat(expected.keySet().stream().collect(Collectors.toMap(name -> name, step::metric)))
                .isEqualTo(expected);
    }
}
