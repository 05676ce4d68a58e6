package dev.braid.join.internal.host;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.join.JoinInput;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.LatestRows;
import dev.braid.join.TableChange;
import dev.braid.join.ValidVersions;
import dev.braid.join.VersionedRows;
import dev.braid.join.internal.OperatorOutput;
import dev.braid.join.internal.enrich.Ages;
import dev.braid.join.internal.enrich.LookupTable;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** The {@link JoinRuntime} of one subtask, and a list of all that its function has declared. */
final class HostedRuntime<L, R, O> extends OperatorOutput<O> implements JoinRuntime<L, R, O> {
    final OperatorContext<O> context;
    final HostedFunction<?, L, R, O> hosted;
    final PendingProbes pending;
    final List<HostedBuffer<?>> buffers = new ArrayList<>();
    final List<RowHold<?>> holds = new ArrayList<>();
    final List<Pruned> tables = new ArrayList<>();
    private final HostedInput<L> left;
    private final HostedInput<R> right;
    private boolean opened;

    /** Versions or latest rows. */
    @FunctionalInterface
    interface Pruned {
        /** Frees what no fact after the watermark can see, and returns whether nothing is due any more. */
        boolean prune(long watermark, WorkBudget budget) throws Exception;
    }

    <K> HostedRuntime(
            OperatorContext<O> context,
            KeyedJoinFunction<K, L, R, O> function,
            TypeInformation<K> keyType,
            HostedInput.Factory<L> ofLeft,
            HostedInput.Factory<R> ofRight)
            throws Exception {
        super(context);
        this.context = context;
        HostedFunction<K, L, R, O> host = new HostedFunction<>(context, function, keyType, this);
        hosted = host;
        pending = new PendingProbes(context);
        left = ofLeft.create(this, 0, (row, call) -> {
            if (call.key.isNull()) {
                host.run(call, () -> function.processKeyless1(row, host.contexts));
            } else {
                host.processLeft(row, call);
            }
        });
        right = ofRight.create(this, 1, (row, call) -> {
            if (call.key.isNull()) {
                host.run(call, () -> function.processKeyless2(row, host.contexts));
            } else {
                host.processRight(row, call);
            }
        });
        function.setJoinRuntime(this);
    }

    /** Opens the function, and returns the two inputs as it has declared them. */
    List<HostedInput<?>> open() throws Exception {
        hosted.open();
        opened = true;
        boolean scansPause = buffers.size() == 2 && holds.isEmpty();
        left.opened(scansPause);
        right.opened(scansPause);
        if (!needsTimes()) {
            context.time().resumeAfterEnd();
        }
        return List.of(left, right);
    }

    /** Whether some rows must have a time. Otherwise the end of the input settles nothing. */
    boolean needsTimes() {
        return left.needsTimes() || right.needsTimes();
    }

    void requireOpening(String call) {
        if (opened) {
            throw refusal(
                    call + " belongs in the function's open, since restored rows may be due before the first comes");
        }
    }

    JobStoppedException refusal(String problem) {
        return new JobStoppedException("In \"" + context.uid() + "\", " + problem);
    }

    /** A call for a row or an expiry, whose results no watermark has covered unless they are given another time. */
    Call call(Key key, int group, long time, long closed, long resultTime) {
        Call call = new Call(key, group, time, time != Times.START);
        call.closed = closed;
        if (call.stamped) {
            call.resultTime = Math.max(resultTime, Times.plus(context.time().sent(), 1));
        }
        return call;
    }

    @Override
    public JoinInput<L> left() {
        return left;
    }

    @Override
    public JoinInput<R> right() {
        return right;
    }

    @Override
    public long time() {
        return hosted.call().time;
    }

    @Override
    public long closedTime() {
        return hosted.call().closed;
    }

    @Override
    protected boolean isOfLateRow(long time) {
        return isLate() && time == time();
    }

    @Override
    public boolean isLate() {
        return hosted.call().late;
    }

    @Override
    public long resultTime() {
        return hosted.call().resultTime;
    }

    @Override
    public void emit(O result) {
        hosted.contexts.collect(result);
    }

    @Override
    public boolean isResumed() {
        return hosted.call().resumed;
    }

    @Override
    public long note() {
        return hosted.call().note;
    }

    @Override
    public void setNote(long note) {
        hosted.call().note = note;
    }

    @Override
    public <V> VersionedRows<V> versionsOf(
            JoinInput<TableChange<V>> table, @Nullable Duration maxAge, Duration rememberDeletes) throws Exception {
        long oldest = Ages.limitOf(maxAge);
        return tableOf(table, "versionsOf").history(oldest, LookupTable.remembering(rememberDeletes));
    }

    @Override
    public <V> LatestRows<V> latestRowsOf(JoinInput<TableChange<V>> table, Duration rememberDeletes) throws Exception {
        return tableOf(table, "latestRowsOf").latest(LookupTable.remembering(rememberDeletes));
    }

    @Override
    public <V> ValidVersions<V> validVersionsOf(
            JoinInput<TableChange<V>> table,
            KeySelector<V, Instant> validFrom,
            Duration lookBack,
            @Nullable Duration maxAge,
            Duration rememberDeletes)
            throws Exception {
        long oldest = Ages.limitOf(maxAge);
        long span = Times.nonNegativeMillis(lookBack, "lookBack");
        return tableOf(table, "validVersionsOf")
                .byValidity(validFrom, span, oldest, LookupTable.remembering(rememberDeletes));
    }

    private <V> TableInput<V> tableOf(JoinInput<TableChange<V>> input, String call) {
        requireOpening(call);
        if (input instanceof TableInput<V> table) {
            return table;
        }
        throw refusal(call + " takes the table of a CoProcessTableJoin. For a stream, call versions() on its input");
    }
}
