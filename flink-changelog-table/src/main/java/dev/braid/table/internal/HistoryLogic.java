package dev.braid.table.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.table.Change;
import dev.braid.table.internal.PendingChanges.Held;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import dev.braid.table.spi.LateChanges;
import dev.braid.table.spi.TableLogic;
import dev.braid.table.spi.TableStore;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs a table operator in the order of time, so that its results are the history of its table. A change is held until
 * its time is closed. Expiries take their turns among the changes, and the work that one step leaves, such as a
 * fan-out, is finished before the next. Changes of a source table are dated as a temporal join would date them.
 */
final class HistoryLogic<V> implements OperatorLogic {
    private final OperatorContext<KeyedChange<V>> context;
    private final LateChanges lateChanges;
    private final HistoryLane<V> lane;
    private final TableLogic logic;
    private final PendingChanges held;
    private final List<TableNode.Port> ports;
    private final List<RowReceiver<KeyedChange<?>>> receivers;
    private final long grace;
    private final KeyGroupCounter storedClosed;

    /** The time through which no more changes are expected, not counting the end of the input. */
    private long closed;

    private boolean ended;
    private boolean idle;
    private long complete = Times.START;

    HistoryLogic(HistoryLane<V> lane, TableLogic logic, PendingChanges held, List<TableNode.Port> ports, long grace) {
        this.context = lane.context();
        this.lateChanges = new LateChanges(context);
        this.lane = lane;
        this.logic = logic;
        this.held = held;
        this.ports = ports;
        this.receivers = Lanes.receiversOf(logic, ports.size());
        this.grace = grace;
        storedClosed = context.time().stored("held.closed");
        closed = storedClosed.min();
    }

    @Override
    public RowReceiver<KeyedChange<?>> receiver(int input) {
        TableNode.Port port = ports.get(input);
        if (port.broadcast()) {
            return (key, change, time) -> truncate(input, change, time);
        }
        FoldRules rules = port.sourceRules();
        return rules != null
                ? (key, change, time) -> acceptFromSource(input, rules.forHistory(change), time)
                : (key, change, time) -> hold(input, change, change.snapshot() ? Times.START : time, time);
    }

    /** A truncate takes its turn in each key group. */
    private void truncate(int input, KeyedChange<?> change, long time) throws Exception {
        for (int group = 0; group < lane.groups().count(); group++) {
            Key anchor = lane.groups().anchor(group, 0);
            long turn = time == Times.START ? after(held.latest(group)) : time;
            hold(input, new KeyedChange<>(change.op(), anchor, null, change.version(), false, anchor), turn, turn);
        }
    }

    private void acceptFromSource(int input, KeyedChange<?> change, long time) throws Exception {
        if (change.op() == KeyedChange.Op.TRUNCATE) {
            return;
        }
        if (time == Times.END || (time == Times.START && change.isUpsert() && !change.snapshot())) {
            throw new JobStoppedException("A table row that reaches a temporal join through \"" + context.uid()
                    + "\" has no timestamp. Give the table's input a WatermarkStrategy with a timestamp assigner, mark"
                    + " the row as a snapshot row, or use a LookupJoin");
        }
        if (time != Times.START && !change.snapshot()) {
            hold(input, change, time, time);
            return;
        }
        PendingChanges.Span span = held.spanOf(input, change.key());
        OptionalLong written = storeOf(input).writtenAt(change.key());
        long own = time != Times.START
                ? time
                : after(Math.max(span == null ? Times.START : span.last(), written.orElse(Times.START)));
        if (change.snapshot()) {
            acceptSnapshot(input, change, own, time, span, written.isPresent());
        } else if (span == null || !span.endsInDelete() || change.version() != Change.NO_VERSION) {
            // Otherwise it is a tombstone that follows its delete.
            hold(input, change, own, own);
        }
    }

    /** A snapshot row holds from the start of time. One that follows streamed changes replaces them from its own. */
    private void acceptSnapshot(
            int input, KeyedChange<?> change, long own, long time, PendingChanges.@Nullable Span span, boolean known)
            throws Exception {
        boolean atStart = lane.firstOpen(lane.groups().of(change.key())) == Times.START;
        boolean followsChanges = (span != null && span.first() <= own) || (known && !atStart);
        if (!followsChanges || (atStart && !known)) {
            hold(input, change, Times.START, time);
        }
        if (followsChanges) {
            hold(input, change, own, time);
        }
    }

    /** The date of a change without a timestamp: it came after the given time, and after what has closed. */
    private long after(long newest) {
        long last = Math.max(newest, closed);
        return last <= Times.LOADED ? Times.START : Math.min(last + 1, Times.END - 1);
    }

    private void hold(int input, KeyedChange<?> change, long wanted, long time) throws Exception {
        int group = lane.groups().of(change.route());
        long turn = Math.max(wanted, lane.firstOpen(group));
        boolean late = turn != wanted && !change.snapshot();
        if (late) {
            lateChanges.report(turn - 1);
        }
        Held entry = new Held(input, change, turn, time, late);
        if (turn == Times.START && held.earliest() != Times.START && logic.workingFrom() == Times.END) {
            step(group, entry);
            return;
        }
        held.add(entry);
        if (turn <= closed || idle) {
            context.advanceSoon();
        }
    }

    private void step(int group, Held entry) throws Exception {
        KeyedChange<?> change = entry.change();
        TableNode.Port port = ports.get(entry.input());
        if (port.isSource()
                && !port.broadcast()
                && entry.time() != Times.START
                && storeOf(entry.input()).hasLaterChange(change, entry.time())) {
            storeOf(entry.input()).countStale(change.key());
            return;
        }
        lane.begin(group, entry.turn(), change.afterGap(), entry.late());
        receivers.get(entry.input()).accept(change.route(), change, entry.time());
    }

    /**
     * Once the operator says that it is idle, a temporal join goes on without it. So idle inputs release every change,
     * and the end of the input brings every expiry too.
     */
    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        readTime();
        long through = ended ? Times.END : closed;
        while (logic.work(budget) && !budget.isSpent()) {
            int group = held.earliestGroup();
            long turn = held.earliest();
            long expiry = logic.nextExpiry();
            completeThrough(Math.min(through, before(Math.min(turn, expiry))));
            boolean changeIsDue = group >= 0 && (turn <= through || idle);
            if (expiry != Times.END && expiry <= (changeIsDue ? turn : through)) {
                lane.reach(expiry - 1);
                logic.expire(budget);
            } else if (changeIsDue) {
                release(group, turn, budget);
            } else {
                lane.reach(closed);
                return logic.expire(budget) && logic.work(budget);
            }
        }
        return false;
    }

    @Override
    public long watermark() {
        return complete;
    }

    private void release(int group, long turn, WorkBudget budget) throws Exception {
        lane.reach(before(turn));
        while (!budget.isSpent() && logic.workingFrom() == Times.END) {
            Held entry = held.take(group, turn);
            if (entry == null) {
                return;
            }
            budget.visited();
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
            InputTime time = context.time().input(input);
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
