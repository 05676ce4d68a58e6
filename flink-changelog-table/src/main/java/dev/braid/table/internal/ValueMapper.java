package dev.braid.table.internal;

import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Maps the values of upserts, and runs the life cycle of the user's function behind the mapping. */
final class ValueMapper<V, W> extends RichFlatMapFunction<Edit<V>, Edit<W>> {
    private static final long serialVersionUID = 1L;

    private final Function userFunction;
    private final MapFunction<V, @Nullable W> mapping;

    ValueMapper(Function userFunction, MapFunction<V, @Nullable W> mapping) {
        this.userFunction = userFunction;
        this.mapping = mapping;
    }

    @Override
    public void open(OpenContext context) throws Exception {
        FunctionUtils.setFunctionRuntimeContext(userFunction, getRuntimeContext());
        FunctionUtils.openFunction(userFunction, context);
    }

    @Override
    public void flatMap(Edit<V> edit, Collector<Edit<W>> out) throws Exception {
        out.collect(edit.withValue(edit.isUpsert() ? mapping.map(edit.row()) : null));
    }

    @Override
    public void close() throws Exception {
        FunctionUtils.closeFunction(userFunction);
    }
}
