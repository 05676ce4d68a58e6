package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every join here can have a key, though not as it is written. */
class JoinOrderTest {
    private static final String TABLES = """
            CREATE TABLE a (k INT, x INT, y INT);
            CREATE TABLE b (k INT, x INT, y INT);
            CREATE TABLE c (k INT, x INT, y INT);
            """;

    private static final String STREAMS = """
            CREATE STREAM s (k INT, x INT);
            CREATE STREAM r (k INT, x INT);
            CREATE TABLE p (id INT PRIMARY KEY, x INT);
            CREATE TABLE q (id INT PRIMARY KEY, x INT);
            """;

    private static final List<String> ORDERS = List.of(
            "SELECT * FROM a, b, c WHERE c.x = a.k AND c.y = b.k",
            "SELECT a.x, b.y FROM a JOIN b ON a.x <= b.x JOIN c ON c.x = a.k AND c.y = CAST(b.k AS BIGINT)",
            "SELECT a.x, b.y FROM a CROSS JOIN b JOIN c ON c.x = a.k + 1 AND c.y - 1 = b.k",
            "SELECT a.x, d.y, b.y FROM a CROSS JOIN b LEFT JOIN c d ON d.k = a.k JOIN c ON c.x = a.k AND c.y = b.k"
                    + " WHERE d.x IS NULL OR d.x < b.x",
            "SELECT d.*, b.y FROM c d RIGHT JOIN (a CROSS JOIN b) ON d.k = a.k JOIN c ON c.x = a.k AND c.y = b.k",
            "SELECT a.x, b.y FROM a CROSS JOIN b LEFT JOIN c ON c.k = a.k WHERE COALESCE(c.x, 0) = b.x",
            "SELECT d.k, e.* FROM a d FULL JOIN (SELECT a.x, 1 AS one FROM a, b, c WHERE c.x = a.k AND c.y = b.k) e"
                    + " ON d.k = e.x",
            "SELECT e.n FROM (SELECT a.k, b.k AS j, a.x + b.x AS n FROM a, b WHERE NOT EXISTS (SELECT 1 FROM c WHERE"
                    + " c.k = a.y)) e JOIN c ON c.x = e.k AND c.y = e.j",
            "SELECT x FROM a WHERE EXISTS (SELECT 1 FROM b, c WHERE b.k = a.k AND c.k = a.x AND b.x < c.x)",
            "SELECT k, (SELECT COUNT(*) FROM b, c, a d WHERE d.x = b.k AND d.y = c.k AND b.x = a.x) FROM a",
            "SELECT a.x, b.y FROM a, b WHERE a.x = (SELECT MAX(y) FROM c WHERE c.k = b.k)",
            "SELECT a.x, b.y FROM a, b, (SELECT MAX(x) AS m FROM c) t WHERE a.k = COALESCE(b.k, t.m)",
            "SELECT a.x, c.y FROM a, c, b WHERE a.k = b.k AND a.x + b.x = c.x");

    private static final List<String> ORS = List.of(
            "SELECT * FROM a, b WHERE (a.k = b.k AND a.x = 1 AND b.y > 0) OR (b.k = a.k AND a.x > 1 AND b.y < 3)",
            "SELECT a.x, c.y FROM a, b, c WHERE (a.k = b.k AND b.x = c.x AND a.y > 1) OR (a.k = b.k AND b.y = c.y)",
            "SELECT a.x, c.y FROM a, b, c WHERE (a.k = b.k AND b.x = c.x) OR (a.x = b.x AND b.y = c.y)",
            "SELECT a.k, c.y FROM a, c, b WHERE (a.x = b.x OR a.y = b.y) AND b.k = c.k",
            "SELECT * FROM a JOIN b ON a.x = b.x OR a.y = b.y",
            "SELECT * FROM a JOIN b ON a.k IN (b.k, b.x, b.y) AND a.x <> b.y",
            "SELECT * FROM a JOIN b ON (a.x = b.x AND a.k > 1) OR (a.k < 3 AND (a.y = b.y OR a.k = b.k))",
            "SELECT * FROM a JOIN b ON a.x = b.x OR (a.x IS NULL AND b.x IS NULL)",
            "SELECT * FROM a JOIN b ON a.x IS NOT DISTINCT FROM b.x OR CAST(a.y AS DOUBLE) = b.y OR a.k = b.k",
            "SELECT * FROM a LEFT JOIN b ON (a.k = b.k AND a.x = 1) OR (a.k = b.k AND b.x = 2)",
            "SELECT * FROM a LEFT JOIN b ON (a.x = b.x OR a.y = b.y) AND a.k > 0",
            "SELECT * FROM a RIGHT JOIN b ON a.x = b.x OR a.y = b.k",
            "SELECT * FROM a FULL JOIN b ON (a.x = b.x AND a.k < b.k) OR a.y = b.y",
            "SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.x = b.x OR a.y = b.y)",
            "SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE a.x = b.x OR a.y = b.y)");

