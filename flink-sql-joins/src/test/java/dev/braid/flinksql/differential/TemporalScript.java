package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.types.RowKind;

/** Each key's results must be the same, in the same order, after each step. Facts and versions may be late. */
final class TemporalScript extends DifferentialScript {
    private final KeyCondition key;
    private final boolean retractsFacts;
    private final boolean retractsVersions;
    private final List<SqlChange> facts = new ArrayList<>();
    private final Map<List<Object>, SqlChange> versions = new HashMap<>();

    /** The shortest TTL that the join has had, or zero. */
    private long ttl;

    private boolean expiresAll;

    /** The clock before which no fact that still waits has come. */
    private long releasedAt = clock;

    TemporalScript(TemporalQuery query, PlannedQuery planned, Seeds.ScriptPlan plan) {
        super(planned, plan);
        key = query.key();
        ttl = query.ttl();
        expiresAll = ttl != 0;
        retractsFacts = random.nextBoolean();
        retractsVersions = random.nextBoolean();
    }

    /** Keys that are not used again keep the deadline that they had, or none. */
    void changeTtl(PlannedQuery planned, long millis) {
        releaseFacts();
        upgrade(planned);
        ttl = millis == 0 ? ttl : millis;
        expiresAll = false;
    }

    @Override
    void change(int side) {
        SqlChange row = anyRow(side).with(side, "t", now + 4 - random.nextInt(random.nextInt(5) == 0 ? 40 : 10));
        if (side == 0) {
            fact(row);
        } else if (!key.matchesNothing(1, row)) {
            version(row);
        }
    }

    private void fact(SqlChange row) {
        if (retractsFacts && !facts.isEmpty() && random.nextInt(3) == 0) {
            SqlChange old = facts.remove(facts.size() - 1 - random.nextInt(Math.min(5, facts.size())));
            if (random.nextBoolean()) {
                send(0, old.as(RowKind.DELETE));
                return;
            }
            send(0, old.as(RowKind.UPDATE_BEFORE));
            send(0, row.as(RowKind.UPDATE_AFTER));
        } else {
            send(0, row);
        }
        facts.add(row);
    }

    private void version(SqlChange row) {
        SqlChange old = versions.put(key.of(1, row), row);
        if (old == null) {
            send(1, row);
        } else if (random.nextInt(5) == 0) {
            versions.remove(key.of(1, row));
            send(1, old.with(1, "t", row.time(1)).as(RowKind.DELETE));
        } else {
            if (retractsVersions) {
                send(
                        1,
                        old.with(1, "t", random.nextBoolean() ? old.time(1) : row.time(1))
                                .as(RowKind.UPDATE_BEFORE));
            }
            send(1, row.as(RowKind.UPDATE_AFTER));
        }
    }

    /** Flink would drop a fact that waits for longer than the TTL, so those are released first. */
    @Override
    void tick() {
        int by = random.nextInt(random.nextInt(4) == 0 ? 120 : 20);
        boolean releases = ttl != 0 && clock + by >= releasedAt + ttl;
        if (releases) {
            releaseFacts();
        }
        advanceClock(by);
        releasedAt = releases ? clock : releasedAt;
    }

    private void releaseFacts() {
        now += 5;
        watermarks(now);
        compare();
    }

    @Override
    void compare() {
        Map<List<Object>, List<SqlChange>> expected = byKey(stock.take());
        assertThat(byKey(braid.take())).isEqualTo(expected);
        compareTime();
    }

    private Map<List<Object>, List<SqlChange>> byKey(List<SqlChange> results) {
        return results.stream().collect(Collectors.groupingBy(result -> key.of(0, result)));
    }

    /** One watermark releases more than a turn can, and a restore may catch the round at any of its stages. */
    @Override
    void hotKey() {
        releaseFacts();
        for (int row = 0; row < HOT_ROWS; row++) {
            int side = random.nextInt(4) == 0 ? 1 : 0;
            send(side, hotRow(side).with(side, "t", now + 1 + random.nextInt(1000)));
        }
        now += 900;
        braid.driver.holdMail();
        watermarks(now);
        assertThat(braid.driver.step()).as("the round has paused").isTrue();
        for (int turns = random.nextInt(20); turns > 0; turns--) {
            braid.driver.step();
        }
        send(0, hotRow(0).with(0, "t", now + 1));
        if (random.nextInt(4) > 0) {
            restore();
        }
        braid.driver.release();
        watermarks(now);
        compare();
        now += 100;
    }

    @Override
    void drain() {
        assertThat(braid.metric("fact.rowsHeld")).isZero();
        if (expiresAll) {
            advanceClock(2 * ttl);
            assertNoState();
        }
    }
}
