package dev.braid.join.internal.enrich;

import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Calls a user's result function, for which null means no result. A rich one gets its life cycle. */
public final class SelectedResults<I, O> extends StreamMap<I, O> {
    private static final long serialVersionUID = 1L;

    private SelectedResults(MapFunction<I, O> function) {
        super(function);
    }

    public static <I, O> SingleOutputStreamOperator<O> of(
            DataStream<I> rows, MapFunction<I, O> function, TypeInformation<O> type) {
        return rows.transform(
                "results",
                type,
                new SelectedResults<>(rows.getExecutionEnvironment().clean(function)));
    }

    @Override
    public void processElement(StreamRecord<I> row) throws Exception {
        O result = userFunction.map(row.getValue());
        if (result != null) {
            output.collect(row.replace(result));
        }
    }
}
