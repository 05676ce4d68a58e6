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

/**
 * Converts between Braid's tables and the changelog streams of Flink's Table API.
 *
 * <pre>{@code
 * ChangelogTable<Long, Row> customers = TableRows.fromChangelog(
 *                 changelog, row -> row.<Long>getFieldAs(0), Types.LONG)
 *         .keepForever()
 *         .uid("customers");
 * DataStream<Row> back = TableRows.toChangelog(customers, "customer-rows");
 * }</pre>
 */
public final class TableRows {
    private TableRows() {}

    /**
     * Starts a table from the rows that the Table API's {@code toChangelogStream} gives. An {@code UPDATE_BEFORE}
     * counts as a delete, because its {@code UPDATE_AFTER} may have another key or never come. Ask the Table API for
     * {@code ChangelogMode.upsert()} to get none.
     *
     * @param <K> the type of the table's primary key
     * @param rows the changelog, with rows of any {@code RowKind}
     * @param key gives a row's primary key. A null key fails the running job
     * @param keyType the type of the primary key
     * @return a builder, on which you must still choose how long rows are kept
     * @throws org.apache.flink.api.common.InvalidProgramException if the function cannot be serialized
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

    /**
     * Turns a table into the rows that the Table API's {@code fromChangelogStream} reads. An update comes as an
     * {@code UPDATE_BEFORE} and an {@code UPDATE_AFTER}, so the table's rows are stored for this.
     *
     * @param table the table
     * @param uid the uid of the operator that stores the rows
     * @return the changelog, with all four kinds of row
     * @throws IllegalArgumentException if the table {@linkplain OnExpiry#FORGET forgets} expired rows, or is made from
     *     one that does
     * @throws IllegalStateException if the uid is blank, or the job is set to BATCH mode
     */
    public static DataStream<Row> toChangelog(ChangelogTable<?, Row> table, String uid) {
        return RetractLogic.wire(
                ChangeFeedTable.of(table).refuseForgetting("a changelog of rows"),
                OperatorBuilder.requireUid(uid, "changelog"));
    }
}
