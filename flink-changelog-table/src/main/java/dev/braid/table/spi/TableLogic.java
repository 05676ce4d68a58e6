package dev.braid.table.spi;

import dev.braid.common.Times;
import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.operator.ClosedTime;
import dev.braid.engine.operator.OperatorLogic;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What operators on tables share: their stores expire, and the watermark trails whatever is still to be emitted. Run by
 * itself, it applies each change as it arrives. A {@code HistoryLogic} runs it in the order of time.
 */
public abstract class TableLogic implements OperatorLogic {
    private final ClosedTime time;
    private final Map<Integer, TableStore<?>> stores = new LinkedHashMap<>();
    private long expiredThrough = Times.START;

    /** The description of an operator whose result is a table of {@code V}s. It travels to the cluster. */
    @FunctionalInterface
    public interface Factory<V> extends Serializable {
        TableLogic create(Lane<KeyedChange<V>> lane) throws Exception;
    }

    protected TableLogic(Lane<?> lane) {
        time = lane.context().time();
        time.resumeAfterEnd();
    }

    /** Names the store that an input's changes go to, has it expire as time passes, and returns it. */
    protected final <V> TableStore<V> storing(int input, TableStore<V> store) {
        stores.put(input, store);
        return store;
    }

    /** Does work that changes have left, and returns whether none remains. */
    public boolean work(WorkBudget budget) throws Exception {
        return true;
    }

    /** A time that no result of the remaining {@link #work} is before. */
    public long workingFrom() {
        return Times.END;
    }

    /** Called when every change through the given time has been applied. */
    public void settled(long through) throws Exception {}

    @Override
    public final boolean advance(WorkBudget budget) throws Exception {
        if (!expire(budget)) {
            return false;
        }
        expiredThrough = time.through();
        settled(expiredThrough);
        return work(budget);
    }

    @Override
    public final long watermark() {
        long from = workingFrom();
        return from == Times.END ? expiredThrough : Math.min(expiredThrough, Times.minus(from, 1));
    }

    /** Returns whether nothing is due any more. */
    public final boolean expire(WorkBudget budget) throws Exception {
        for (TableStore<?> store : stores.values()) {
            if (!store.expire(budget)) {
                return false;
            }
        }
        return true;
    }

    /** A time that no row's expiry by event time is before, or {@code Times.END}. */
    public final long nextExpiry() {
        long next = Times.END;
        for (TableStore<?> store : stores.values()) {
            next = Math.min(next, store.nextExpiry());
        }
        return next;
    }

    public final @Nullable TableStore<?> storeOf(int input) {
        return stores.get(input);
    }
}
