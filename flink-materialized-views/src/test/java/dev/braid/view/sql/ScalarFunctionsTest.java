package dev.braid.view.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import dev.braid.join.testing.DriverOptions;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.assertj.core.api.SoftAssertions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every scalar function and operator, at its edges, against the values in {@code scalar-values.txt}. */
class ScalarFunctionsTest {
    private static final String TABLE = """
            CREATE TABLE t (n INT, neg INT, nil INT, big BIGINT, d DECIMAL(6, 2), x DOUBLE, nan DOUBLE, ok BOOLEAN,
              s VARCHAR, e VARCHAR, gap VARCHAR, j VARCHAR, u VARCHAR, b BYTES, ts TIMESTAMP, early TIMESTAMP,
              date DATE, time TIME, a ARRAY<INT>, none ARRAY<INT>, map MAP<VARCHAR, INT>,
              st STRUCT<f INT, g STRUCT<at TIMESTAMP, s VARCHAR>>, lost STRUCT<f INT>);
            """;
    private static final Instant TS = Instant.parse("2024-06-02T10:20:30.123456Z");
    private static final SqlRow ROW = SqlRow.of(
            5,
            -2,
            null,
            2_147_483_648L,
            new BigDecimal("-1.25"),
            -1.5,
            Double.NaN,
            true,
            "abc",
            "h😀i😁",
            null,
            "{\"o\":{\"x\":1},\"a\":[1,2.50],\"t\":\"u\",\"z\":null}",
            "https://shop.test:8443/a%20b?q=x%26y&k=1+2&e#top",
            new byte[] {1, 2, (byte) 0xFF},
            TS,
            Instant.parse("1969-12-31T22:20:30.250Z"),
            LocalDate.of(2024, 1, 31),
            LocalTime.of(23, 30, 15, 500_000_000),
            Arrays.asList(3, null, 1),
            null,
            Map.of("b", 2, "a", 1),
            SqlRow.of(7, SqlRow.of(TS, "q")),
            null);

    /** Each is an expression and its value. */
    private static List<List<String>> cases() throws IOException {
        return Resources.readLines(Resources.getResource("scalar-values.txt"), UTF_8).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .flatMap(line -> Splitter.on(" ;; ").splitToStream(line))
                .map(each -> Splitter.on(" ==> ").splitToList(each))
                .toList();
    }

    @Test
    void eachGivesItsValue() throws IOException {
        List<List<List<String>>> queries = Lists.partition(cases(), 40);
        String script = queries.stream()
                .map(query -> query.stream()
                        .map(each -> each.get(0))
                        .collect(Collectors.joining(",\n", "SELECT ", " FROM t;\n")))
                .collect(Collectors.joining());
        SoftAssertions softly = new SoftAssertions();
        try (SqlDriver braid = started(script)) {
            for (int query = 0; query < queries.size(); query++) {
                SqlRow values = braid.rows("query" + (query + 1)).get(0);
                for (int i = 0; i < values.size(); i++) {
                    List<String> each = queries.get(query).get(i);
                    softly.assertThat(spelled(values.get(i))).as(each.get(0)).isEqualTo(each.get(1));
                }
            }
        }
        softly.assertAll();
    }

