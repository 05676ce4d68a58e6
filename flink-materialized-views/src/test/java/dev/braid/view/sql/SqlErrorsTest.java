package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.braid.join.testing.DriverOptions;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is wrong is refused before a job starts, with its place. What goes wrong in a row names the row. */
class SqlErrorsTest {
    private static final String DECLARED = """
            CREATE TABLE t (id INT PRIMARY KEY, n BIGINT, s VARCHAR, d DECIMAL(6, 2));
            CREATE STREAM e (id INT, s VARCHAR); CREATE STREAM f (id INT) WITH (PATH='f.csv');
            """;

    /** The caret stands before the place that the message must name. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT id, ^nn FROM t                                          | t has [id, n, s, d]
            SELECT id FROM ^tt                                             | has created [t, e, f]
            SELECT ^s, COUNT(*) FROM t GROUP BY id                         | not being grouped
            SELECT ^s + 1 FROM t                                           | CAST it
            SELECT ^frobnicate(id) FROM t                                  | no function FROBNICATE
            SELECT id FROM t WHERE id = 1 ^2                               | cannot go on with
            SELECT ^(id FROM t                                             | never closed
            SELECT ^'open FROM t                                           | never closed
            SELECT ^NOW() FROM t                                           | the same value
            SELECT ^MODE(n) FROM t                                         | HISTOGRAM
            SELECT TOPK(n, ^id) FROM t                                     | a number from 1
            ^SELECT LATEST_BY_OFFSET(n) FROM t                             | needs a stream
            SELECT ^STDDEV(s) FROM t                                       | takes numbers
            SELECT ^EXPLODE(s) FROM e                                      | takes an ARRAY
            SELECT s FROM e GROUP BY s ^EMIT FINAL                         | has no WINDOW
            SELECT id FROM f ^WINDOW SESSION (1 HOUR) GROUP BY id          | TIMESTAMP column
            SELECT id FROM t ^WINDOW TUMBLING (SIZE 1 DAY) GROUP BY id     | rows are a table's
            SELECT id FROM t ^WINDOW SESSION (1 HOUR) GROUP BY id          | rows are a table's
            SELECT s FROM e ^WINDOW SESSION (1 DAY, RETENTION 1 HOUR) GROUP BY s | at least 1d
            SELECT * FROM e JOIN t FOR SYSTEM_TIME AS OF ^e.id ON e.id = t.id | the stream's event time
            SELECT * FROM e WHERE ROWTIME > ^'yesterday'                   | not a valid BIGINT
            SELECT ^SUM(n) OVER (ORDER BY id) FROM t                       | only window function is ROW_NUMBER
            ^SELECT id FROM t GROUP BY ROLLUP (id, n)                      | ROLLUP
            SELECT s FROM e ^WINDOW HOPPING (SIZE 1 HOUR, ADVANCE BY 1 DAY) GROUP BY s | between windows
            SELECT * FROM e JOIN t ^WITHIN 1 HOUR ON e.id = t.id           | one side here is a table
            SELECT * FROM e JOIN f ^WITHIN 1 HOUR ON e.id = f.id           | TIMESTAMP column
            CREATE STREAM o AS ^SELECT e.s FROM e JOIN f ON e.id = f.id    | needs a time bound
            CREATE STREAM o AS ^SELECT e.s FROM e JOIN t ON e.s = t.s      | whole key
            CREATE STREAM o AS ^SELECT s, COUNT(*) AS n FROM e GROUP BY s  | CREATE TABLE
            CREATE STREAM o AS SELECT id FROM e ORDER BY ^s                | cannot sort a stream
            CREATE STREAM o AS SELECT s FROM e; INSERT INTO o SELECT s FROM e ORDER BY ^s | cannot sort a stream
            SELECT ^ROWTIME FROM t                                         | declare a stream on its topic
            CREATE STREAM o AS ^SELECT id FROM t                           | reads no stream
            CREATE TABLE v AS ^SELECT id, n AS ID FROM t                   | two columns are named
            CREATE TABLE ^T AS SELECT 1                                    | already created at line 1
            CREATE STREAM u (a INT) WITH (KAFKA_TOPIC='u', VALUE_FORMAT=^'XML') | JSON, DELIMITED, DEBEZIUM
            CREATE STREAM u (a INT) WITH (^PAHT='u')                       | not a property
            INSERT INTO t VALUES (^1)                                      | 1 values for 4 columns
            SET ^'no.such.thing' = 'x'                                     | no setting
            EXPLAIN ^nothing                                               | it has [t, e, f]
            """)
    void aRefusalNamesItsPlaceAndCause(String statement, String cause) {
        assertThatThrownBy(() -> SqlScript.parse(DECLARED + statement.replace("^", "") + ";"))
                .isInstanceOf(SqlException.class)
                .hasMessageStartingWith("line 3, column " + (statement.indexOf('^') + 1) + ": ")
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n + 1                      | overflow
            id * id                    | overflow
            CAST(n AS INT)             | overflow
            CAST(d * 100 AS DECIMAL(6, 2)) | overflow
            -n - 2                     | overflow
            n / (id - id)              | division by zero
            CAST(s AS INT)             | not a valid INTEGER
            SUM(n)                     | overflow
            (SELECT id FROM t u)       | gave 2 rows
            """)
    void aValueThatCannotBeComputedStopsTheJob(String expression, String cause) {
        assertThatThrownBy(() -> {
                    try (SqlDriver braid = new SqlDriver(
                            DECLARED.lines().findFirst().orElseThrow() + "SELECT " + expression + " FROM t",
                            DriverOptions.defaults())) {
                        braid.change("t", SqlRow.of(100_000, Long.MAX_VALUE, "word", new BigDecimal("9999.99")), 1);
                        braid.change("t", SqlRow.of(1, 1L, "1", new BigDecimal("1.00")), 1);
                        braid.closeStep();
                    }
                })
                .hasStackTraceContaining(cause);
    }

    @Test
    void noTextGivesAnythingButAPlanOrARefusal() {
        List<String> seeds = List.of(
                "CREATE TABLE v WITH ( KAFKA_TOPIC = 'v' , PARTITIONS = 2 ) AS SELECT s , COUNT ( * ) AS n FROM e"
                        + " WINDOW TUMBLING ( SIZE 1 HOUR ) GROUP BY s EMIT CHANGES ;",
                "CREATE STREAM o AS SELECT a . s FROM e a LEFT JOIN e b WITHIN ( 1 SECOND , 2 DAYS ) GRACE PERIOD"
                        + " 1 MINUTE ON a . id = b . id PARTITION BY s ;",
                "CREATE TABLE u ( a DECIMAL ( 9 , 2 ) , `b c` TIMESTAMP ( 3 ) , PRIMARY KEY ( a ) ) WITH ( PATH ="
                        + " 'u' , TIMESTAMP = 'b c' , DISORDER = '1 SECOND' ) ;",
                "EXPLAIN SELECT id , CASE WHEN n IN ( SELECT n FROM t ) THEN d / 3 END /* a */ FROM t ORDER BY 2"
                        + " LIMIT 5 ; SET 'auto.offset.reset' = 'earliest'");
        List<String> words =
                new ArrayList<>(List.of("99999999999999999999", "\0", "\"", "'", "--", "/*", "\uD83D", "\n"));
        seeds.forEach(seed -> words.addAll(List.of(seed.split(" "))));
        Random random = new Random(5);
        int planned = 0;
        for (int round = 0; round < 3_000; round++) {
            List<String> text =
                    new ArrayList<>(List.of(seeds.get(round % seeds.size()).split(" ")));
            for (int edits = random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(text.size());
                String word = words.get(random.nextInt(words.size()));
                text.set(at, List.of("", word, word + " " + text.get(at)).get(random.nextInt(3)));
            }
            String script = DECLARED + String.join(" ", text);
            Throwable thrown = catchThrowable(() -> SqlScript.parse(script));
            planned += thrown == null ? 1 : 0;
            assertThat(thrown == null
                            || (thrown instanceof SqlException refusal && refusal.line() >= 3 && refusal.column() >= 1))
                    .as("%s gave %s", script, thrown)
                    .isTrue();
        }
        assertThat(planned).isBetween(900, 2_000);
    }
}
