package dev.braid.engine.takeover;

import dev.braid.engine.keys.Key;
import dev.braid.engine.operator.OperatorLogic;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.functions.KeySelector;

/** The part of an operator's logic that puts stock state into its own. */
@FunctionalInterface
public interface StockHeir {
    /** Called once the logic has opened, with its state empty, and before any row, watermark or timer. */
    void inherit(StockState stock, List<Inlet<?>> inputs) throws Exception;

    /** One input of the operator. */
    record Inlet<T>(KeySelector<T, Key> keys, TypeSerializer<T> rows, OperatorLogic.RowReceiver<T> receiver) {}

    /** A key selector that takes the keys of Flink's operator as they are, null parts included. */
    interface Keys {
        Key encodeStock(Object key) throws IOException;
    }

    /** An operator that may be restored with stock state. */
    interface Host {
        /** The heir is called only if it is. */
        void onStockState(StockHeir heir);
    }
}
