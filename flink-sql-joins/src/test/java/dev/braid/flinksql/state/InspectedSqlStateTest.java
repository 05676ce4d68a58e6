package dev.braid.flinksql.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.inspect.KeySummary;
import dev.braid.inspect.OperatorSummary;
import dev.braid.inspect.SideSummary;
import dev.braid.inspect.StateReader;
import dev.braid.inspect.StoredOperator;
import dev.braid.inspect.StoredRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The state reader on the stored savepoints, with Flink's table classes at hand. */
class InspectedSqlStateTest {
    @TempDir
    Path scratch;

    @ParameterizedTest
    @MethodSource("dev.braid.flinksql.state.StoredFlinkSqlFormatsTest#folders")
    void keysAndRowsDecodeAndAreThoseOfTheTables(Path saved) throws IOException {
        List<List<Long>> keyless = new ArrayList<>();
        for (StoredOperator operator : StateReader.open(StoredFlinkSqlFormatsTest.unpack(saved, scratch))
                .operators()) {
            if (operator.isBraid()) {
                OperatorSummary summary = operator.summary(StoredOperator.MOST_RESULTS);
                for (SideSummary side : summary.sides()) {
                    check(operator, side);
                }
                if (summary.settings().equals("FULL, left not unique, right not unique")) {
                    keyless.add(summary.sides().stream().map(SideSummary::rows).toList());
                }
            }
        }
        assertThat(keyless).containsExactly(List.of(rowsWithKey(SeededTable.VISITS), rowsWithKey(SeededTable.CLICKS)));
    }

    private static void check(StoredOperator operator, SideSummary side) throws IOException {
        assertThat(side.heaviestKeys()).isNotEmpty();
        for (KeySummary key : side.heaviestKeys()) {
            assertThat(key.key()).matches("\\d|null");
            assertThat(operator.rowsOf(key.key(), StoredOperator.MOST_RESULTS))
                    .filteredOn(row -> row.side().equals(side.name()) && row.value() != null)
                    .hasSize((int) key.rows())
                    .allMatch(row -> row.value() instanceof Row)
                    .extracting(StoredRow::text)
                    .allMatch(text -> text.matches(".*[\\[ ]" + key.key() + "[,\\]].*"));
        }
    }

    private static long rowsWithKey(SeededTable table) {
        long rows = 0;
        for (int position = 0; position < StoredFlinkSqlFormatsTest.POSITION; position++) {
            RowData change = table.change(position);
            if (!change.isNullAt(1)) {
                rows += RowDataUtil.isAccumulateMsg(change) ? 1 : -1;
            }
        }
        return rows;
    }
}
