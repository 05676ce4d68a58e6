package dev.braid.flinksql.internal.regular;

import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.operator.OperatorLogic;
import dev.braid.engine.state.StateSignature;
import dev.braid.flinksql.internal.common.JoinedTypes;
import dev.braid.flinksql.internal.common.SqlOperator;
import dev.braid.join.JoinType;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedJoinCondition;

/**
 * A join of two changelogs without bounds on time.
 *
 * @param batchSize the most changes in a mini-batch, or zero if each is joined as it comes
 */
public record SqlRegularJoin(
        JoinType type,
        JoinedTypes types,
        ChangelogSide left,
        ChangelogSide right,
        GeneratedJoinCondition condition,
        List<Integer> nullFilter,
        long batchSize)
        implements SqlOperator {
    @Override
    public StateSignature signature() {
        return new StateSignature(
                "Flink SQL regular join", 1, type + ", left " + left.describe() + ", right " + right.describe());
    }

    @Override
    public OperatorLogic open(OperatorContext<RowData> context, TypeInformation<RowData> keys) throws Exception {
        return new SqlRegularLogic(context, this);
    }
}
