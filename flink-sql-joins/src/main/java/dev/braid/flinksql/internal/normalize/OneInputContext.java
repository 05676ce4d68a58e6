package dev.braid.flinksql.internal.normalize;

import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** The context of a function with two inputs, as one with a single input takes it. */
final class OneInputContext extends KeyedProcessFunction<RowData, RowData, RowData>.Context {
    private final KeyedCoProcessFunction<RowData, RowData, RowData, RowData>.Context context;

    OneInputContext(
            KeyedProcessFunction<RowData, RowData, RowData> function,
            KeyedCoProcessFunction<RowData, RowData, RowData, RowData>.Context context) {
        function.super();
        this.context = context;
    }

    @Override
    public Long timestamp() {
        return context.timestamp();
    }

    @Override
    public TimerService timerService() {
        return context.timerService();
    }

    @Override
    public <X> void output(OutputTag<X> tag, X value) {
        context.output(tag, value);
    }

    @Override
    public RowData getCurrentKey() {
        return context.getCurrentKey();
    }
}
