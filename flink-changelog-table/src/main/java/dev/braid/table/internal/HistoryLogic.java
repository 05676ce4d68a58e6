package dev.braid.table.internal;

import dev.braid.table.spi.Edit;
import dev.braid.table.spi.LateChanges;
import dev.braid.table.spi.Rules;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;

import dev.braid.table.Change;
import dev.braid.table.internal.HeldEdits.Held;
import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.Core;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.Logic;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.Column;
import dev.braid.engine.index.Chunk;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs a table operator in the order of time, so that its results are the history of its table. An edit is held until
 * its time is closed. Expiries take their turns among the edits, and the work that one step leaves, such as a fan-out,
 * is finished before the next. Edits of a source table are dated as a temporal join would date them.
 */
final class HistoryLogic<V> implements Logic {
    private final Core<Edit<V>> core;
    private final LateChanges lateChanges;
    private final HistoryLane<V> lane;
    private final TableLogic logic;
    private final HeldEdits held;
    private final List<TableNode.Port> ports;
    private final List<Inlet<Edit<?>>> inlets;
    private final long grace;
    private final Column storedClosed;

    /** The time through which no more edits are expected, not counting the end of the input. */
    private long closed;

    private boolean ended;
    private boolean idle;
    private long complete = Times.START;

    HistoryLogic(HistoryLane<V> lane, TableLogic logic, HeldEdits held, List<TableNode.Port> ports, long grace) {
        this.core = lane.core();
        this.lateChanges = new LateChanges(core);
        this.lane = lane;
        this.logic = logic;
        this.held = held;
        this.ports = ports;
        this.inlets = Lanes.inletsOf(logic, ports.size());
        this.grace = grace;
        storedClosed = core.time().stored("held.closed");
        closed = storedClosed.min();
    }

    @Override
    public Inlet<Edit<?>> inlet(int input) {
        TableNode.Port port = ports.get(input);
        if (port.broadcast()) {
            return (key, edit, time) -> truncate(input, edit, time);
        }
        Rules rules = port.sourceRules();
        return rules != null
                ? (key, edit, time) -> acceptFromSource(input, rules.forHistory(edit), time)
                : (key, edit, time) -> hold(input, edit, edit.snapshot() ? Times.START : time, time);
    }

    /** A truncate takes its turn in each key group. */
    private void truncate(int input, Edit<?> edit, long time) throws Exception {
        for (int group = 0; group < lane.groups().count(); group++) {
            Key anchor = lane.groups().anchor(group, 0);
            long turn = time == Times.START ? after(held.latest(group)) : time;
            hold(input, new Edit<>(edit.op(), anchor, null, edit.version(), false, anchor), turn, turn);
        }
    }

    private void acceptFromSource(int input, Edit<?> edit, long time) throws Exception {
        if (edit.op() == Edit.Op.TRUNCATE) {
            return;
        }
        if (time == Times.END || (time == Times.START && edit.isUpsert() && !edit.snapshot())) {
            throw new JobStoppedException("A table row that reaches a temporal join through \"" + core.uid()
                    + "\" has no timestamp. Give the table's input a WatermarkStrategy with a timestamp assigner, mark"
                    + " the row as a snapshot row, or use a LookupJoin");
        }
        if (time != Times.START && !edit.snapshot()) {
            hold(input, edit, time, time);
            return;
        }
        HeldEdits.Span span = held.spanOf(input, edit.key());
        OptionalLong written = storeOf(input).writtenAt(edit.key());
        long own = time != Times.START
                ? time
                : after(Math.max(span == null ? Times.START : span.last(), written.orElse(Times.START)));
        if (edit.snapshot()) {
            acceptSnapshot(input, edit, own, time, span, written.isPresent());
        } else if (span == null || !span.endsInDelete() || edit.version() != Change.NO_VERSION) {
            // Otherwise it is a tombstone that follows its delete.
            hold(input, edit, own, own);
        }
    }

