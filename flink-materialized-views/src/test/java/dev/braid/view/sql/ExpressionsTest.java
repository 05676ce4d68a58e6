package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import java.math.BigDecimal;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expressions whose code is not Calcite's: those with a bound, and those that are split into methods. */
class ExpressionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            s LIKE 'a%c', s NOT LIKE 'a_c', s ILIKE 'A%', s NOT ILIKE 'A%'; [true, false, true, false]
            s LIKE 'a!%' ESCAPE '!', s SIMILAR TO '(a|b)+c', s NOT SIMILAR TO 'a%'; [false, true, false]
            gap LIKE s, s LIKE gap, REGEXP_EXTRACT(gap, s); [null, null, null]
            s ~ 'B', s ~* 'B', s !~ 'B', s !~* 'B', gap !~ 'B'; [false, true, true, false, null]
            REGEXP_LIKE(s, 'B', 'i'), REGEXP_SUBSTR(s, 'a(.)'), REGEXP_REPLACE(s, 'b', '-'); [true, b, a-c]
            LPAD(s, n, '-'), RPAD(s, 4), REPEAT(s, 2), REPLACE(s, 'b', s); "[--abc, abc , abcabc, aabcc]"
            REPEAT(gap, 2), LPAD(gap, n), REPLACE(s, gap, s); [null, null, null]
            ROUND(d, 1), TRUNCATE(d, 1), ROUND(d, n), ROUND(d, -999999999), ROUND(n, -1); [1.30, 1.20, 1.25, 0.00, 10]
            JSON_VALUE('{"a": 1}', '$.a'), JSON_VALUE(s, '$.a'), JSON_VALUE(gap, '$.a'); [1, null, null]
            n = 5 OR 1 / (n - 5) > 0, n <> 5 AND 1 / (n - 5) > 0, gap LIKE 'a' OR n / 1 = 2; [true, false, null]
            gap LIKE 'a' AND n / 1 = 2, gap LIKE 'a' OR n / 1 = 5; [false, true]
            """)
    void eachGivesItsValue(String expressions, String expected) {
        assertThat(evaluate(expressions)).isEqualTo(expected);
    }

    @Test
    void longRunsKeepTheirPrecedence() {
        String between = IntStream.range(0, 130)
                .mapToObj(i -> "n NOT BETWEEN " + (i + 6) + " AND " + (i + 7))
                .collect(Collectors.joining(" AND\n"));
        String pairs = IntStream.range(0, 130)
                .mapToObj(i -> "(n=" + (i - 70) + ")AND(s LIKE'_b%')")
                .collect(Collectors.joining("OR"));
        assertThat(evaluate(between + ", " + between + " AND n = 0 OR n = 5, " + pairs + ", NOT (" + pairs + ")"))
                .isEqualTo("[true, true, true, false]");
    }

    @Test
    void deepExpressionsKeepTheirTypes() {
        assertThat(evaluate(
                        "d" + " + n".repeat(40) + ", s" + " || 'x'".repeat(12) + ", n" + " * 1".repeat(30) + " > 4"))
                .isEqualTo("[201.25, abcxxxxxxxxxxxx, true]");
    }

    private static String evaluate(String expressions) {
        String script = "CREATE TABLE t (n INT, d DECIMAL(6, 2), s VARCHAR, gap VARCHAR); SELECT %s FROM t";
        try (SqlDriver braid = new SqlDriver(script.formatted(expressions), DriverOptions.defaults())) {
            braid.change("t", SqlRow.of(5, new BigDecimal("1.25"), "abc", null), 1);
            braid.closeStep();
            return braid.rows("query1").get(0).toString();
        }
    }
}
