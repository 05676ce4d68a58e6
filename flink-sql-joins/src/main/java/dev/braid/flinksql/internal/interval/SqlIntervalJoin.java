package dev.braid.flinksql.internal.interval;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.StateSignature;
import dev.braid.flinksql.internal.common.JoinedTypes;
import dev.braid.flinksql.internal.common.SqlOperator;
import dev.braid.join.JoinType;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;
import org.jspecify.annotations.Nullable;

/**
 * An interval join.
 *
 * @param leftReach how long after a left row its last partner may be
 * @param rightReach how long after a right row its last partner may be. One of the two may be negative
 * @param times null if rows are timed by the clock, as they arrive
 */
public record SqlIntervalJoin(
        JoinType type,
        JoinedTypes types,
        long leftReach,
        long rightReach,
        @Nullable TimeColumns times,
        GeneratedJoinCondition condition,
        List<Integer> nullFilter)
        implements SqlOperator {
    /** The positions of the two inputs' event times. */
    public record TimeColumns(int left, int right) implements Serializable {}

    @Override
    public StateSignature signature() {
        return new StateSignature("Flink SQL interval join", 1, type + (times == null ? " by processing time" : ""));
    }

    @Override
    public OperatorLogic open(OperatorContext<RowData> context, TypeInformation<RowData> keys) throws Exception {
        return new SqlIntervalLogic(context, this, keys);
    }

    @Override
    public boolean hasIndexes() {
        return true;
    }
}
