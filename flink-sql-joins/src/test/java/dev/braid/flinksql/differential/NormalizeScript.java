package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.types.RowKind;

/** Each key's changes must be Flink's after each step. Under mini-batch the tables must be, after each batch. */
final class NormalizeScript extends DifferentialScript {
    private final long ttl;
    private final boolean batches;
    private final Map<Object, SqlChange> braidsTable = new HashMap<>();
    private final Map<Object, SqlChange> stocksTable = new HashMap<>();

    private SqlChange last;

    NormalizeScript(PlannedQuery planned, long ttl, boolean batches, Seeds.ScriptPlan plan) {
        super(planned, plan);
        this.ttl = ttl;
        this.batches = batches;
    }

    static PlannedQuery plan(long ttl, int batchSize) {
        String sql = "SELECT " + PlannedQuery.columns(0) + ", rv FROM upserts JOIN rights ON lk = rk";
        return PlannedQuery.of("ChangelogNormalize", sql, PlannedQuery.settings(ttl, batchSize));
    }

    @Override
    void change(int side) {
        if (last == null || random.nextInt(5) > 0) {
            last = anyRow(0).with(0, "id", random.nextLong(-3, 9));
        }
        send(
                0,
                last.as(Seeds.pick(
                        random, RowKind.INSERT, RowKind.UPDATE_AFTER, RowKind.UPDATE_AFTER, RowKind.DELETE)));
    }

    @Override
    void compare() {
        List<SqlChange> actual = braid.take();
        List<SqlChange> expected = stock.take();
        compareTime();
        if (!batches) {
            assertThat(byKey(actual)).isEqualTo(byKey(expected));
            return;
        }
        actual.forEach(change -> apply(braidsTable, change));
        expected.forEach(change -> apply(stocksTable, change));
        if (!isBatchOpen) {
            assertThat(braidsTable).isEqualTo(stocksTable);
        }
    }

    private static Map<Object, List<SqlChange>> byKey(List<SqlChange> changes) {
        return changes.stream().collect(Collectors.groupingBy(change -> change.get(0, "id")));
    }

    private static void apply(Map<Object, SqlChange> table, SqlChange change) {
        SqlChange row = change.as(RowKind.INSERT);
        if (change.adds()) {
            assertThat(table.put(row.get(0, "id"), row)).isNull();
        } else {
            assertThat(table.remove(row.get(0, "id"))).isEqualTo(row);
        }
    }

    /** A key has one row, so it is the keys that are many. */
    @Override
    void hotKey() {
        for (long id = 0; id < HOT_ROWS; id++) {
            send(0, anyRow(0).with(0, "id", id));
        }
        restore();
    }

    @Override
    void drain() {
        if (ttl != 0) {
            advanceClock(100_000);
            assertNoState();
        }
    }
}