    @Test
    void noFunctionIsLeftOut() throws IOException {
        String expressions = cases().stream().map(each -> each.get(0)).collect(Collectors.joining(" "));
        assertThat(ScalarTable.names())
                .filteredOn(name -> !Pattern.compile("\\b" + name + "\\(")
                        .matcher(expressions)
                        .find())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ROUND(n + 2147483642, -1)                                | overflow
            TIMESTAMPADD(DAY, big * big, ts)                         | overflow
            TIMESTAMPADD(YEAR, n * 9999999, ts)                      | overflow
            TIMESTAMPDIFF(MILLISECOND, early, ts)                    | overflow
            CAST(ARRAY[big] AS ARRAY<INT>)                           | overflow
            n << 40                                                  | 0 to 31 bits
            SUBSTRING(s FROM 1 FOR neg)                              | the length is negative
            PARSE_TIMESTAMP(s, 'yyyy')                               | could not be parsed
            PARSE_DATE('2024-01-01', 'YYYY-MM-dd')                   | year of a week
            TO_BYTES(s, 'hex')                                       | is not valid hex
            GEO_DISTANCE(n * 20, 0, 0, 0)                            | a latitude is
            GENERATE_SERIES(1, n, neg)                               | never leads
            TRANSFORM(map, (k, v) => 1, (k, v) => v)                 | two entries get the key
            GENERATE_SERIES(1, big)                                  | 1000000 elements
            SPLIT(REPEAT(s, 400000), '')                             | 1000000 elements
            LPAD(b, 2000000000, b)                                   | 16777216 characters
            ARRAY_JOIN(GENERATE_SERIES(1, 99), REPEAT(s, 99999))     | 16777216 characters
            REGEXP_EXTRACT_ALL('(?=(.*))', REPEAT(s, 9999), 1)       | 16777216 characters
            REDUCE(GENERATE_SERIES(1, 99), s, (r, i) => CONCAT(r, r)) | 16777216 characters
            REDUCE(GENERATE_SERIES(1, 99), a, (r, i) => ARRAY_CONCAT(r, r)) | 1000000 elements
            TRANSFORM(GENERATE_SERIES(1, 99), i => REPEAT(s, 99999)) | the result of a lambda
            REDUCE(GENERATE_SERIES(1, 999), REPEAT(s, 999999), (r, i) => r) | in all its calls
            """)
    void whatCannotBeComputedStopsTheJob(String expression, String cause) {
        assertThatThrownBy(() -> started("SELECT " + expression + " FROM t").close())
                .hasStackTraceContaining("query1 cannot compute")
                .hasStackTraceContaining(cause);
    }

    /** The mark is at the place of the fault, which follows text that Calcite is given in other words. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            ^ARRAY_LENGHT(a)                      | the nearest is ARRAY_LENGTH
            ^NVL(n, 1)                            | use COALESCE
            ^USER()                               | there is no function USER
            ^UUID()                               | the same value when it is deleted
            ^UNIX_TIMESTAMP()                     | the same value when it is deleted
            ^SLICE(s, 1, 2)                       | there is SLICE(array ARRAY<T>
            ^REGEXP_EXTRACT(s, 'b', 1, 2)         | use REGEXP_SUBSTR
            ^REGEXP_EXTRACT(s, '(b)', 1)          | a pattern, a text and a group
            FORMAT_DATE(date, ^'yyyy-bb')         | the format is not valid
            CONVERT_TZ(ts, 'UTC', ^'Mars/Gale')   | is no time zone
            REGEXP_EXTRACT_ALL(^'(', s)           | the pattern is not valid
            DATEADD(^MONTHS, 1, date)             | use TIMESTAMPADD
            ARRAY[1, ^'one']                      | is not a valid INTEGER
            ^ARRAY[n, s]                          | need one type
            ^st->nothing                          | it has [f, g]
            ^j->o                                 | EXTRACTJSONFIELD
            ^st->* IS NULL                        | stands alone
            ^a = ARRAY[s]                         | cannot be compared
            ^CAST(a AS INT)                       | cannot be cast
            CAST(a AS ARRAY<^WORD>)               | expected a type
            STRUCT(k := 1, ^K := 2)               | already a field
            MAP('k' := 1, 'l'^)                   | expected :=
            a^[1                                  | never closed
            ^TRANSFORM(a, (k, v) => k)            | the forms are
            ^FILTER(a, v => v + 1)                | is a condition
            ^REDUCE(a, 0, (r, v) => r + 0.5)      | CAST one to the other
            TRANSFORM(a, v => ^w)                 | 'w' not found
            ^a[OFFSET(0)]                         | the first element
            ^ARRAY_LENGTH(a) OVER ()              | takes no OVER
            ARRAY_SORT(a, ^v => v)                | take a lambda
            ^s + s                                | join text with
            """)
    void aRefusalNamesItsPlaceAndCause(String expression, String cause) {
        String line = "  st->g->s, CAST(a AS ARRAY<STRING>), FILTER(a, v => v > 1), " + expression + " FROM t";
        assertThatThrownBy(() -> SqlScript.parse(TABLE + "SELECT st->f, STRUCT(k :=\n1),\n" + line.replace("^", "")))
                .isInstanceOf(SqlException.class)
                .hasMessageStartingWith("line 7, column " + (line.indexOf('^') + 1) + ": ")
                .hasMessageContaining(cause);
    }

    @Test
    void aFieldIsNamedAsInKsqlDb() {
        SqlScript script = SqlScript.parse(TABLE + "SELECT st->f, lost->f, st->g->s, st->g->*, a[1] FROM t");
        assertThat(script.relation("query1").columnNames()).containsExactly("f", "f_1", "s_1", "at", "s", "KSQL_COL_0");
    }

    @Test
    void twoCallsThatArePlannedAlikeKeepTheirOwnValues() {
        try (SqlDriver braid = started("SELECT SUBSTRING(s, neg) FROM t UNION SELECT SUBSTRING(s FROM neg) FROM t")) {
            assertThat(braid.rows("query1")).containsExactlyInAnyOrder(SqlRow.of("bc"), SqlRow.of("abc"));
        }
    }

    @Test
    void onlyAColumnOfMillisecondsTakesTheTextOfATimeForItsCount() {
        List<String> plans = SqlScript.parse("""
                CREATE STREAM e (k INT, ts TIMESTAMP); CREATE TABLE w (windowstart TIMESTAMP);
                EXPLAIN SELECT k FROM e WHERE ROWTIME > '1970-01-01T02+01:00';
                EXPLAIN SELECT k, COUNT(*) FROM e WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k
                  HAVING WINDOWEND < '1970-01-02';
                EXPLAIN SELECT * FROM w WHERE windowstart > '1970-01-02';
                EXPLAIN SELECT k
                  FROM TABLE(TUMBLE(DATA => TABLE e, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '1' HOUR));
                """).explanations();
        assertThat(plans.get(0)).contains("ROWTIME > 3600000");
        assertThat(plans.get(1)).contains("< 86400000");
        assertThat(plans.get(2)).contains("1970-01-02");
    }

    private static SqlDriver started(String queries) {
        SqlDriver braid = new SqlDriver(TABLE + queries, DriverOptions.defaults());
        try {
            braid.change("t", ROW, 1);
            braid.closeStep();
            return braid;
        } catch (RuntimeException e) {
            braid.close();
            throw e;
        }
    }

    private static String spelled(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            return elements.stream().map(ScalarFunctionsTest::spelled).toList().toString();
        } else if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(entry -> spelled(entry.getKey()) + ": " + spelled(entry.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        } else if (value instanceof SqlRow struct) {
            return struct.values().stream()
                    .map(ScalarFunctionsTest::spelled)
                    .collect(Collectors.joining(", ", "(", ")"));
        } else if (value instanceof byte[] bytes) {
            return "x" + HexFormat.of().formatHex(bytes);
        } else if (value instanceof Double number && Double.isFinite(number)) {
            return String.valueOf(
                    BigDecimal.valueOf(number).setScale(4, RoundingMode.HALF_UP).doubleValue());
        }
        return value instanceof String text ? "'" + text + "'" : String.valueOf(value);
    }
}
