package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.braid.join.testing.Emitted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Pairs must be the same after each step. So must unmatched rows, but for two kinds that Braid sends sooner: one with a
 * null key, and an overtaken one, which came after a later row of its key and so lingers in Flink.
 */
final class IntervalScript extends DifferentialScript {
    private final IntervalQuery query;
    private final long delay;
    private final List<Sent> sides = List.of(new Sent(), new Sent());

    /** The unmatched rows that Braid has sent and Flink has not yet. */
    private final Map<SqlChange, Integer> ahead = new HashMap<>();

    /** The watermarks at which the join has gone idle. Those are not held back, so a row may lie exactly on one. */
    private final Set<Long> idleWatermarks = new HashSet<>();

    private boolean isRestored;
    private long nextId;

    /** What one input has had. Rows go by their ids. */
    private static final class Sent {
        final Map<List<Object>, Long> latestOfKey = new HashMap<>();
        final Map<List<Object>, Long> lingersThrough = new HashMap<>();
        final Set<Object> overtaken = new HashSet<>();
        final Set<Object> late = new HashSet<>();
        final Set<Long> lastPartnerTimes = new HashSet<>();
        SqlChange last;
    }

    IntervalScript(IntervalQuery query, PlannedQuery planned, Seeds.ScriptPlan plan) {
        super(planned, plan);
        this.query = query;
        this.delay = query.byClock() ? 0 : Math.max(query.reach(0), query.reach(1));
    }

    @Override
    void change(int side) {
        SqlChange row = sides.get(side).last;
        if (row == null || random.nextInt(10) > 0) {
            long time = now - random.nextInt(random.nextInt(5) == 0 ? 40 : 8);
            row = anyRow(side).with(side, "id", nextId++).with(side, "t", time);
        }
        if (!query.byClock() && row.time(side) < reached() && mayMeetExpiredRows(side, row)) {
            row = row.with(side, "id", nextId++).with(side, "t", reached());
        }
        arrive(side, row);
    }

    /** Either engine may hold a row beyond its time: Flink an overtaken one, and Braid any after a restore. */
    private boolean mayMeetExpiredRows(int side, SqlChange row) {
        isRestored &= Math.min(watermarks[0], watermarks[1]) < reached();
        Long lingers = sides.get(1 - side).lingersThrough.get(query.key().of(side, row));
        return isRestored || (lingers != null && lingers >= reached());
    }

    private void arrive(int side, SqlChange row) {
        Sent sent = sides.get(side);
        sent.last = row;
        if (!query.byClock()) {
            long time = row.time(side);
            List<Object> key = query.key().of(side, row);
            long latest = sent.latestOfKey.merge(key, time, Math::max);
            if (time < latest && (isRestored || time + query.reach(side) > reached())) {
                sent.overtaken.add(row.get(side, "id"));
                sent.lingersThrough.put(key, latest + query.reach(side));
            }
            if (time <= reached()) {
                sent.late.add(row.get(side, "id"));
            }
            sent.lastPartnerTimes.add(time + query.reach(side));
        }
        send(side, row);
    }

    /** The greatest watermark that the join has had, in any run. */
    private long reached() {
        long sent = stock.outputWatermark();
        return sent == Long.MIN_VALUE ? sent : sent + delay;
    }

    @Override
    void tick() {
        advanceClock(IntervalQuery.TICK * (1L + random.nextInt(5)));
    }

    @Override
    void restore() {
        super.restore();
        isRestored = true;
    }

    @Override
    void compare() {
        List<SqlChange> pairs = new ArrayList<>();
        for (Emitted<SqlChange> result : braid.takeEmitted()) {
            assertNotBehindWatermark(result);
            sort(result.value(), pairs, 1);
        }
        List<SqlChange> expected = new ArrayList<>();
        stock.take().forEach(result -> sort(result, expected, -1));
        assertSameChanges(pairs, expected);
        if (braid.isIdle() && braid.outputWatermark() != Long.MIN_VALUE) {
            idleWatermarks.add(braid.outputWatermark());
        }
        ahead.forEach((row, copies) -> assertThat(copies > 0 && mayBeAhead(row))
                .as("Braid has sent %d more than Flink of %s", copies, row)
                .isTrue());
        if (reached() == Long.MAX_VALUE) {
            assertThat(ahead).isEmpty();
        } else if (!isHeldBack()) {
            compareTime();
        }
    }

    private void sort(SqlChange result, List<SqlChange> pairs, int sign) {
        if (result.get(0, "id") != null && result.get(1, "id") != null) {
            pairs.add(result);
        } else {
            count(ahead, result, sign);
        }
    }

    private boolean mayBeAhead(SqlChange unmatched) {
        int side = unmatched.get(0, "id") != null ? 0 : 1;
        return query.key().matchesNothing(side, unmatched)
                || (sides.get(side).overtaken.contains(unmatched.get(side, "id"))
                        && unmatched.time(side) + query.reach(side) < reached());
    }

    /** Braid's watermark is a millisecond less while a row of an outer side has its last chance of a partner. */
    private boolean isHeldBack() {
        return braid.outputWatermark() == stock.outputWatermark() - 1
                && IntStream.of(0, 1)
                        .anyMatch(side -> query.isOuter(side)
                                && sides.get(side).lastPartnerTimes.contains(reached()));
    }

    private void assertNotBehindWatermark(Emitted<SqlChange> emitted) {
        SqlChange result = emitted.value();
        if (query.byClock()
                || IntStream.of(0, 1).anyMatch(side -> sides.get(side).late.contains(result.get(side, "id")))) {
            return;
        }
        long covered = emitted.watermark() - (idleWatermarks.contains(emitted.watermark()) ? 1 : 0);
        for (int side = 0; side < 2; side++) {
            if (result.get(side, "id") != null && result.time(side) <= covered) {
                fail("%s is behind the watermark %d", result, emitted.watermark());
            }
        }
    }

    /** Scans and expiry pause, more rows and a watermark come meanwhile, and a restore may catch them all. */
    @Override
    void hotKey() {
        int hot = random.nextInt(2);
        now += 60;
        watermarks(now - 40);
        for (int row = 0; row < HOT_ROWS; row++) {
            arrive(hot, hotRow(hot).with(hot, "id", nextId++).with(hot, "t", row % 10 == 0 ? now + 1 : now));
        }
        compare();
        braid.driver.holdMail();
        if (query.byClock()) {
            advanceClock(Math.max(0, query.reach(hot)));
        }
        for (int row = 0; row < 3; row++) {
            long time = now + query.reach(hot) + row % 2;
            arrive(1 - hot, hotRow(1 - hot).with(1 - hot, "id", nextId++).with(1 - hot, "t", time));
        }
        if (!query.byClock() && query.other() == OtherCondition.NONE) {
            assertThat(braid.driver.step()).as("a scan has paused").isTrue();
        }
        now += 60;
        watermarks(now);
        for (int turns = random.nextInt(70); turns > 0; turns--) {
            braid.driver.step();
        }
        if (random.nextInt(4) > 0) {
            restore();
        }
        arrive(hot, hotRow(hot).with(hot, "id", nextId++).with(hot, "t", now + 30));
        braid.driver.release();
        watermarks(now);
    }

    @Override
    void drain() {
        advanceClock(100_000);
        watermarks(now + 100_000);
        compare();
        assertThat(ahead).isEmpty();
        assertNoState();
    }
}
