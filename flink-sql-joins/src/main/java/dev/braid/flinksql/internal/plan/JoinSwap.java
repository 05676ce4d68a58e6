package dev.braid.flinksql.internal.plan;

import dev.braid.engine.operator.OperatorSwap;
import dev.braid.flinksql.internal.common.SqlJoin;
import dev.braid.flinksql.internal.common.SqlKeys;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.keyselector.BinaryRowDataKeySelector;
import org.apache.flink.table.runtime.keyselector.EmptyRowDataKeySelector;
import org.apache.flink.table.runtime.keyselector.RowDataKeySelector;
import org.jspecify.annotations.Nullable;

/** The replacement of one join's operator. All that can fail is done before anything is changed. */
final class JoinSwap {
    private JoinSwap() {}

    /** Returns the change, to be run once. */
    @SuppressWarnings("unchecked") // The operators that the reader knows take and give RowData.
    static Runnable prepare(Transformation<?> planned) throws NotReplaceable {
        if (!(planned instanceof TwoInputTransformation<?, ?, ?> pair
                && pair.getOperatorFactory() instanceof SimpleOperatorFactory<?> factory)) {
            throw new NotReplaceable("Flink has planned it as a step of a form that Braid does not know");
        }
        SqlJoin join = StockJoinReader.read(factory.getOperator());
        var step = (TwoInputTransformation<RowData, RowData, RowData>) pair;
        var left = new OperatorSwap.Port<>(join.firstInput(), keys(step.getStateKeySelector1(), join));
        var right = new OperatorSwap.Port<>(join.secondInput(), keys(step.getStateKeySelector2(), join));
        OperatorSwap<RowData, RowData> swap;
        try {
            swap = new OperatorSwap<>(step);
        } catch (NoSuchFieldException e) {
            throw new NotReplaceable("Flink's TwoInputTransformation has no field " + e.getMessage());
        }
        if (!swap.canShuffle()) {
            throw new NotReplaceable("its inputs are not shuffled by the join's key just before it");
        }
        SqlKeys keys = left.keys();
        return () -> {
            if (join.hasIndexes()) {
                swap.claimIndexes();
            }
            swap.apply(join.signature(), left, right, context -> join.open(context, keys.type()));
        };
    }

    private static SqlKeys keys(@Nullable KeySelector<RowData, ?> selector, SqlJoin join) throws NotReplaceable {
        if (selector instanceof BinaryRowDataKeySelector || selector instanceof EmptyRowDataKeySelector) {
            return new SqlKeys((RowDataKeySelector) selector, join.nullFilter());
        }
        throw new NotReplaceable("its keys are made in a way that Braid does not know");
    }
}