    /** A snapshot row holds from the start of time. One that follows streamed changes replaces them from its own. */
    private void acceptSnapshot(
            int input, Edit<?> edit, long own, long time, HeldEdits.@Nullable Span span, boolean known)
            throws Exception {
        boolean atStart = lane.firstOpen(lane.groups().of(edit.key())) == Times.START;
        boolean followsChanges = (span != null && span.first() <= own) || (known && !atStart);
        if (!followsChanges || (atStart && !known)) {
            hold(input, edit, Times.START, time);
        }
        if (followsChanges) {
            hold(input, edit, own, time);
        }
    }

    /** The date of an edit without a timestamp: it came after the given time, and after what has closed. */
    private long after(long newest) {
        long last = Math.max(newest, closed);
        return last <= Times.LOADED ? Times.START : Math.min(last + 1, Times.END - 1);
    }

    private void hold(int input, Edit<?> edit, long wanted, long time) throws Exception {
        int group = lane.groups().of(edit.route());
        long turn = Math.max(wanted, lane.firstOpen(group));
        boolean late = turn != wanted && !edit.snapshot();
        if (late) {
            lateChanges.report(turn - 1);
        }
        Held entry = new Held(input, edit, turn, time, late);
        if (turn == Times.START && held.earliest() != Times.START && logic.workingFrom() == Times.END) {
            step(group, entry);
            return;
        }
        held.add(entry);
        if (turn <= closed || idle) {
            core.advanceSoon();
        }
    }

    private void step(int group, Held entry) throws Exception {
        Edit<?> edit = entry.edit();
        TableNode.Port port = ports.get(entry.input());
        if (port.isSource()
                && !port.broadcast()
                && entry.time() != Times.START
                && storeOf(entry.input()).hasLaterChange(edit, entry.time())) {
            storeOf(entry.input()).countStale(edit.key());
            return;
        }
        lane.begin(group, entry.turn(), edit.afterGap(), entry.late());
        inlets.get(entry.input()).accept(edit.route(), edit, entry.time());
    }

    /**
     * Once the operator says that it is idle, a temporal join goes on without it. So idle inputs release every edit,
     * and the end of the input brings every expiry too.
     */
    @Override
    public boolean advance(Chunk chunk) throws Exception {
        readTime();
        long through = ended ? Times.END : closed;
        while (logic.work(chunk) && !chunk.isSpent()) {
            int group = held.earliestGroup();
            long turn = held.earliest();
            long expiry = logic.nextExpiry();
            completeThrough(Math.min(through, before(Math.min(turn, expiry))));
            boolean editIsDue = group >= 0 && (turn <= through || idle);
            if (expiry != Times.END && expiry <= (editIsDue ? turn : through)) {
                lane.reach(expiry - 1);
                logic.expire(chunk);
            } else if (editIsDue) {
                release(group, turn, chunk);
            } else {
                lane.reach(closed);
                return logic.expire(chunk) && logic.work(chunk);
            }
        }
        return false;
    }

    @Override
    public long watermark() {
        return complete;
    }

    private void release(int group, long turn, Chunk chunk) throws Exception {
        lane.reach(before(turn));
        while (!chunk.isSpent() && logic.workingFrom() == Times.END) {
            Held entry = held.take(group, turn);
            if (entry == null) {
                return;
            }
            chunk.visited();
            step(group, entry);
        }
    }

    private void completeThrough(long time) throws Exception {
        if (time > complete) {
            complete = time;
            lane.completeThrough(time == Times.END ? closed : time);
        }
        logic.settled(complete);
    }

    /** As the operator's closed time, but for the grace that temporal joins give to source tables. */
    private void readTime() {
        long least = Times.END;
        ended = true;
        for (int input = 0; input < ports.size(); input++) {
            InputTime time = core.time().input(input);
            ended &= time.hasEnded();
            if (time.holdsTime()) {
                least = Math.min(
                        least, Times.minus(time.closed(), ports.get(input).isSource() ? grace : 0));
            }
        }
        idle = least == Times.END && !ended;
        if (least != Times.END && least > closed) {
            closed = least;
            storedClosed.raise(closed);
        }
        if (closed > Times.LOADED) {
            lane.ageUntimedFrom(closed);
        }
    }

    private TableStore<?> storeOf(int input) {
        return Objects.requireNonNull(logic.storeOf(input));
    }

    private static long before(long time) {
        return time == Times.END ? time : Times.minus(time, 1);
    }
}
