package dev.braid.cli.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Counted;
import dev.braid.cli.run.Flink;
import dev.braid.connect.JsonRecord;
import dev.braid.join.JoinType;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The work of a join of finite tables, counted in the changes that it makes to its result. */
class TablePairsTest {
    private static final int ROWS = 50;
    private static final int WRITES = 2_001;

    /** Fifty rows have one partner, which is written and deleted in turn. Every write could change every result. */
    @ParameterizedTest
    @CsvSource({
        "INNER, false, true, 1",
        "FULL, true, true, 2",
        "LEFT, false, false, 3",
        "SEMI, false, true, 1",
        "SEMI, false, false, 1"
    })
    @Tag("long")
    void followsTheSumOfTheInputs(JoinType type, boolean busyLeft, boolean unique, int mostForARow) throws Exception {
        Console silent = new Console(OutputStream.nullOutputStream(), OutputStream.nullOutputStream());
        try (Flink flink = new Flink(silent)) {
            DataStream<Long> lines = flink.env().fromSequence(1, ROWS + WRITES);
            TablePairs.Input many =
                    input("many", lines.filter(line -> line <= ROWS), false, line -> write("" + line, line));
            TablePairs.Input busy = input(
                    "busy",
                    lines.filter(line -> line > ROWS),
                    unique,
                    line -> line % 2 == 0 ? Change.delete("a") : write("a", line));
            Counted.as(
                    TablePairs.join(busyLeft ? busy : many, busyLeft ? many : busy, type)
                            .changes(),
                    "changes");

            // In an outer join, a row may stand alone before its partner comes. Where partners are not unique, the
            // pair has another key than the lone row, which is then deleted too.
            assertThat(Counted.total(flink.run("pairs", () -> {}), "changes"))
                    .isBetween((long) ROWS, (long) mostForARow * ROWS + 2);
        }
    }

    private static Change<String, JsonRecord> write(String key, long line) {
        return Change.upsert(key, JsonRecord.of(Map.of("k", "a", "line", line)));
    }

    private static TablePairs.Input input(
            String name, DataStream<Long> lines, boolean unique, MapFunction<Long, Change<String, JsonRecord>> change) {
        ChangelogTable<String, JsonRecord> table = ChangelogTable.fromChanges(lines.map(change, Upserts.TYPE))
                .keepForever()
                .uid(name);
        return new TablePairs.Input(name, table, new TextKey(List.of("k"), KeyComparison.TEXT), unique, true);
    }
}
