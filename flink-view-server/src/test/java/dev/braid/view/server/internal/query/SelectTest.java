package dev.braid.view.server.internal.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.view.server.internal.Refusal;
import dev.braid.view.server.internal.schema.ServedColumn;
import dev.braid.view.server.internal.schema.Shape;
import dev.braid.view.server.internal.store.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SelectTest {
    private static final List<String> NUMBERS =
            List.of("null", "-10", "-1.5", "-1", "0", "0.05", "1", "1.5", "10", "100");
    private static final List<String> TEXTS = List.of("null", "''", "'a'", "'aa'", "'b'", "'é'");
    private static final Shape SHAPE = new Shape(
            Shape.Kind.VIEW,
            List.of(ServedColumn.of("n", "DECIMAL"), ServedColumn.of("t", "VARCHAR(5)")),
            List.of(0, 1));

    private static List<String> rowsInOrder() {
        return NUMBERS.stream()
                .flatMap(n -> TEXTS.stream().map(t -> "{\"n\":" + n + ",\"t\":" + t.replace('\'', '"') + "}"))
                .toList();
    }

    @Test
    void storedKeysSortAsTheirValuesDo() {
        assertThat(rowsInOrder().stream().map(SHAPE::storedKey).toList())
                .doesNotHaveDuplicates()
                .isSortedAccordingTo(Arrays::compareUnsigned);
    }

    /** These bytes are in users' stores. */
    @Test
    void storedKeysKeepTheirFormat() {
        assertThat(SHAPE.storedKey("{\"n\":1.50,\"t\":\"a\"}")).asHexString().isEqualTo("0480000001313500076200");
    }

    @Test
    void rangesFindWhatAScanFindsOnceAndInOrder() {
        Random random = new Random(11);
        List<String> rows = rowsInOrder();
        List<byte[]> keys = rows.stream().map(SHAPE::storedKey).toList();
        for (int round = 0; round < 2_000; round++) {
            String sql = "SELECT * FROM v WHERE " + condition(random, 3);
            ServedQuery query = new Select(sql).bind(SHAPE);
            List<String> found = new ArrayList<>();
            for (KeyRange range : query.ranges()) {
                for (int i = 0; i < rows.size(); i++) {
                    int fromStart = Arrays.compareUnsigned(keys.get(i), range.from());
                    if (range.single()
                            ? fromStart == 0
                            : fromStart >= 0 && Arrays.compareUnsigned(keys.get(i), range.to()) < 0) {
                        found.add(rows.get(i));
                    }
                }
            }
            found.removeIf(row -> query.select(row) == null);
            assertThat(found)
                    .as(sql)
                    .isEqualTo(rows.stream()
                            .filter(row -> query.select(row) != null)
                            .toList());
        }
    }

    @Test
    void aWholeKeyIsAPointReadAndAPrefixIsOneRange() {
        assertThat(new Select("SELECT * FROM v WHERE t IN ('a', 'b') AND n = 1")
                        .bind(SHAPE)
                        .ranges())
                .extracting(KeyRange::single)
                .containsExactly(true, true);
        assertThat(new Select("SELECT * FROM v WHERE n = 1 AND t > 'a'")
                        .bind(SHAPE)
                        .ranges())
                .singleElement()
                .matches(range -> !range.isAll());
    }

    @Test
    void mangledQueriesAreAnsweredOrRefusedButNeverCrash() {
        Random random = new Random(13);
        List<String> pieces = List.of(
                "'",
                "\"",
                "`",
                "(",
                ")",
                ".",
                ",",
                "*",
                "/*",
                "--",
                "\n",
                "1e99999999999",
                "'1e2147483647'",
                "1e-2147483647",
                "\ud800",
                " AS ",
                " NOT ",
                " LIKE ",
                " LIMIT ",
                " EMIT ",
                "-",
                ";",
                "");
        int refused = 0;
        for (int round = 0; round < 10_000; round++) {
            StringBuilder sql = new StringBuilder(
                    "SELECT n, v.t x FROM v WHERE " + condition(random, 2) + " EMIT CHANGES LIMIT 5;");
            int at = random.nextInt(sql.length());
            sql.replace(at, at + random.nextInt(4), pick(random, pieces));
            try {
                new Select(sql.toString()).bind(SHAPE).select("{\"n\":1,\"t\":\"a\"}");
            } catch (Refusal refusal) {
                assertThat(refusal.getMessage()).startsWith("line ");
                refused++;
            }
        }
        assertThat(refused).isBetween(1_000, 9_900);
    }

    private static String condition(Random random, int depth) {
        if (depth > 0 && random.nextInt(4) > 0) {
            String joined = condition(random, depth - 1)
                    + pick(random, List.of(" AND ", " AND ", " OR "))
                    + condition(random, depth - 1);
            return pick(random, List.of("%s", "%s", "(%s)", "(%s)", "NOT (%s)")).formatted(joined);
        }
        boolean number = random.nextBoolean();
        List<String> values = number ? NUMBERS : TEXTS;
        return (number ? "n " : "t ")
                + pick(
                                random,
                                List.of(
                                        "= %s",
                                        "= %s",
                                        "<> %s",
                                        "< %s",
                                        "<= %s",
                                        "> %s",
                                        ">= %s",
                                        "IN (%s, %s)",
                                        "BETWEEN %s AND %s",
                                        "IS NULL"))
                        .formatted(pick(random, values), pick(random, values));
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
