package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.braid.join.testing.DriverOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Functions and nested values beside DuckDB's, after every step of random inserts and deletes, and through a restore.
 */
class ScalarsDuckDbTest {

    private static final List<String> WORDS = List.of("a", "b", "", "a😀b,a c", "😀a", "é,,ab");

    @Test
    void viewsEqualTheBatchAnswerAfterEveryStep() throws SQLException, IOException {
        compare(1, 5);
    }

    @Tag("long")
    @Test
    void soTheyDoOverMoreSteps() throws SQLException, IOException {
        compare(2, 25);
    }

    private static void compare(long seed, int steps) throws SQLException, IOException {
        List<String> queries =
                Resources.readLines(Resources.getResource("scalar-queries.txt"), StandardCharsets.UTF_8).stream()
                        .filter(line -> !line.startsWith("#"))
                        .toList();
        Random random = new Random(seed);
        String script =
                "CREATE TABLE t (k INT, s VARCHAR, ts TIMESTAMP, a ARRAY<INT>, c ARRAY<INT>, m MAP<VARCHAR, INT>,"
                        + " st STRUCT<f INT, g ARRAY<BIGINT>>);"
                        + queries.stream().map(line -> query(line, false)).collect(Collectors.joining(";\n"));
        DriverOptions options = DriverOptions.defaults().interleaved(seed).set(PipelineOptions.MAX_PARALLELISM, 4);
        try (SqlDriver braid = new SqlDriver(script, options);
                Connection duck = DriverManager.getConnection("jdbc:duckdb:");
                Statement sql = duck.createStatement()) {
            sql.execute("CREATE TABLE t (k INT, s VARCHAR, ts TIMESTAMP, a INT[], c INT[], m MAP(VARCHAR, INT),"
                    + " st STRUCT(f INT, g BIGINT[]))");
            List<SqlRow> rows = new ArrayList<>();
            for (int step = 1; step <= steps; step++) {
                change(rows, step == steps, random, braid);
                if (step == steps / 2) {
                    braid.job.restore(same -> same.parallelism((int) seed));
                }
                braid.closeStep();
                sql.execute("DELETE FROM t");
                for (SqlRow row : rows) {
                    sql.execute(row.values().stream()
                            .map(ScalarsDuckDbTest::literal)
                            .collect(Collectors.joining(", ", "INSERT INTO t VALUES (", ")")));
                }
                for (int i = 0; i < queries.size(); i++) {
                    assertThat(spelledRows(braid.rows("query" + (i + 1))))
                            .as("seed %d, step %d: %s", seed, step, queries.get(i))
                            .isEqualTo(spelledRows(DuckDbTest.rows(sql, query(queries.get(i), true))));
                }
            }
        }
    }

    private static String query(String line, boolean ofDuckDb) {
        List<String> spellings = Splitter.on(" ==> ").splitToList(line);
        String text = spellings.get(ofDuckDb ? spellings.size() - 1 : 0);
        return text.startsWith("SELECT") ? text : "SELECT " + text + " FROM t";
    }

    private static void change(List<SqlRow> rows, boolean toEmpty, Random random, SqlDriver braid) {
        for (Iterator<SqlRow> held = rows.iterator(); held.hasNext(); ) {
            SqlRow row = held.next();
            if (toEmpty || random.nextInt(3) == 0) {
                held.remove();
                braid.change("t", row, -1);
            }
        }
        for (int added = toEmpty ? 0 : 12; added > 0; added--) {
            Map<String, @Nullable Object> map = new TreeMap<>();
            random.ints(random.nextInt(3), 0, 3).forEach(key -> map.put(WORDS.get(key), maybe(random, key)));
            SqlRow row = SqlRow.of(
                    maybe(random, random.nextInt(6) - 2),
                    maybe(random, WORDS.get(random.nextInt(WORDS.size()))),
                    maybe(random, Instant.EPOCH.plus(random.nextLong(-1L << 45, 1L << 47), ChronoUnit.MICROS)),
                    array(random, Integer::valueOf),
                    array(random, Integer::valueOf),
                    maybe(random, map),
                    maybe(random, SqlRow.of(maybe(random, random.nextInt(2)), array(random, Long::valueOf))));
            rows.add(row);
            braid.change("t", row, 1);
        }
    }

    private static @Nullable Object maybe(Random random, Object value) {
        return random.nextInt(6) == 0 ? null : value;
    }

    private static @Nullable Object array(Random random, IntFunction<Object> boxed) {
        return maybe(
                random,
                random.ints(random.nextInt(4), 0, 3)
                        .mapToObj(element -> maybe(random, boxed.apply(element)))
                        .toList());
    }

    private static String literal(@Nullable Object value) {
        if (value instanceof List<?> elements) {
            return elements.stream().map(ScalarsDuckDbTest::literal).toList().toString();
        } else if (value instanceof Map<?, ?> map) {
            return "MAP(" + literal(new ArrayList<>(map.keySet())) + ", " + literal(new ArrayList<>(map.values()))
                    + ")";
        } else if (value instanceof SqlRow struct) {
            return "{f: " + literal(struct.get(0)) + ", g: " + literal(struct.get(1)) + "}";
        }
        return value == null || value instanceof Number ? String.valueOf(value) : "'" + value + "'";
    }

    private static List<String> spelledRows(List<SqlRow> rows) throws SQLException {
        List<String> spelled = new ArrayList<>();
        for (SqlRow row : rows) {
            spelled.add(spelled(row));
        }
        Collections.sort(spelled);
        return spelled;
    }

    /** The same for a value of either, whatever the types of its numbers and the order of its maps. */
    private static String spelled(@Nullable Object value) throws SQLException {
        List<String> parts = new ArrayList<>();
        if (value instanceof Array array) {
            return spelled(Arrays.asList((Object[]) array.getArray()));
        } else if (value instanceof Struct struct) {
            return spelled(SqlRow.of(struct.getAttributes()));
        } else if (value instanceof SqlRow struct) {
            return "struct" + spelled(struct.values());
        } else if (value instanceof List<?> elements) {
            for (Object element : elements) {
                parts.add(spelled(element));
            }
            return parts.toString();
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                parts.add(spelled(entry.getKey()) + ": " + spelled(entry.getValue()));
            }
            return "map" + new TreeSet<>(parts);
        } else if (value instanceof Number) {
            return new BigDecimal(value.toString())
                    .setScale(8, RoundingMode.HALF_UP)
                    .toPlainString();
        }
        return value instanceof String ? "'" + value + "'" : String.valueOf(value);
    }
}
