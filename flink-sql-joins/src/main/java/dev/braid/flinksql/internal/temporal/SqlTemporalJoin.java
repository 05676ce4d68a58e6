package dev.braid.flinksql.internal.temporal;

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
 * An event-time temporal join of facts, on the left, with the versions of a table.
 *
 * @param factTime the position of the facts' event time
 * @param versionTime the position of the table's
 * @param minRetention for how long by the clock an idle key keeps its versions at least, or zero for ever
 * @param maxRetention for how long at most
 */
public record SqlTemporalJoin(
        JoinType type,
        JoinedTypes types,
        int factTime,
        int versionTime,
        GeneratedJoinCondition condition,
        long minRetention,
        long maxRetention)
        implements SqlOperator {
    static final String FACT = "fact";
    static final String TABLE = "table";

    @Override
    public StateSignature signature() {
        return new StateSignature("Flink SQL temporal join", 1, "");
    }

    @Override
    public OperatorLogic open(OperatorContext<RowData> context, TypeInformation<RowData> keys) throws Exception {
        return new SqlTemporalLogic(context, this);
    }

    @Override
    public List<String> inputs() {
        return List.of(FACT, TABLE);
    }
}
