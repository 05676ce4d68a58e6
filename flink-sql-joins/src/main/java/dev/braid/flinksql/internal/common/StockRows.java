package dev.braid.flinksql.internal.common;

import dev.braid.common.JobStoppedException;
import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorContext;
import dev.braid.engine.takeover.StockEntry;
import dev.braid.engine.takeover.StockHeir;
import dev.braid.engine.takeover.StockState;
import dev.braid.engine.takeover.StockStateType;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/** Reads the state that one of Flink SQL's join operators has left in a savepoint. */
public final class StockRows {
    private final StockState stock;
    private final List<StockHeir.Inlet<?>> inputs;

    /** Says how each state is to be read. */
    @FunctionalInterface
    public interface StateReaders {
        StockEntry.@Nullable Reader of(StockState.Declaration state, StockRows stock);
    }

    /** Reads one row out of a part of an entry. */
    @FunctionalInterface
    public interface StoredRows {
        RowData read(StockEntry entry, DataInputView part) throws Exception;
    }

    private StockRows(StockState stock, List<StockHeir.Inlet<?>> inputs) {
        this.stock = stock;
        this.inputs = inputs;
    }

    /**
     * Has the readers called if the operator is restored with such state.
     *
     * @param unneeded the states that only say when Flink frees rows. Its timers are passed over too
     * @param readers gives null for a state that it does not know, which is then refused
     */
    public static void takeOver(OperatorContext<?> context, Set<String> unneeded, StateReaders readers) {
        StockHeir heir = (stock, inputs) -> {
            var keys = (SqlKeys) inputs.get(0).keys();
            stock.read(keys::encodeStock, state -> {
                if (unneeded.contains(state.name()) || state.kind().equals(StockState.Declaration.TIMERS)) {
                    return null;
                }
                var reader = readers.of(state, new StockRows(stock, inputs));
                if (reader == null) {
                    throw stock.refusal("it holds " + JobStoppedException.quote(state.name())
                            + ", which is no part of this kind of join. Start the statement as it was before");
                }
                return reader;
            });
        };
        ((StockHeir.Host) context).onStockState(heir);
    }

    /** Throws if the stored rows are of another type. Reading one throws if the join would not find it by its key. */
    public StoredRows rows(int input, StockStateType stored, InternalTypeInfo<RowData> type) {
        TypeSerializer<RowData> rows = stored.readerFor(type.toRowSerializer());
        var keys = (SqlKeys) inputs.get(input).keys();
        return (entry, part) -> {
            RowData row = rows.deserialize(part);
            Key key = keys.keyOfStored(row);
            if (key != null && !key.equals(entry.key())) {
                throw stock.refusal("its rows were stored by another join key. Start the statement as it was before");
            }
            return row;
        };
    }
}
