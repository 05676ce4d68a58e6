package dev.braid.join.internal.host;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.join.KeyedJoinFunction;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Runs a {@link KeyedJoinFunction}. Rows that are held back or paused keep time from closing for the function: its
 * timers, its expiry and the watermark wait for them. So its results are those of taking each row at once.
 */
class JoinFunctionLogic<K, L, R, O> implements OperatorLogic {
    private final KeyedJoinFunction<K, L, R, O> function;
    private final HostedRuntime<L, R, O> runtime;
    private final HostedFunction<?, L, R, O> hosted;
    private final List<HostedInput<?>> inputs;
    private final List<RowHold<?>> holds;
    private final List<HostedBuffer<?>> buffers;

    JoinFunctionLogic(
            OperatorContext<O> context,
            KeyedJoinFunction<K, L, R, O> function,
            TypeInformation<K> keyType,
            HostedInput.Factory<L> left,
            HostedInput.Factory<R> right)
            throws Exception {
        this.function = function;
        runtime = new HostedRuntime<>(context, function, keyType, left, right);
        hosted = runtime.hosted;
        inputs = runtime.open();
        holds = runtime.holds;
        // Where expiry gives results it goes first, so that the watermark does not wait for mere clean-up.
        buffers = runtime.buffers.stream()
                .sorted(Comparator.comparing(buffer -> !buffer.hasListener()))
                .toList();
        if (buffers.stream().anyMatch(HostedBuffer::hasListener)) {
            context.waits().forTime(this::rowsThatListenersAwait, "rows that may be unmatched");
        }
    }

    @Override
    public RowReceiver<?> receiver(int input) {
        return inputs.get(input).receiver();
    }

    @Override
    public void timeMoved() throws Exception {
        hosted.advanceTo(closed());
    }

    @Override
    public boolean advance(WorkBudget budget) throws Exception {
        inputs.forEach(HostedInput::noteWatermark);
        boolean done = releaseHeldRows(budget) && runtime.pending.advance(budget, this::expire);
        // A timer may add rows that are due, so there is another turn after one.
        return !hosted.advanceTo(closed()) && done && pruneTables(budget) && hosted.cleanUp(budget);
    }

    /** A burst of rows expires over many turns, and the function is told only of the time that those have reached. */
    @Override
    public long watermark() {
        long closed = Math.min(closed(), toldThrough());
        return Math.min(closed, function.outputWatermark(closed));
    }

    /** The time through which the expiry listeners have heard of every row that is due. */
    public long toldThrough() {
        long told = Times.END;
        for (HostedBuffer<?> buffer : buffers) {
            told = Math.min(told, buffer.toldThrough());
        }
        return told;
    }

    final HostedBuffer<?> bufferOf(String label) {
        return buffers.stream()
                .filter(each -> each.side.label().equals(label))
                .findAny()
                .orElseThrow();
    }

    private long closed() {
        long closed = runtime.pending.closed();
        for (RowHold<?> hold : holds) {
            closed = hold.closed(closed);
        }
        return closed;
    }

    private boolean releaseHeldRows(WorkBudget budget) throws Exception {
        for (RowHold<?> hold : holds) {
            if (!hold.release(budget)) {
                return false;
            }
        }
        return true;
    }

    /** Timers go first, so that each finds the rows that were held at its time. */
    private boolean expire(WorkBudget budget) throws Exception {
        long closed = closed();
        hosted.advanceTo(closed);
        for (HostedBuffer<?> buffer : buffers) {
            buffer.retire(closed);
        }
        for (HostedBuffer<?> buffer : buffers) {
            if (!buffer.expire(closed, runtime.needsTimes(), budget)) {
                return false;
            }
        }
        return true;
    }

    /** Facts that wait for a table to load must find it as it loaded. */
    private boolean pruneTables(WorkBudget budget) throws Exception {
        if (holds.stream().anyMatch(RowHold::awaitsLoading)) {
            return true;
        }
        for (HostedRuntime.Pruned table : runtime.tables) {
            if (!table.prune(watermark(), budget)) {
                return false;
            }
        }
        return true;
    }

    private long rowsThatListenersAwait() {
        return buffers.stream()
                .filter(HostedBuffer::hasListener)
                .mapToLong(buffer -> buffer.rows.state().rowsHeld())
                .sum();
    }
}
