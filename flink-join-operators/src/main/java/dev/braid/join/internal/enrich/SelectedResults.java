package dev.braid.join.internal.enrich;

import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.WrappingFunction;
import org.apache.flink.util.Collector;

/** Calls a user's result function, for which null means no result. A rich one gets its life cycle. */
public final class SelectedResults<I, O> extends WrappingFunction<MapFunction<I, O>> implements FlatMapFunction<I, O> {
    private static final long serialVersionUID = 1L;

    public SelectedResults(MapFunction<I, O> function) {
        super(function);
    }

    @Override
    public void flatMap(I row, Collector<O> out) throws Exception {
        O result = wrappedFunction.map(row);
        if (result != null) {
            out.collect(result);
        }
    }
}
