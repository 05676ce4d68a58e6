package dev.braid.flinksql.internal.common;

import dev.braid.common.Times;
import dev.braid.engine.operator.OperatorContext;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Emits results as Flink SQL's operators do: in one reused object, and with their times in columns alone. */
public final class JoinedRows {
    private final OperatorContext<RowData> context;
    private final JoinedRowData joined = new JoinedRowData();
    private final RowData noLeft;
    private final RowData noRight;

    public JoinedRows(OperatorContext<RowData> context, JoinedTypes types) {
        this.context = context;
        this.noLeft = new GenericRowData(types.left().toRowType().getFieldCount());
        this.noRight = new GenericRowData(types.right().toRowType().getFieldCount());
    }

    /** A missing side is padded with nulls. */
    public void emit(RowKind kind, @Nullable RowData left, @Nullable RowData right) {
        joined.setRowKind(kind);
        context.emit(joined.replace(left == null ? noLeft : left, right == null ? noRight : right), Times.START);
    }
}
