package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Joins of streams, their keys and their columns' names, and the aggregates that follow their order. */
class SqlStreamsTest {
    private static final String MEMBERS = """
            CREATE STREAM edits (id INT, tier VARCHAR);
            CREATE STREAM buys (who INT, cents INT);
            CREATE TABLE members AS SELECT id, LATEST_BY_OFFSET(tier) AS tier FROM edits GROUP BY id;
            """;

    private static final String TOPICS = """
            CREATE STREAM a (id INT KEY, x INT, note VARCHAR, tags ARRAY<INT>)
              WITH (KAFKA_TOPIC='a', VALUE_FORMAT='JSON');
            CREATE STREAM b (id INT KEY, y INT, note VARCHAR) WITH (KAFKA_TOPIC='b', VALUE_FORMAT='JSON');
            CREATE TABLE t (code INT PRIMARY KEY, label VARCHAR) WITH (KAFKA_TOPIC='t', VALUE_FORMAT='JSON');
            """;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "STREAM r AS SELECT * FROM a                                            | id x note tags      | id",
                "STREAM r AS SELECT x, id AS k FROM a WHERE x > 1                       | x k                 | k",
                "STREAM r AS SELECT x FROM a                                            | x                   | id",
                "STREAM r AS SELECT AS_VALUE(id) AS copy, id FROM a                     | copy id             | id",
                "STREAM r AS SELECT id, EXPLODE(tags) AS tag FROM a                     | id tag              | id",
                "STREAM r AS SELECT id, x FROM a UNION ALL SELECT id, y FROM b          | id x                | id",
                "STREAM r WITH (KEY_FORMAT='NONE') AS SELECT id, x FROM a               | id x                | ''",
                "STREAM r AS SELECT id, x FROM a PARTITION BY NULL                      | id x                | ''",
                "STREAM r AS SELECT id, x AS z FROM a PARTITION BY z                    | id z                | z",
                "STREAM r AS SELECT id, x % 10 AS z FROM a PARTITION BY x % 10          | id z                | z",
                "STREAM r AS SELECT id FROM a PARTITION BY x % 10                       | id"
                        + "                  | KSQL_COL_0",
                "STREAM r AS SELECT a.id, x, label FROM a JOIN t ON x = code            | id x label          | x",
                "STREAM r AS SELECT a.id, b.note, y FROM a JOIN b WITHIN 1 HOUR ON a.id = b.id | a_id b_note y | a_id",
                "STREAM r AS SELECT b.id, l.x FROM a l JOIN b WITHIN 1 HOUR ON l.id = b.id     | b_id x        | b_id",
                "STREAM r AS SELECT ROWKEY, y FROM a FULL JOIN b WITHIN 1 HOUR ON a.id = b.id  | ROWKEY y"
                        + "      | ROWKEY",
                "STREAM r AS SELECT * FROM b JOIN t ON b.id = t.code | b_id b_y b_note t_code t_label | b_id",
                "TABLE r AS SELECT l.code, r.label FROM t l JOIN t r ON l.code = r.code | l_code r_label      | l_code",
                "VIEW r AS SELECT l.code, r.label FROM t l JOIN t r ON l.code = r.code  | code label          | code"
            })
    void aCreatedRelationHasKsqlDbsColumnsAndKey(String statement, String columns, String key) {
        Relation created = Script.plan(TOPICS + "CREATE " + statement).get("r");

        assertThat(created.columns()).map(Column::name).containsExactly(columns.split(" "));
        assertThat(created.key().stream()
                        .map(column -> created.writtenColumns().get(column).name()))
                .containsExactly(key.isEmpty() ? new String[0] : key.split(" "));
    }

    @Test
    void aViewLooksEachEventUpOnceInAnotherView() {
        String script = MEMBERS + """
                CREATE TABLE direct AS SELECT tier, SUM(cents) AS total FROM buys JOIN members ON who = id
                  GROUP BY tier;
                CREATE STREAM tiered AS SELECT tier, cents FROM buys JOIN members ON who = id;
                CREATE TABLE by_stream AS SELECT tier, SUM(cents) AS total FROM tiered GROUP BY tier;
                """;
        try (StreamDriver braid = new StreamDriver(script)) {
            braid.send("edits", 1, 7, "iron").send("edits", 2, 7, "gold").closeStep();
            braid.send("buys", 3, 7, 100).closeStep();
            braid.send("edits", 4, 7, "tin").closeStep();
            braid.send("buys", 5, 7, 1).closeStep();

            assertThat(braid.rows("direct"))
                    .containsExactlyInAnyOrder(SqlRow.of("gold", 100L), SqlRow.of("tin", 1L))
                    .containsExactlyInAnyOrderElementsOf(braid.rows("by_stream"));
        }
    }

    @Test
    void aFactBehindTheWatermarkKeepsItsTimeThroughALookup() {
        String script = MEMBERS + """
                CREATE TABLE hourly AS SELECT tier, COUNT(*) AS n FROM buys JOIN members ON who = id
                WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY tier;
                """;
        try (StreamDriver braid = new StreamDriver(script)) {
            braid.send("edits", 1, 7, "gold").closeStep();
            braid.watermark("buys", 60_000).send("buys", 1_500, 7, 100).closeStep();

            assertThat(braid.rows("hourly")).containsExactly(SqlRow.of("gold", 1L, 1_000L, 2_000L));
        }
    }

    @Test
    void viewsOnTwoClocksAreNotCombined() {
        String script = MEMBERS + """
                CREATE TABLE totals AS SELECT tier, SUM(cents) AS total FROM buys JOIN members ON who = id
                  GROUP BY tier;
                CREATE TABLE both_ AS SELECT id, total FROM members m JOIN totals t ON m.tier = t.tier;
                """;

        assertThatThrownBy(() -> new StreamDriver(script)).hasStackTraceContaining("with the view first in FROM");
        new StreamDriver(script.replace("buys JOIN members", "members JOIN buys")).close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "b.ROWTIME BETWEEN a.ROWTIME - 3 AND a.ROWTIME + 2 * 4        | -3 | 8",
                "a.ROWTIME BETWEEN b.ROWTIME - 9 AND b.ROWTIME - 2            |  2 | 9",
                "b.ROWTIME + 5 > a.ROWTIME AND 1 + a.ROWTIME > b.ROWTIME      | -4 | 0"
            })
    void betweenOnEventTimesIsAnIntervalJoin(String bounds, long lower, long upper) {
        String script = "CREATE STREAM a (k INT, n INT); CREATE STREAM b (k INT, m INT);"
                + "CREATE STREAM j AS SELECT n, m FROM a LEFT JOIN b ON a.k = b.k AND " + bounds;
        Random random = new Random(lower);
        List<int[]> lefts = new ArrayList<>();
        List<int[]> rights = new ArrayList<>();
        try (StreamDriver braid = new StreamDriver(script)) {
            for (int i = 0; i < 120; i++) {
                int[] row = {i + random.nextInt(10), random.nextInt(3), i};
                (i % 2 == 0 ? lefts : rights).add(row);
                braid.send(i % 2 == 0 ? "a" : "b", row[0], row[1], i)
                        .watermark("a", i)
                        .watermark("b", i);
            }
            braid.watermark("a", 1_000).watermark("b", 1_000);

            List<SqlRow> expected = new ArrayList<>();
            for (int[] a : lefts) {
                List<SqlRow> pairs = rights.stream()
                        .filter(b -> a[1] == b[1] && b[0] - a[0] >= lower && b[0] - a[0] <= upper)
                        .map(b -> SqlRow.of(a[2], b[2]))
                        .toList();
                expected.addAll(pairs.isEmpty() ? List.of(SqlRow.of(a[2], null)) : pairs);
            }
            assertThat(braid.events("j")).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void betweenTakesATimestampColumnWithIntervals() {
        String plan = SqlScript.parse("""
                        CREATE STREAM s (k INT, at_ TIMESTAMP, other TIMESTAMP) WITH (PATH='s.jsonl', TIMESTAMP='at_');
                        EXPLAIN SELECT a.k FROM s a, s b
                        WHERE a.k = b.k AND b.at_ BETWEEN a.at_ - INTERVAL '5' MINUTE AND a.at_ + INTERVAL '1' HOUR;
                        EXPLAIN SELECT a.k FROM s a, s b
                        WHERE a.k = b.k AND b.other BETWEEN a.at_ AND a.at_ + INTERVAL '1' HOUR;
                        """).explanations().toString();

        assertThat(plan).containsOnlyOnce("interval join").contains("within [-5m, 1h]", "every row of both inputs");
    }

    @Test
    void offsetsAreTheOrderOfArrivalAcrossStepsAndRestores() {
        String script = """
                CREATE STREAM e (k INT, v VARCHAR, parts ARRAY<INT>);
                CREATE TABLE seen AS SELECT EARLIEST_BY_OFFSET(v), LATEST_BY_OFFSET(v), LATEST_BY_OFFSET(v, FALSE),
                  EARLIEST_BY_OFFSET(v, 2, FALSE), LATEST_BY_OFFSET(v, 2),
                    COLLECT_SET(v), HISTOGRAM(v), TOPKDISTINCT(v, 2)
                FROM e;
                CREATE TABLE pieces AS SELECT COLLECT_LIST(part) FROM (SELECT EXPLODE(parts) AS part FROM e);
                """;
        try (StreamDriver braid = new StreamDriver(script)) {
            braid.send("e", 9, 1, null, List.of(3, 3, 1))
                    .send("e", 8, 1, "z", null)
                    .closeStep();
            braid.send("e", 7, 1, "m", List.of(2));
            braid.job.restore(same -> same.parallelism(2));
            braid.send("e", 6, 1, "z", List.of())
                    .send("e", 5, 1, "a", List.of(0))
                    .send("e", 4, 1, null, null)
                    .closeStep();

            assertThat(braid.rows("seen"))
                    .containsExactly(SqlRow.of(
                            "z",
                            "a",
                            null,
                            Arrays.asList(null, "z"),
                            List.of("z", "a"),
                            Arrays.asList(null, "z", "m", "a"),
                            Map.of("a", 1L, "m", 1L, "z", 2L),
                            List.of("z", "m")));
            assertThat(braid.rows("pieces")).containsExactly(SqlRow.of(List.of(3, 3, 1, 2, 0)));
        }
    }

    @Test
    void offsetsKeepTheirOrderThroughAJoinOnAnotherKey() {
        String script = MEMBERS + """
                CREATE STREAM tiered AS SELECT cents, cents % 2 AS odd FROM buys JOIN members ON who = id;
                CREATE TABLE seen AS SELECT COLLECT_LIST(cents), LATEST_BY_OFFSET(cents) FROM tiered;
                CREATE TABLE edited AS SELECT DISTINCT id, tier, ROWTIME AS t FROM edits;
                """;
        DriverOptions options = DriverOptions.defaults().parallelism(2).interleaved(1);
        try (StreamDriver braid = new StreamDriver(script, options, false)) {
            List<Integer> cents = IntStream.rangeClosed(1, 40).boxed().toList();
            // These wait for the view to load, and then come out key by key.
            cents.forEach(each -> braid.send("buys", 0, each % 7, each));
            braid.job.restore();
            IntStream.range(0, 14).forEach(id -> braid.send("edits", 0, id % 7, "tin"));
            braid.closeStep().closeStep();

            assertThat(braid.rows("seen")).containsExactly(SqlRow.of(cents, 40));
            assertThat(braid.events("tiered")).hasSize(40).allMatch(row -> row.size() == 2);
            assertThat(braid.rows("edited")).hasSize(7);
        }
    }

    @Test
    void arraysOfOneSelectAdvanceTogetherAndThoseOfASubqueryMultiply() {
        String script = """
                CREATE STREAM e (xs ARRAY<INT>, ys ARRAY<INT>);
                CREATE STREAM zipped AS SELECT EXPLODE(xs) + 10 AS x, EXPLODE(ys) AS y FROM e;
                CREATE STREAM crossed AS SELECT x, EXPLODE(ys) AS y FROM (SELECT EXPLODE(xs) AS x, ys FROM e)
                  WHERE x > 1;
                """;
        try (StreamDriver braid = new StreamDriver(script)) {
            braid.send("e", 0, List.of(1, 2, 3), List.of(7, 8));

            assertThat(braid.events("zipped")).containsExactly(SqlRow.of(11, 7), SqlRow.of(12, 8), SqlRow.of(13, null));
            assertThat(braid.events("crossed"))
                    .containsExactly(SqlRow.of(2, 7), SqlRow.of(2, 8), SqlRow.of(3, 7), SqlRow.of(3, 8));
        }
    }
}
