package dev.braid.benchmarks.job;

import dev.braid.benchmarks.feed.FeedRow;
import java.util.function.BiFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** One engine's side of a workload: it joins the two inputs and ends in a {@link TallySink}. */
@FunctionalInterface
public interface JoinWiring {
    void wire(DataStream<FeedRow> left, DataStream<FeedRow> right);

    static JoinWiring of(BiFunction<DataStream<FeedRow>, DataStream<FeedRow>, DataStream<Pair>> join) {
        return (left, right) -> TallySink.attachTo(join.apply(left, right));
    }
}
