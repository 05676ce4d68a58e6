package dev.braid.join.internal.keyed;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.state.PagedState;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockState;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.State;
import org.apache.flink.util.FlinkRuntimeException;

/** What the five kinds of state share. */
abstract class HostedState implements State {
    final StateTtl ttl;
    private final Supplier<Key> currentKey;

    /** What every kind is made from. The name is that of its paged state, and is stored. */
    record Parts(OperatorContext<?> context, String name, StateTtl ttl, Supplier<Key> currentKey) {}

    HostedState(Parts parts) {
        this.ttl = parts.ttl();
        this.currentKey = parts.currentKey();
    }

    final Key key() {
        return currentKey.get();
    }

    abstract void clear(Key key) throws Exception;

    /** Deletes entries whose TTL is over, and returns whether none is left; otherwise the budget is spent. */
    abstract boolean cleanUp(WorkBudget budget) throws Exception;

    /** Visits each key that has entries, perhaps more than once. It is for a restore. */
    abstract void forEachKey(PagedState.KeyVisitor visitor) throws Exception;

    /** Stores the entries of a stock state of this kind, but for those whose TTL is over. */
    abstract StockEntry.Reader inherit(StockState stock, StockState.Declaration stored);

    @Override
    public final void clear() {
        try {
            clear(key());
        } catch (Exception e) {
            throw unchecked(e);
        }
    }

    /** For the methods of Flink's interfaces that declare no exception, or only one. */
    static RuntimeException unchecked(Exception e) {
        return e instanceof RuntimeException runtime ? runtime : new FlinkRuntimeException(e);
    }
}
