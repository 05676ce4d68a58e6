package dev.braid.flinksql.internal.common;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.StockStateType;
import java.util.Set;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Reads the state that one of Flink SQL's join operators has left in a savepoint. */
public final class StockRows {
    private StockRows() {}

    /**
     * Has the readers called if the operator is restored with such state.
     *
     * @param unneeded the states that only say when Flink frees rows. Its timers are passed over too
     * @param readers gives null for a state that it does not know, which is then refused
     */
    public static void takeOver(OperatorContext<?> context, Set<String> unneeded, StockState.Readers readers) {
        StockHeir heir = (stock, inputs) -> {
            var keys = (SqlKeys) inputs.get(0).keys();
            stock.read(keys::encodeStock, state -> {
                if (unneeded.contains(state.name()) || state.kind().equals(StockState.Declaration.TIMERS)) {
                    return null;
                }
                var reader = readers.of(state);
                if (reader == null) {
                    throw stock.refusal("it holds " + JobStoppedException.quote(state.name())
                            + ", which is no part of this kind of join. Start the statement as it was before");
                }
                return reader;
            });
        };
        ((StockHeir.Host) context).onStockState(heir);
    }

    /** Throws if the stored rows are of another type. */
    public static TypeSerializer<RowData> reader(StockStateType stored, InternalTypeInfo<RowData> type) {
        return stored.readerFor(type.toRowSerializer());
    }
}
