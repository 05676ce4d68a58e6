package dev.braid.view.internal;

import dev.braid.view.Weighted;
import java.io.Serializable;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.Function;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.util.Collector;

/** The operators without state. Each applies a user's function to a row, and keeps the row's weight and step. */
public final class RowWise<T, R> extends RichFlatMapFunction<Weighted<T>, Weighted<R>> {
    private static final long serialVersionUID = 1L;

    private final Function function;
    private final Body<T, R> body;

    private RowWise(Function function, Body<T, R> body) {
        this.function = function;
        this.body = body;
    }

    public static <T, R> RowWise<T, R> map(MapFunction<T, R> function) {
        return new RowWise<>(
                function, (change, out) -> out.collect(Weighted.of(function.map(change.row()), change.weight())));
    }

    public static <T> RowWise<T, T> filter(FilterFunction<T> function) {
        return new RowWise<>(function, (change, out) -> {
            if (function.filter(change.row())) {
                out.collect(change);
            }
        });
    }

    public static <T, R> RowWise<T, R> flatMap(FlatMapFunction<T, R> function) {
        return new RowWise<>(
                function, (change, out) -> function.flatMap(change.row(), new Weighing<>(out, change.weight())));
    }

    @Override
    public void open(OpenContext context) throws Exception {
        FunctionUtils.setFunctionRuntimeContext(function, getRuntimeContext());
        FunctionUtils.openFunction(function, context);
    }

    @Override
    public void flatMap(Weighted<T> change, Collector<Weighted<R>> out) throws Exception {
        body.apply(change, out);
    }

    @Override
    public void close() throws Exception {
        FunctionUtils.closeFunction(function);
    }

    private interface Body<T, R> extends Serializable {
        void apply(Weighted<T> change, Collector<Weighted<R>> out) throws Exception;
    }

    private record Weighing<R>(Collector<Weighted<R>> out, long weight) implements Collector<R> {
        @Override
        public void collect(R row) {
            out.collect(Weighted.of(row, weight));
        }

        @Override
        public void close() {}
    }
}
