package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.view.sql.internal.plan.model.Op;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubqueriesTest {
    private static final String TABLES =
            "CREATE TABLE a (k INT, x INT, y INT); CREATE TABLE b (k INT, x INT, y INT);\n";

    /** Each divides by zero if its subquery is computed where its guard does not hold. */
    private static final List<String> GUARDED = List.of(
            "SELECT k, CASE WHEN x = 0 THEN NULL ELSE (SELECT 100 / x) END FROM a",
            "SELECT k, CASE WHEN x <> 0 THEN (SELECT SUM(b.y / b.k) FROM b WHERE b.k = a.x) ELSE -1 END FROM a",
            "SELECT CASE WHEN y > 1 THEN CASE WHEN x = 0 THEN 0 WHEN EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND"
                    + " b.y < 3 / a.x) THEN 1 ELSE 2 END END FROM a",
            "SELECT COALESCE(NULLIF(1 - SIGN(x), 0), (SELECT 6 / x)) FROM a",
            "SELECT k, x <> 0 AND (SELECT 6 / x) > 2, (SELECT 6 / y) > 2 OR y = 0 FROM a",
            "SELECT k FROM a WHERE x = 0 OR y < (SELECT MAX(b.y) / a.x FROM b WHERE b.k = a.k)",
            "SELECT CASE WHEN x = 0 THEN NULL ELSE 3 / x IN (SELECT y FROM b) END FROM a",
            "SELECT CASE WHEN x IN (SELECT k FROM b WHERE k > 0) THEN (SELECT 6 / x) END FROM a",
            "SELECT k FROM a WHERE x IN (SELECT k FROM b WHERE k > 0) AND (SELECT 6 / x) > 2",
            "SELECT k FROM a WHERE x > (SELECT MIN(k) FROM b) AND EXISTS (SELECT 1 FROM b WHERE b.y = 3 / a.x)",
            "SELECT CASE WHEN EXISTS (SELECT 1 FROM b WHERE k = 1) THEN (SELECT 60 / COUNT(*) FROM b WHERE k = 1) END"
                    + " FROM a",
            "SELECT CASE WHEN (SELECT MAX(x) FROM b) > 0 THEN (SELECT 6 / x FROM (SELECT DISTINCT x FROM b WHERE"
                    + " x = (SELECT MAX(x) FROM b)) m) END FROM a",
            "SELECT k, CASE WHEN SUM(x) = 0 THEN NULL WHEN k > 0 THEN (SELECT 6 / a.k) END FROM a GROUP BY k");

    private static final List<String> OUTER_COLUMNS = List.of(
            "SELECT k, CASE WHEN x = 0 THEN NULL ELSE (SELECT SUM(b.y) / a.x FROM b WHERE b.k = a.k) END FROM a",
            "SELECT k, (SELECT COUNT(*) + n FROM b) FROM (SELECT k, x AS n FROM a) t",
            "SELECT k FROM a WHERE EXISTS (SELECT 1 FROM b GROUP BY b.k HAVING SUM(b.x) > a.x + a.y AND b.k <> a.k)",
            "SELECT l.* FROM a, LATERAL (SELECT a.y, b.k, MAX(b.x + a.x) AS m FROM b WHERE b.y = a.y GROUP BY b.k) l",
            "SELECT (SELECT b.k FROM b GROUP BY b.k ORDER BY ABS(COUNT(*) - a.x), b.k LIMIT 1) FROM a",
            "SELECT x, (SELECT COUNT(*) * a.x FROM b WHERE b.k = a.x) FROM a GROUP BY x",
            "SELECT (SELECT MAX((SELECT COUNT(*) + a.x + b.x FROM a c WHERE c.k = b.k)) FROM b WHERE b.y = a.y)"
                    + " FROM a");

    private static final List<String> DISTINCT_ON = List.of(
            "SELECT DISTINCT ON (k) k, x FROM a ORDER BY k, x DESC",
            "SELECT DISTINCT ON (k, y)* FROM a ORDER BY x NULLS LAST",
            "SELECT DISTINCT ON (1) k % 2, x + 1 AS n FROM a ORDER BY 1, n DESC",
            "SELECT DISTINCT ON (k) k FROM a",
            "SELECT DISTINCT ON (k) x FROM a ORDER BY k DESC, y, x LIMIT 2",
            "SELECT DISTINCT ON (k) k, x, COUNT(*) FROM a GROUP BY k, x ORDER BY k, COUNT(*) DESC, x",
            "WITH t AS (SELECT DISTINCT ON (x) x, y FROM b ORDER BY x, y) SELECT DISTINCT ON (y) y, x FROM t"
                    + " ORDER BY y, x",
            "SELECT DISTINCT ON (k) k, (SELECT COUNT(*) FROM b WHERE b.x = a.x) FROM a ORDER BY k, x",
            "SELECT a.k, a.x, d.* FROM a JOIN LATERAL (SELECT DISTINCT ON (y) y, x FROM b WHERE b.k = a.k AND"
                    + " b.x <= a.x ORDER BY y, x DESC) d ON TRUE");

    @Tag("long")
    @Test
    void theViewsEqualDuckDbsAnswersAfterEveryStep() throws SQLException {
        DuckDbMirror.compare(
                TABLES,
                Stream.of(GUARDED, OUTER_COLUMNS, DISTINCT_ON)
                        .flatMap(List::stream)
                        .toList(),
                1);
    }

    @Test
    void aGuardSparesOnlyTheRowsThatItRulesOut() {
        String query = "SELECT CASE WHEN k = 0 THEN -1 ELSE (SELECT COUNT(*) + 6 / a.x FROM b) END FROM a";
        try (SqlDriver braid = new SqlDriver(TABLES + query, DriverOptions.defaults())) {
            braid.change("a", SqlRow.of(0, 0, 0), 1);
            braid.change("a", SqlRow.of(1, 2, 0), 1);
            braid.closeStep();
            assertThat(braid.rows("query1")).containsExactlyInAnyOrder(SqlRow.of(-1L), SqlRow.of(3L));

            braid.change("a", SqlRow.of(1, 0, 0), 1);
            assertThatThrownBy(braid::closeStep).hasStackTraceContaining("division by zero");
        }
    }

    @Test
    void distinctOnIsATopOneWithItsGroupsAsTheKey() {
        var plan = Plans.of(TABLES + "SELECT DISTINCT ON (k) x, k FROM a ORDER BY k, y");

        assertThat(plan.key()).containsExactly(1);
        assertThat(Plans.nodes(plan))
                .anyMatch(node -> node.op() instanceof Op.Top top && top.limit() == 1 && !top.numbered());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT DISTINCT ON (k) nope FROM a                     | column 24: Column 'nope' not found
            SELECT DISTINCT ON (nope) k FROM a                     | column 21: Column 'nope' not found
            SELECT DISTINCT ON (2) * FROM a                        | column 21: with DISTINCT ON, 2 is the place of no
            SELECT DISTINCT ON () k FROM a                         | DISTINCT ON needs an expression
            SELECT DISTINCT ON (k) ROW_NUMBER() OVER () FROM a     | may have one ROW_NUMBER
            SELECT (SELECT b.x + COUNT(*) + a.x FROM b) FROM a     | is not being grouped
            SELECT (SELECT SUM(a.x) FROM b) FROM a                 | column 16: an aggregate of only outer columns
            """)
    void aMistakeIsRefusedAtItsPlace(String query, String message) {
        assertThatThrownBy(() -> SqlScript.parse(TABLES + query))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(message);
    }
}
