package dev.braid.flinksql.internal.common;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.StateSignature;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;

/** An operator as Flink SQL has planned it. It travels to the cluster, where each subtask opens a logic from it. */
public interface SqlOperator extends Serializable {
    String LEFT = "left";
    String RIGHT = "right";

    StateSignature signature();

    OperatorLogic open(OperatorContext<RowData> context, TypeInformation<RowData> keys) throws Exception;

    /** The positions in the key at which a null matches nothing. At the others the comparison is null-safe. */
    default List<Integer> nullFilter() {
        return List.of();
    }

    /** The names of the inputs in metrics and messages. */
    default List<String> inputs() {
        return List.of(LEFT, RIGHT);
    }

    /** Whether its logic keeps indexes in managed memory. */
    default boolean hasIndexes() {
        return false;
    }

    static List<Integer> listOf(int[] positions) {
        return Arrays.stream(positions).boxed().toList();
    }
}
