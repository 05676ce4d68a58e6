package dev.braid.view.internal;

import dev.braid.engine.operator.StatelessFunction;
import dev.braid.view.Weighted;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.util.Collector;

/** The operators without state. Each applies a user's function to a row, and keeps the row's weight and step. */
public final class RowWise {

    private RowWise() {}

    public static <T, R> StatelessFunction<Weighted<T>, Weighted<R>> map(MapFunction<T, R> function) {
        return new StatelessFunction<>(
                (change, out) -> out.collect(Weighted.of(function.map(change.row()), change.weight())), function);
    }

    public static <T> StatelessFunction<Weighted<T>, Weighted<T>> filter(FilterFunction<T> function) {
        return new StatelessFunction<>(
                (change, out) -> {
                    if (function.filter(change.row())) {
                        out.collect(change);
                    }
                },
                function);
    }

    public static <T, R> StatelessFunction<Weighted<T>, Weighted<R>> flatMap(FlatMapFunction<T, R> function) {
        return new StatelessFunction<>(
                (change, out) -> function.flatMap(change.row(), new Weighing<>(out, change.weight())), function);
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
