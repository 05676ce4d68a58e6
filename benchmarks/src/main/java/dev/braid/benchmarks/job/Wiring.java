package dev.braid.benchmarks.job;

import dev.braid.benchmarks.feed.Event;
import java.util.function.BiFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** One engine's side of a workload: it joins the two inputs and ends in a {@link TallySink}. */
@FunctionalInterface
public interface Wiring {
    void wire(DataStream<Event> left, DataStream<Event> right);

    static Wiring of(BiFunction<DataStream<Event>, DataStream<Event>, DataStream<Pair>> join) {
        return (left, right) -> TallySink.attachTo(join.apply(left, right));
    }
}
