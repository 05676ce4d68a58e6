package dev.braid.join.internal.functions;

import dev.braid.join.JoinPredicate;
import dev.braid.join.JoinType;
import dev.braid.join.Joiner;
import dev.braid.join.Overflow;
import dev.braid.join.RowBuffer;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What the builder of any join of two streams hands to its function. */
public record StreamJoinPlan<L, R, O>(
        JoinType type,
        @Nullable JoinPredicate<L, R> predicate,
        Joiner<L, R, O> joiner,
        boolean oneToOne,
        long maxRowsPerKey,
        Overflow overflow)
        implements Serializable {
    public static final long NO_CAP = Long.MAX_VALUE;

    /** Whether the row that is being processed has been set aside, because its key is at the cap. */
    boolean overflows(RowBuffer<?> rows) throws Exception {
        return maxRowsPerKey != NO_CAP && rows.setAsideIfFull(maxRowsPerKey, overflow);
    }
}
