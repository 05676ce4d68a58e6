package dev.braid.join.internal.host;

import dev.braid.engine.operator.InputTime;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.KeyGroupCounter;
import dev.braid.join.JoinInput;
import java.io.Serializable;

/** What the inputs of streams and of tables share: their own closed time. */
abstract class HostedInput<T> implements JoinInput<T> {
    final HostedRuntime<?, ?, ?> runtime;
    final OperatorContext<?> context;
    final String label;
    final InputTime progress;
    final Delivery<T> function;

    /** How far the input's own watermarks came. The final one is left out: a restore repeats it if it still holds. */
    private final KeyGroupCounter stored;

    private long storedInAllGroups;

    /** Hands a row to the function. */
    @FunctionalInterface
    interface Delivery<T> {
        void deliver(T row, Call call) throws Exception;
    }

    /** The description of an input that travels to the cluster. */
    interface Factory<T> extends Serializable {
        HostedInput<T> create(HostedRuntime<?, ?, ?> runtime, int index, Delivery<T> function) throws Exception;
    }

    HostedInput(HostedRuntime<?, ?, ?> runtime, String label, int index, Delivery<T> function) {
        this.runtime = runtime;
        this.context = runtime.context;
        this.label = label;
        this.function = function;
        progress = context.time().input(index);
        stored = context.time().stored(label + ".closed");
        storedInAllGroups = stored.min();
    }

    abstract OperatorLogic.RowReceiver<?> receiver();

    /** Called once the function has declared all that it will. */
    void opened(boolean scansPause) {}

    boolean needsTimes() {
        return false;
    }

    final void noteWatermark() {
        if (!progress.hasEnded() && progress.closed() > storedInAllGroups) {
            storedInAllGroups = progress.closed();
            stored.raise(storedInAllGroups);
        }
    }

    /** It is never behind the operator's closed time, which moves on while this input is idle. */
    final long closedInAllGroups() {
        return Math.max(
                Math.max(progress.closed(), storedInAllGroups), context.time().through());
    }

    final long closed(int group) {
        return Math.max(
                Math.max(progress.closed(), stored.get(group)), context.time().through(group));
    }

    @Override
    public final long closedTime() {
        return closed(runtime.hosted.call().group);
    }
}
