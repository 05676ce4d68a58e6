package dev.braid.view.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.view.sql.internal.plan.Script;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The 22 queries of TPC-H, as one job. */
@Tag("long")
class TpchTest {
    private final StringBuilder declarations = new StringBuilder();
    private final List<String> queries = new ArrayList<>();

    TpchTest() throws IOException {
        for (TpchTable<?> table : TpchTable.getTables()) {
            declarations.append(table.getColumns().stream()
                    .map(column -> column.getColumnName() + " " + type(column))
                    .collect(Collectors.joining(", ", "CREATE TABLE " + table.getTableName() + " (", ");\n")));
        }
        for (int number = 1; number <= 22; number++) {
            for (String statement : read(number).strip().split(";")) {
                if (statement.contains("CREATE")) {
                    declarations
                            .append(statement.replace("OR REPLACE", "MATERIALIZED"))
                            .append(";\n");
                } else {
                    queries.add(statement);
                }
            }
        }
    }

    @Test
    void noQueryHasACrossJoin() {
        assertThat(Script.plan(declarations + String.join(";\n", queries)).relations())
                .filteredOn(relation -> relation.derived() != null)
                .hasSize(23)
                .flatMap(query -> Plans.crossJoins(query.derived().plan()))
                .isEmpty();
    }

    /** A row that is deleted in one step comes back in the next, so that every table both gains and loses rows. */
    @Test
    void everyQueryEqualsDuckDbsAnswerAfterEveryStep() throws SQLException {
        Random random = new Random(22);
        Map<String, List<SqlRow>> absent = new HashMap<>(new TpchRows(random).tables());
        try (var mirror = new DuckDbMirror(
                declarations.toString(), queries, DriverOptions.defaults().interleaved(1))) {
            for (int step = 1; step <= 6; step++) {
                for (TpchTable<?> table : TpchTable.getTables()) {
                    String name = table.getTableName();
                    List<SqlRow> added = absent.put(name, mirror.delete(name, 0.1, random));
                    mirror.insert(name, added.size(), added.iterator()::next);
                }
                if (step == 4) {
                    mirror.braid.job.restore(same -> same.parallelism(2));
                }
                mirror.closeStep();
            }
            assertThat(mirror.neverAnswered()).isEmpty();
        }
    }

    private static String type(TpchColumn<?> column) {
        return switch (column.getType().getBase()) {
            case IDENTIFIER, INTEGER -> "INT";
            case DOUBLE -> "DECIMAL(15, 2)";
            case DATE -> "DATE";
            case VARCHAR -> "VARCHAR";
        };
    }

    /** The text is Trino's, which writes a date as a call. */
    private static String read(int query) throws IOException {
        try (InputStream in = TpchTable.class.getResourceAsStream("queries/q" + query + ".sql")) {
            return new String(in.readAllBytes(), UTF_8)
                    .replaceAll("--.*", "")
                    .replaceAll("date\\(('.*?')\\)", "DATE $1");
        }
    }
}
