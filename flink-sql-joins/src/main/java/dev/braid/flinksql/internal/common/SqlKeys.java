package dev.braid.flinksql.internal.common;

import dev.braid.engine.keys.Key;
import dev.braid.engine.keys.KeyCodec;
import dev.braid.engine.keys.KeySource;
import dev.braid.engine.takeover.StockHeir;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.keyselector.RowDataKeySelector;
import org.jspecify.annotations.Nullable;

/**
 * Gives a row the {@link Key} of the key that Flink has planned for it. Flink compares keys by their binary form, so
 * that form is only packed, and exactly the same rows match.
 */
public final class SqlKeys implements KeySelector<RowData, Key>, KeySource, StockHeir.Keys {
    private static final long serialVersionUID = 1L;

    private final RowDataKeySelector selector;
    private final int[] nullFilter;

    /** @param nullFilter see {@link SqlOperator#nullFilter} */
    public SqlKeys(RowDataKeySelector selector, List<Integer> nullFilter) {
        this.selector = selector;
        this.nullFilter = nullFilter.stream().mapToInt(Integer::intValue).toArray();
    }

    @Override
    public Key encodeStock(Object binaryRow) {
        return Key.of(SqlKeySerializer.pack((BinaryRowData) binaryRow));
    }

    /** Rows whose key can match nothing still go to one subtask for each such key, which keeps changes in order. */
    @Override
    public Key getKey(RowData row) throws Exception {
        BinaryRowData key = (BinaryRowData) selector.getKey(row);
        return key.anyNull(nullFilter) ? Key.ofNull(key.hashCode()) : encodeStock(key);
    }

    @Override
    public @Nullable Key keyOfStored(Object row) throws Exception {
        Key key = getKey((RowData) row);
        return key.isNull() ? null : key;
    }

    @Override
    public KeyCodec<?> codec() {
        return new KeyCodec<>(new SqlKeySerializer(selector.getProducedType().toRowSerializer()));
    }

    public TypeInformation<RowData> type() {
        return new SqlKeySerializer.Type(selector.getProducedType());
    }
}
