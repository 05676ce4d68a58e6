package dev.braid.join.internal.search;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.join.internal.JoinSide;
import dev.braid.join.internal.OnLate;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/**
 * What the operators of both joins know of a search.
 *
 * @param hasColumn whether the keys are the user's, and not those of {@link TableCopies}
 * @param crowdsOneSubtask whether a parallel job has not said how to spread ranges without an equal key
 */
record SearchPlan<F, V>(
        JoinSide<F> facts,
        KeySelector<F, Key> keys,
        TypeInformation<?> keyType,
        TypeInformation<V> valueType,
        @Nullable RangeColumns<F, V> range,
        OnLate late,
        boolean hasColumn,
        boolean crowdsOneSubtask)
        implements Serializable {
    /** Opens the table in keyed state. It must come before the joiner is opened. */
    SearchedRows<F, V> openPartitioned(OperatorContext<?> context) throws Exception {
        if (!hasColumn) {
            context.withholdKeyedState();
        }
        if (crowdsOneSubtask && context.storage().groups().owns(new TableCopies(1, 1).keyFor(null))) {
            context.warnings()
                    .warn(
                            "one copy",
                            () -> "its ranges have no equal key, so this subtask answers every fact. To spread the"
                                    + " work, call copies(n) or, in a lookup, broadcast(maxRows), under a new uid");
        }
        return new SearchedRows<>(context, PagedEntries.in(context), valueType, range);
    }
}
