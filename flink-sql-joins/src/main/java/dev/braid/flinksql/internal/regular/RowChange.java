package dev.braid.flinksql.internal.regular;

import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** A change whose kind has been taken out of its row, where it would make equal rows differ in their bytes. */
record RowChange(RowData row, RowKind kind) {
    static RowChange takenFrom(RowData row) {
        RowKind kind = row.getRowKind();
        row.setRowKind(RowKind.INSERT);
        return new RowChange(row, kind);
    }

    boolean adds() {
        return kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER;
    }
}
