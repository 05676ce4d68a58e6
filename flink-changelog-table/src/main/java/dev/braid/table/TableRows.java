package dev.braid.table;

import dev.braid.engine.operator.OperatorBuilder;
import dev.braid.engine.operator.UserCode;
import dev.braid.table.internal.RetractLogic;
import dev.braid.table.spi.ChangeFeedTable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Converts between tables and the changelog rows of Flink's Table API. */
public final class TableRows {
    private TableRows() {}

    /**
     * Reads what {@code toChangelogStream} gives. An {@code UPDATE_BEFORE} counts as a delete, because its
     * {@code UPDATE_AFTER} may have another key or never come; ask for {@code ChangelogMode.upsert()} to have none.
     */
    public static <K> TableBuilder<K, Row> fromChangelog(
            DataStream<Row> rows, KeySelector<Row, K> key, TypeInformation<K> keyType) {
        UserCode.shippable(key, "key selector", rows);
        return TableBuilder.of(rows, keyType, rows.getType(), row -> {
            if (row.getKind() == RowKind.DELETE || row.getKind() == RowKind.UPDATE_BEFORE) {
                return Change.delete(key.getKey(row));
            }
            Row plain = Row.copy(row);
            plain.setKind(RowKind.INSERT);
            return Change.upsert(key.getKey(plain), plain);
        });
    }

    /** Gives what {@code fromChangelogStream} reads: all four kinds of row. It stores the table, under the uid. */
    public static DataStream<Row> toChangelog(ChangelogTable<?, Row> table, String uid) {
        return RetractLogic.wire(
                ChangeFeedTable.of(table).refuseForgetting("a changelog of rows"),
                OperatorBuilder.requireUid(uid, "changelog"));
    }
}
