package dev.braid.engine.operator;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import java.io.Serializable;

/** What one kind of operator does with rows and with the passing of time. Each subtask has its own instance. */
public interface OperatorLogic {
    /** The receiver of an input's rows. Inputs are numbered from zero in the order in which they were wired. */
    RowReceiver<?> receiver(int input);

    /**
     * Does work that is due, such as expiry, until the budget is spent. What remains must follow from state alone,
     * because rows and checkpoints come between turns.
     *
     * @return whether nothing is due any more
     */
    boolean advance(WorkBudget budget) throws Exception;

    /** Called as soon as an input's watermark or idleness has changed, before any further row. */
    default void timeMoved() throws Exception {}

    /** Called just before a checkpoint's barrier goes out. It is the last chance to emit what is not in state. */
    default void beforeBarrier() throws Exception {}

    /** The greatest watermark that no result to come is at or before. Asked after each {@link #advance}. */
    long watermark();

    /** Receives one input. */
    @FunctionalInterface
    interface RowReceiver<T> {
        /** A row without a timestamp has the time {@code Times.START}. */
        void accept(Key key, T row, long time) throws Exception;
    }

    /** The description of an operator that travels to the cluster. */
    @FunctionalInterface
    interface Factory<O> extends Serializable {
        OperatorLogic create(OperatorContext<O> context) throws Exception;
    }
}