    /** Each divides by zero if the division meets a row that the written query keeps from it. */
    private static final List<String> GUARDED = List.of(
            "SELECT * FROM a JOIN b ON a.x = b.x OR (a.y <> 0 AND 3 / a.y = b.y)",
            "SELECT * FROM a FULL JOIN b ON a.y <> 0 AND (a.x = b.x OR 3 / a.y = b.y)",
            "SELECT * FROM a JOIN b ON (a.y = 1 AND 3 / a.y = b.y) OR (a.y > 1 AND 3 / a.y = b.y)",
            "SELECT * FROM a JOIN b ON a.x = b.x OR (a.k = b.k AND a.y > COALESCE(b.y, 0) AND 3 / a.y = b.x)",
            "SELECT a.k, b.k, d.k FROM b, a, c, b d WHERE c.x = b.k AND c.y = a.k AND c.k < a.y AND 3 / a.y = d.x",
            "SELECT a.k, c.k FROM a, b, c WHERE c.x = a.k AND c.y = b.k AND b.x < a.y AND 9 / a.y >= c.y",
            "SELECT a.k, d.k FROM (SELECT a.* FROM a JOIN (SELECT * FROM c WHERE k > 0) c ON a.y = c.k) a"
                    + " CROSS JOIN b LEFT JOIN b d ON 3 / a.y = d.x JOIN c ON c.x = a.k AND c.y = b.k");

    static Stream<String> all() {
        return Stream.of(ORDERS, ORS, GUARDED).flatMap(List::stream);
    }

    @Test
    void noJoinIsLeftWithoutAKey() {
        assertThat(all().filter(query ->
                        !Plans.crossJoins(Plans.of(TABLES + query)).isEmpty()))
                .isEmpty();
    }

    @Test
    void everyOrderOfTheTablesGetsKeys() {
        for (List<String> from : Collections2.permutations(List.of("a", "b", "c", "a d"))) {
            String query =
                    "SELECT a.x FROM " + String.join(", ", from) + " WHERE a.k = b.x AND b.k = c.x AND c.k = d.x";
            assertThat(Plans.crossJoins(Plans.of(TABLES + query))).as(query).isEmpty();
        }
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void theViewsEqualDuckDbsAnswersAfterEveryStep(long seed) throws SQLException {
        DuckDbMirror.compare(TABLES, all().toList(), seed);
    }

    @Test
    void aKeyThatOnlyBothSidesGuardIsNotComputed() {
        String query = "SELECT * FROM a JOIN b ON a.x = b.x OR (a.y > b.y AND 3 / a.y = b.k)";

        assertThat(Plans.crossJoins(Plans.of(TABLES + query))).hasSize(1);
    }

    @Test
    void joinsAreOrderedBeneathAndAboveANodeOfBraidsOwn() {
        Node plan = Plans.of(TABLES + "SELECT e.n FROM (SELECT EXPLODE(ARRAY[a.x, b.x]) AS n FROM a, b, c WHERE"
                + " c.x = a.k AND c.y = b.k) e, a, b WHERE b.x = e.n AND b.y = a.k AND EXISTS (SELECT 1 FROM"
                + " (SELECT EXPLODE(ARRAY[x, y]) AS m FROM c) f WHERE f.m = a.x OR f.m = a.y)");

        assertThat(Plans.crossJoins(plan)).isEmpty();
    }

    @Test
    void aJoinOnAnOrKeepsItsKey() {
        String query = "SELECT p.id, q.id FROM p JOIN q ON p.x = q.x OR p.id = q.x";

        assertThat(Plans.of(STREAMS + query).key()).containsExactly(0, 1);
    }

    @Test
    void aLookupAndAnIntervalJoinStayWhatTheyAre() {
        Node plan = Plans.of(STREAMS + "SELECT s.x FROM s JOIN r WITHIN 1 HOUR ON s.k = r.k JOIN p ON r.x = p.id"
                + " CROSS JOIN q JOIN p t ON t.x = q.x AND t.id = s.x");

        assertThat(Plans.crossJoins(plan)).isEmpty();
        assertThat(Plans.nodes(plan).filter(node -> node.op() instanceof Op.Lookup))
                .singleElement()
                .matches(lookup -> Plans.nodes(lookup).anyMatch(node -> node.op() instanceof Op.Interval));
    }

    @ParameterizedTest
    @ValueSource(strings = {"JOIN", "LEFT JOIN", "FULL JOIN"})
    void twoStreamsJoinAllTheirRowsByTheKeysOfAnOr(String join) {
        Node plan = Plans.of(STREAMS + "SELECT s.x, r.x FROM s " + join
                + " r ON (s.k = r.k OR s.x = r.x) AND r.ROWTIME BETWEEN s.ROWTIME AND s.ROWTIME + 1000");

        assertThat(Plans.crossJoins(plan)).isEmpty();
        assertThat(Plans.nodes(plan)).noneMatch(node -> node.op() instanceof Op.Interval);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s, q, p WHERE s.k = p.id AND p.x = q.id",
                "s CROSS JOIN q LEFT JOIN p ON s.k = p.id JOIN q t ON t.id = s.x AND t.x = q.x",
                "s JOIN p ON s.k = p.id OR s.x = p.id",
                "s LEFT JOIN p ON (s.k = p.id AND s.x = 1) OR (s.k = p.id AND p.x = 2)"
            })
    void aJoinOfAllTheRowsSoFarDoesNotBecomeALookup(String from) {
        Node plan = Plans.of(STREAMS + "SELECT s.x, p.x FROM " + from);

        assertThat(Plans.crossJoins(plan)).isEmpty();
        assertThat(Plans.nodes(plan)).noneMatch(node -> node.op() instanceof Op.Lookup);
    }
}
