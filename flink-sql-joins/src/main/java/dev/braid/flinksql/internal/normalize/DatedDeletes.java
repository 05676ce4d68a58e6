package dev.braid.flinksql.internal.normalize;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/**
 * Gives a delete its own time. Flink sends the old row in its place, with that row's time, and a temporal join then
 * takes the version for one that never held. The time may be computed from any columns further on, so the delete keeps
 * every field that it has, such as its record's timestamp, and takes only the others from the old row.
 */
final class DatedDeletes extends NormalizeFunctions.OfOneInput {
    private static final long serialVersionUID = 1L;

    private final KeyedCoProcessFunction<RowData, RowData, RowData, RowData> function;
    private final RowData.FieldGetter[] fields;

    DatedDeletes(KeyedCoProcessFunction<RowData, RowData, RowData, RowData> function, RowType rows) {
        this.function = function;
        this.fields = new RowData.FieldGetter[rows.getFieldCount()];
        // A delete may have nulls where the type allows none.
        Arrays.setAll(fields, at -> RowData.createFieldGetter(rows.getTypeAt(at).copy(true), at));
    }

    @Override
    public void open(OpenContext context) throws Exception {
        function.setRuntimeContext(getRuntimeContext());
        function.open(context);
    }

    @Override
    public void processElement1(RowData change, Context context, Collector<RowData> out) throws Exception {
        if (RowDataUtil.isAccumulateMsg(change)) {
            function.processElement1(change, context, out);
            return;
        }
        List<RowData> deleted = new ArrayList<>(1);
        function.processElement1(change, context, new ListCollector<>(deleted));
        for (RowData old : deleted) {
            GenericRowData dated = new GenericRowData(old.getRowKind(), fields.length);
            for (int at = 0; at < fields.length; at++) {
                dated.setField(at, fields[at].getFieldOrNull(change.isNullAt(at) ? old : change));
            }
            out.collect(dated);
        }
    }

    @Override
    public void close() throws Exception {
        function.close();
    }
}
