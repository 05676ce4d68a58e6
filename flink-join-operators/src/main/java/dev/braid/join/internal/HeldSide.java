package dev.braid.join.internal;

import dev.braid.join.Overflow;
import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorMetrics;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.engine.state.Cursor;
import dev.braid.engine.state.RowBytes;
import dev.braid.engine.report.Stops;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.index.TimedRows;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.util.OutputTag;

/** One side of a join of two streams: the rows that it holds, and the checks that a row passes to get in. */
public final class HeldSide<T> {
    public static final long NO_CAP = Long.MAX_VALUE;

    final TimedRows<T> rows;
    final LateRows<T> late;
    final OperatorMetrics metrics;
    private final OperatorContext<?> context;
    private final String label;
    private final OutputTag<T> overflowOutput;
    private final boolean overflowIsRead;
    private final String overflowReader;
    private final Rules rules;
    private final TimedRows.Listener<T> onExpiry;
    private final KeyGroupCounter expired;
    private final KeyGroupCounter overflowed;

    /** What the user asked for at the door. */
    public record Rules(OnLate late, long maxRowsPerKey, Overflow overflow) implements Serializable {}

    HeldSide(OperatorContext<?> context, JoinSide<T> side, Rules rules, TimedRows.Listener<T> onExpiry) throws Exception {
        this.context = context;
        this.label = side.label();
        this.overflowOutput = side.overflow();
        this.overflowIsRead = context.claims().isClaimed(overflowOutput);
        this.overflowReader = side.reader("overflow");
        this.rules = rules;
        this.onExpiry = onExpiry;
        rows = new TimedRows<>(context.storage(), label, context.serializer(side.type()));
        late = new LateRows<>(context, side, rules.late());
        metrics = context.metrics().of(label);
        metrics.held(rows.state());
        expired = metrics.count("rowsExpired");
        overflowed = metrics.count("rowsOverflowed");
    }

    /** Reports the row if it is late. */
    boolean turnsAwayLate(int group, T row, long time) {
        boolean isLate = context.time().isLate(group, time);
        if (isLate) {
            late.report(group, row, time, context.time().through(group));
        }
        return isLate;
    }

    /**
     * Sets the row aside, or stops the job, if its key is full. Dead rows that clean-up has yet to reach do not count.
     */
    boolean turnsAwayOverflow(Key key, T row, long time, long deadThrough) throws Exception {
        if (rules.maxRowsPerKey() == NO_CAP || !rows.holdsAtLeast(key, rules.maxRowsPerKey())) {
            return false;
        }
        if (deadThrough != Times.START) {
            rows.scan(key, Times.START, deadThrough, (same, dead) -> {
                expired(key, dead);
                return TimedRows.Verdict.REMOVE;
            });
            if (!rows.holdsAtLeast(key, rules.maxRowsPerKey())) {
                return false;
            }
        }
        String trouble = "a key already holds " + rules.maxRowsPerKey() + " " + label + " rows, its maxRowsPerKey";
        if (rules.overflow() == Overflow.FAIL || (rules.overflow() == Overflow.DIVERT && !overflowIsRead)) {
            throw new JobStoppedException("In \"" + context.uid() + "\" " + trouble + ", and has no room for "
                    + JobStoppedException.quote(row) + ". Raise the cap, or use Overflow.DIVERT with a sink on " + overflowReader
                    + ", or Overflow.DROP if counting such rows is enough");
        }
        overflowed.add(context.storage().groups().of(key), 1);
        boolean diverts = rules.overflow() == Overflow.DIVERT;
        context.warnings()
                .warn(
                        "overflow " + label,
                        () -> trouble + "; further rows " + (diverts ? "go to the overflow output" : "are dropped"));
        if (diverts) {
            context.emit(overflowOutput, row, time);
        }
        return true;
    }

    void store(Key key, long time, int flags, long mark, RowBytes row) throws IOException {
        context.growth().keyHolds(label, key, rows.add(key, time, flags, mark, row), rows.state()::rowsHeld);
    }

    boolean expire(long through, WorkBudget budget) throws Exception {
        return rows.expire(through, budget, this::expired);
    }

    private void expired(Key key, Cursor<T> row) throws Exception {
        expired.add(context.storage().groups().of(key), 1);
        onExpiry.expired(key, row);
    }
}
