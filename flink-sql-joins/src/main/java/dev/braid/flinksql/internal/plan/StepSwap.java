package dev.braid.flinksql.internal.plan;

import dev.braid.engine.operator.OperatorSwap;
import dev.braid.flinksql.internal.common.SqlKeys;
import dev.braid.flinksql.internal.common.SqlOperator;
import dev.braid.flinksql.internal.normalize.SqlNormalize;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.keyselector.BinaryRowDataKeySelector;
import org.apache.flink.table.runtime.keyselector.EmptyRowDataKeySelector;
import org.apache.flink.table.runtime.keyselector.RowDataKeySelector;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** The replacement of one step's operator. All that can fail is done before anything is changed. */
final class StepSwap {
    private StepSwap() {}

    /**
     * Returns the change, to be run once.
     *
     * @param feedsVersions see {@link VersionFeeds}
     */
    @SuppressWarnings("unchecked") // The operators that the reader knows take and give RowData.
    static Runnable prepare(Transformation<?> step, boolean feedsVersions) throws NotReplaceable {
        OperatorSwap<RowData, RowData> swap;
        try {
            swap = OperatorSwap.of((Transformation<RowData>) step);
        } catch (NoSuchFieldException e) {
            throw new NotReplaceable("Flink's " + step.getClass().getSimpleName() + " has no field " + e.getMessage());
        }
        if (swap == null || !(swap.planned() instanceof SimpleOperatorFactory<?> factory)) {
            throw new NotReplaceable("Flink has planned it as a step of a form that Braid does not know");
        }
        SqlOperator planned = StockOperatorReader.read(factory.getOperator());
        SqlOperator operator = feedsVersions && planned instanceof SqlNormalize normalize
                ? normalize.forVersions(((InternalTypeInfo<?>) step.getOutputType()).toRowType())
                : planned;
        if (!swap.canShuffle()) {
            throw new NotReplaceable("its input is not shuffled by its key just before it");
        }
        List<OperatorSwap.Port<RowData, SqlKeys>> ports = new ArrayList<>();
        for (KeySelector<RowData, ?> keys : swap.plannedKeys()) {
            if (!(keys instanceof BinaryRowDataKeySelector || keys instanceof EmptyRowDataKeySelector)) {
                throw new NotReplaceable("its keys are made in a way that Braid does not know");
            }
            ports.add(new OperatorSwap.Port<>(
                    operator.inputs().get(ports.size()),
                    new SqlKeys((RowDataKeySelector) keys, operator.nullFilter())));
        }
        var keyType = ports.get(0).keys().type();
        return () -> {
            if (operator.hasIndexes()) {
                swap.claimIndexes();
            }
            swap.apply(operator.signature(), keyType, ports, context -> operator.open(context, keyType));
        };
    }
}
