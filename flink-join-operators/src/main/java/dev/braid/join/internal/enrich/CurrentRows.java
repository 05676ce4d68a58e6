package dev.braid.join.internal.enrich;

import dev.braid.engine.index.WorkBudget;
import dev.braid.engine.keys.Key;
import dev.braid.engine.state.PagedState;
import dev.braid.join.Found;
import dev.braid.table.spi.FoldRules;
import dev.braid.table.spi.KeyedChange;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** The rows that a table has now, wherever they are kept. */
public interface CurrentRows<V> {
    /**
     * Looks a row up for a fact of the given time. One that has outlived its TTL is a miss, and none at all is null.
     */
    @Nullable
    Found<V> read(Key key, long time) throws Exception;

    Outcome apply(KeyedChange<V> change, long time) throws Exception;

    /** Returns whether nothing is due any more. */
    boolean expire(WorkBudget budget) throws Exception;

    /** Whether a change gave its key a row or took that away. */
    enum Outcome {
        ADDED,
        REMOVED,
        NEITHER
    }

    /** Opens rows of one kind. The label names their state and metrics. */
    interface Home {
        /**
         * Opens rows that tell the listener of each key whose row expires.
         *
         * @param expendable whether old rows may go early for want of room
         */
        <V> CurrentRows<V> open(
                String label,
                TypeInformation<V> type,
                FoldRules rules,
                boolean expendable,
                PagedState.KeyVisitor onExpiry)
                throws Exception;
    }
}
