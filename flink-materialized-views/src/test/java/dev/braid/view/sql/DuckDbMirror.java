package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.configuration.PipelineOptions;

/** The same tables in Braid and in DuckDB. After every step each query must give the same rows in both. */
final class DuckDbMirror implements AutoCloseable {
    final SqlDriver braid;

    private final List<String> queries;
    private final Connection duck = DriverManager.getConnection("jdbc:duckdb:");
    private final Statement sql = duck.createStatement();
    private final Map<String, List<SqlRow>> tables = new TreeMap<>();
    private final Set<String> answered = new HashSet<>();
    private int step;

    DuckDbMirror(String declarations, List<String> queries, DriverOptions options) throws SQLException {
        this.queries = queries;
        this.braid = new SqlDriver(
                declarations + String.join(";\n", queries), options.set(PipelineOptions.MAX_PARALLELISM, 4));
        sql.execute("SET threads = 1; SET integer_division = true; SET error_on_division_by_zero = false;"
                + " SET default_null_order = 'nulls_first_on_asc_last_on_desc';"
                + declarations.replace("MATERIALIZED ", ""));
    }

    /** Runs the queries over seeded changes to tables of INT columns, with nulls, duplicates and a rescaling. */
    static void compare(String declarations, List<String> queries, long seed) throws SQLException {
        Random random = new Random(seed);
        try (var mirror =
                new DuckDbMirror(declarations, queries, DriverOptions.defaults().interleaved(seed))) {
            for (int step = 1; step <= 9; step++) {
                for (SqlRelation table : mirror.braid.script.relations()) {
                    if (!table.isDerived()) {
                        mirror.delete(table.name(), step == 9 ? 1 : 0.25, random);
                        for (int added = step == 9 ? 0 : 1 + random.nextInt(5); added > 0; added--) {
                            SqlRow row = randomRow(table.columnNames().size(), random);
                            mirror.insert(table.name(), 1 + random.nextInt(5) / 4, () -> row);
                        }
                    }
                }
                if (step == 6) {
                    mirror.braid.job.restore(same -> same.parallelism(2));
                }
                mirror.closeStep();
            }
            assertThat(mirror.neverAnswered()).isEmpty();
        }
    }

    private static SqlRow randomRow(int width, Random random) {
        return SqlRow.of(random.ints(width, -1, 4)
                .mapToObj(value -> value < 0 ? null : value)
                .toArray());
    }

    void insert(String table, int count, Supplier<SqlRow> rows) {
        for (int i = 0; i < count; i++) {
            SqlRow row = rows.get();
            tables.computeIfAbsent(table, name -> new ArrayList<>()).add(row);
            braid.change(table, row, 1);
        }
    }

    /** Deletes each row by this chance, and returns those that it has. */
    List<SqlRow> delete(String table, double chance, Random random) {
        List<SqlRow> deleted = new ArrayList<>();
        for (Iterator<SqlRow> held =
                        tables.getOrDefault(table, Collections.emptyList()).iterator();
                held.hasNext(); ) {
            SqlRow row = held.next();
            if (random.nextDouble() < chance) {
                held.remove();
                deleted.add(row);
                braid.change(table, row, -1);
            }
        }
        return deleted;
    }

    void closeStep() throws SQLException {
        braid.closeStep();
        step++;
        for (var table : tables.entrySet()) {
            sql.execute("DELETE FROM " + table.getKey());
            if (!table.getValue().isEmpty()) {
                sql.execute("INSERT INTO " + table.getKey() + " VALUES "
                        + table.getValue().stream().map(DuckDbMirror::literal).collect(Collectors.joining(", ")));
            }
        }
        for (int i = 0; i < queries.size(); i++) {
            List<SqlRow> expected = answer(queries.get(i));
            int width = braid.script.relation("query" + (i + 1)).columnNames().size();
            assertThat(spelled(braid.rows("query" + (i + 1)), width))
                    .as("step %d: %s", step, queries.get(i))
                    .isEqualTo(spelled(expected, width));
            if (expected.stream().anyMatch(row -> row.values().stream().anyMatch(value -> value != null))) {
                answered.add(queries.get(i));
            }
        }
    }

    /** The queries that have given nothing but nulls so far, and so have proved little. */
    List<String> neverAnswered() {
        return queries.stream().filter(query -> !answered.contains(query)).toList();
    }

    private static String literal(SqlRow row) {
        return row.values().stream()
                .map(value -> value instanceof String || value instanceof LocalDate ? "'" + value + "'" : "" + value)
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private List<SqlRow> answer(String query) throws SQLException {
        List<SqlRow> rows = new ArrayList<>();
        try (ResultSet result = sql.executeQuery(query)) {
            while (result.next()) {
                Object[] values = new Object[result.getMetaData().getColumnCount()];
                for (int i = 0; i < values.length; i++) {
                    values[i] = result.getObject(i + 1);
                }
                rows.add(SqlRow.of(values));
            }
        }
        return rows;
    }

    /** The engines differ in the types of numbers, and in the last digits of a quotient. */
    private static List<String> spelled(List<SqlRow> rows, int width) {
        return rows.stream()
                .map(row -> row.values().stream()
                        .limit(width)
                        .map(value -> value instanceof Number
                                ? new BigDecimal(value.toString()).setScale(7, RoundingMode.HALF_UP)
                                : value)
                        .toList()
                        .toString())
                .sorted()
                .toList();
    }

    @Override
    public void close() throws SQLException {
        try (duck;
                sql) {
            braid.close();
        }
    }
}
