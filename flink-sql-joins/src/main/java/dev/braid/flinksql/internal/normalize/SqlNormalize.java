package dev.braid.flinksql.internal.normalize;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.StateSignature;
import dev.braid.flinksql.internal.common.SqlOperator;
import dev.braid.join.spi.PlainFunctions;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * A {@code ChangelogNormalize}. It holds a whole table, and would cost more than the join that it feeds. Flink's own
 * function runs unchanged, and only its state is in the engine.
 *
 * @param batchSize the most changes in a mini-batch, or zero if each is handled as it comes
 */
public record SqlNormalize(KeyedCoProcessFunction<RowData, RowData, RowData, RowData> function, long batchSize)
        implements SqlOperator {
    /**
     * This operator for rows that only temporal joins read. Those need every version, and the time at which each ends.
     * So no batch folds them, and deletes are dated.
     */
    public SqlNormalize forVersions(RowType rows) {
        return new SqlNormalize(new DatedDeletes(function, rows), 0);
    }

    @Override
    public StateSignature signature() {
        return new StateSignature("Flink SQL changelog normalize", 1, "");
    }

    @Override
    public OperatorLogic open(OperatorContext<RowData> context, TypeInformation<RowData> keys) throws Exception {
        OperatorLogic hosted = PlainFunctions.open(context, function, keys);
        return batchSize == 0 ? hosted : new LastChangesLogic(hosted, batchSize);
    }

    @Override
    public List<String> inputs() {
        return List.of("table");
    }

    @Override
    public boolean hasIndexes() {
        return true;
    }
}
