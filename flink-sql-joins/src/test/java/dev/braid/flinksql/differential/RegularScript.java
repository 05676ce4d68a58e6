package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.braid.join.JoinType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.types.RowKind;

/**
 * The changes must be Flink's after each step, and under mini-batch add up to the same after each batch. Without a TTL
 * they must also add up to a recomputation, which is the only judge where Flink is known to be wrong.
 */
final class RegularScript extends DifferentialScript {
    private static final int USUAL_ROWS = 14;

    private final RegularQuery query;
    private final boolean upserts;
    private final List<List<SqlChange>> tables = List.of(new ArrayList<>(), new ArrayList<>());
    private final Map<SqlChange, Integer> braidsResult = new HashMap<>();
    private final Map<SqlChange, Integer> stocksResult = new HashMap<>();
    private final Map<List<Object>, SqlChange> upserted = new HashMap<>();

    private List<Long> ttls;
    private boolean losesRows;
    private boolean isChanged;

    RegularScript(RegularQuery query, PlannedQuery planned, Seeds.ScriptPlan plan) {
        super(planned, plan);
        this.query = query;
        ttls = query.ttls();
        losesRows = !ttls.equals(RegularQuery.NO_TTL);
        upserts = query.takesUpserts() && random.nextInt(3) > 0;
    }

    void changeTtl(PlannedQuery planned, long millis) {
        upgrade(planned);
        ttls = List.of(millis, millis);
        losesRows = true;
    }

    @Override
    void change(int side) {
        List<SqlChange> table = tables.get(side);
        SqlChange row = anyRow(side);
        List<String> uniqueKey = query.uniqueKey(side);
        if (upserts && row.get(side, uniqueKey).stream().anyMatch(Objects::isNull)) {
            return;
        }
        SqlChange old = null;
        if (!uniqueKey.isEmpty()) {
            List<Object> id = row.get(side, uniqueKey);
            old = table.stream()
                    .filter(each -> each.get(side, uniqueKey).equals(id))
                    .findAny()
                    .orElse(null);
        } else if (random.nextInt(USUAL_ROWS) < table.size()) {
            old = table.get(random.nextInt(table.size()));
        } else if (!table.isEmpty() && random.nextInt(3) == 0) {
            row = table.get(random.nextInt(table.size()));
        }
        if (old == null) {
            write(side, row);
        } else if (random.nextBoolean()) {
            table.remove(old);
            send(side, (upserts && random.nextBoolean() ? keysOf(side, old) : old).as(RowKind.DELETE));
        } else {
            update(side, old, row);
        }
        isChanged = true;
    }

    /** An upsert stays with its join key, or the planner would have asked for the old row. */
    private void update(int side, SqlChange old, SqlChange row) {
        tables.get(side).remove(old);
        SqlChange updated = row;
        if (upserts || random.nextBoolean()) {
            for (String name : query.key().columns) {
                updated = updated.with(side, name, old.get(side, name));
            }
        }
        if (!upserts) {
            send(side, old.as(RowKind.UPDATE_BEFORE));
        }
        write(side, updated.as(RowKind.UPDATE_AFTER));
    }

    private void write(int side, SqlChange row) {
        tables.get(side).add(row.as(RowKind.INSERT));
        send(side, row);
    }

    private SqlChange keysOf(int side, SqlChange row) {
        SqlChange keys = row;
        for (String name : List.of("id", "name", "k", "s", "v", "w")) {
            if (!query.uniqueKey(side).contains(name) && !query.key().columns.contains(name)) {
                keys = keys.with(side, name, null);
            }
        }
        return keys;
    }

    @Override
    void compare() {
        List<SqlChange> actual = braid.take();
        List<SqlChange> expected = stock.take();
        compareTime();
        boolean hasResidual = query.other() != OtherCondition.NONE;
        if (query.batchSize() == 0 && (!upserts || (query.type() == JoinType.INNER && !hasResidual))) {
            assertSameChanges(actual, expected);
        }
        if (losesRows) {
            return;
        }
        actual.forEach(upserts ? this::upsert : change -> fold(braidsResult, change));
        expected.forEach(change -> count(stocksResult, change.as(RowKind.INSERT), change.adds() ? 1 : -1));
        if (isChanged && (query.batchSize() == 0 || !isBatchOpen)) {
            isChanged = false;
            compareResult(hasResidual);
        }
    }

    private void compareResult(boolean hasResidual) {
        List<SqlChange> whole = query.recompute(tables.get(0), tables.get(1), braid.step.resultColumns());
        if (upserts) {
            assertSameChanges(upserted.values(), whole);
            return;
        }
        List<SqlChange> folded = new ArrayList<>();
        braidsResult.forEach((row, copies) -> folded.addAll(Collections.nCopies(copies, row)));
        assertSameChanges(folded, whole);
        // In a batch Flink takes an update to keep its partners, which a residual condition may belie.
        if (query.batchSize() > 0 && (!hasResidual || query.type() == JoinType.INNER)) {
            assertThat(braidsResult).isEqualTo(stocksResult);
        }
    }

    private static void fold(Map<SqlChange, Integer> result, SqlChange change) {
        SqlChange row = change.as(RowKind.INSERT);
        if (!change.adds() && !result.containsKey(row)) {
            fail("%s retracts a row that is not in the result", change);
        }
        count(result, row, change.adds() ? 1 : -1);
    }

    /** As a sink would, by the shortest key that the result has. Changes keep their order only within a join key. */
    private void upsert(SqlChange change) {
        List<Object> id = new ArrayList<>(change.get(0, query.uniqueKey(0)));
        id.addAll(query.key().of(0, change));
        if (query.unique().get(1) != RegularQuery.Unique.JOIN_KEY
                || query.type().emitsUnmatchedRight()) {
            id.addAll(change.get(1, query.uniqueKey(1)));
            id.addAll(query.key().of(1, change));
        }
        if (change.adds()) {
            upserted.put(id, change.as(RowKind.INSERT));
        } else {
            upserted.remove(id);
        }
    }

    @Override
    void hotKey() {
        int side = random.nextInt(2);
        if (query.unique().get(side) == RegularQuery.Unique.JOIN_KEY) {
            return;
        }
        for (int row = 100; row < HOT_ROWS / 2; row++) {
            write(
                    side,
                    hotRow(side)
                            .with(side, "id", (long) row)
                            .with(side, "w", -row)
                            .with(side, "name", "n" + row));
        }
        restore();
        isChanged = true;
        for (int changes = 0; changes < 5; changes++) {
            change(1 - side);
        }
        watermarks(++now);
    }

    @Override
    void drain() {
        compare();
        for (int side = 0; side < 2; side++) {
            if (ttls.get(side) == 0) {
                for (SqlChange row : tables.get(side)) {
                    send(side, row.as(RowKind.DELETE));
                }
                tables.get(side).clear();
            }
        }
        isChanged = true;
        watermarks(++now);
        advanceClock(2 * Math.max(ttls.get(0), ttls.get(1)));
        assertThat(braid.metric("left.rowsHeld") + braid.metric("right.rowsHeld"))
                .isZero();
        if (!losesRows || !ttls.equals(RegularQuery.NO_TTL)) {
            assertNoState();
        }
    }
}
