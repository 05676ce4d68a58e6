package dev.braid.flinksql.internal.interval;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.ClosedTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import dev.braid.flinksql.internal.common.JoinedRows;
import dev.braid.flinksql.internal.common.JoinedTypes;
import dev.braid.flinksql.internal.common.Residual;
import dev.braid.flinksql.internal.common.StockRows;
import dev.braid.join.JoinBounds;
import dev.braid.join.spi.HostedIntervalJoin;
import java.time.Duration;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;

/** Braid's interval join under Flink SQL's rules of time: it gives rows their times, and the output its watermark. */
final class SqlIntervalLogic implements OperatorLogic {
    /** How often a join by processing time frees rows, and so the most by which an unmatched one is overdue. */
    private static final long TICK_MILLIS = 50;

    private final OperatorContext<RowData> context;
    private final ClosedTime time;
    private final SqlIntervalJoin plan;
    private final HostedIntervalJoin<RowData> join;
    private boolean hasHadRows;

    SqlIntervalLogic(OperatorContext<RowData> context, SqlIntervalJoin plan, TypeInformation<RowData> keys)
            throws Exception {
        this.context = context;
        this.time = context.time();
        this.plan = plan;
        time.follow(plan.times() == null ? context::clock : time::combinedWatermark);
        JoinedTypes types = plan.types();
        JoinCondition residual = Residual.open(context, plan.condition());
        JoinedRows results = new JoinedRows(context, types);
        var bounds = JoinBounds.between(Duration.ofMillis(-plan.rightReach()), Duration.ofMillis(plan.leftReach()));
        join = HostedIntervalJoin.open(
                context,
                new HostedIntervalJoin.Shape<>(plan.type(), bounds, keys, types.left(), types.right()),
                residual == null ? null : residual::apply,
                (left, right) -> results.emit(RowKind.INSERT, left, right));
        StockRows.takeOver(
                context,
                Set.of("IntervalJoinLeftTimerState", "IntervalJoinRightTimerState"),
                (state, stock) -> switch (state.name()) {
                    case "IntervalJoinLeftCache" -> stockRows(state, stock, 0, types.left());
                    case "IntervalJoinRightCache" -> stockRows(state, stock, 1, types.right());
                    default -> null;
                });
        if (plan.times() == null) {
            context.advanceAt(context.clock());
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Both inputs bring RowData.
    public RowReceiver<RowData> receiver(int input) {
        var receiver = (RowReceiver<RowData>) join.receiver(input);
        SqlIntervalJoin.TimeColumns times = plan.times();
        if (times == null) {
            return (key, row, unstamped) -> {
                time.update();
                accept(receiver, key, row, time.followedWatermark());
            };
        }
        int column = input == 0 ? times.left() : times.right();
        return (key, row, unstamped) -> accept(receiver, key, row, row.getLong(column));
    }

    /** Rows that a checkpoint caught in a long scan came at times that are forgotten now, so none may overtake them. */
    private void accept(RowReceiver<RowData> receiver, Key key, RowData row, long at) throws Exception {
        while (!hasHadRows) {
            hasHadRows = join.advance(WorkBudget.unlimited());
        }
        receiver.accept(key, row, at);
    }

    @Override
    public void timeMoved() throws Exception {
        join.timeMoved();
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        if (plan.times() == null && time.through() != Times.END) {
            time.update();
            context.advanceAt(context.clock() + TICK_MILLIS);
        }
        return join.advance(budget);
    }

    /**
     * Flink's watermark trails its input's by the longer reach. That can be the very time of a row that is still to
     * come out unmatched, and then this one is a millisecond less. Not so when it goes idle: Flink passes on the
     * greatest watermark of idle subtasks, and does not wait for one that resumes behind that.
     */
    @Override
    public long watermark() {
        if (plan.times() == null) {
            return time.combinedWatermark();
        }
        long done = join.watermark();
        if (done == Times.START || done == Times.END) {
            return done;
        }
        boolean goesIdle = done == time.through()
                && !time.input(0).holdsTime()
                && !time.input(1).holdsTime();
        long reached = goesIdle ? done + 1 : Math.min(done + 1, join.toldThrough());
        return Times.minus(reached, Math.max(plan.leftReach(), plan.rightReach()));
    }

    /** Flink maps a time to a list of rows, each with a flag that says whether it has found a partner. */
    private StockEntry.Reader stockRows(
            StockState.Declaration state, StockRows stock, int input, InternalTypeInfo<RowData> type) {
        var rows = stock.rows(input, state.type().part(1).part(0).part(0), type);
        return entry -> {
            long at = entry.mapKey().readLong();
            boolean isNull = entry.value().readBoolean();
            for (int left = isNull ? 0 : entry.value().readInt(); left > 0; left--) {
                RowData row = rows.read(entry, entry.value());
                join.hold(
                        plan.inputs().get(input),
                        entry.key(),
                        row,
                        at,
                        entry.value().readBoolean());
            }
        };
    }
}
