package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.Event;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.Wiring;
import dev.braid.join.IntervalJoin;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Each workload's join on Braid, with the settings that a user gets by default. */
final class BraidJoins {
    private BraidJoins() {}

    static Wiring inner(Duration lower, Duration upper) {
        return Wiring.of((left, right) ->
                interval(left, right, lower, upper).inner(Pair::of).output());
    }

    static Wiring left(Duration lower, Duration upper) {
        return Wiring.of((left, right) ->
                interval(left, right, lower, upper).left(Pair::of).output());
    }

    private static IntervalJoin<Event, Event> interval(
            DataStream<Event> left, DataStream<Event> right, Duration lower, Duration upper) {
        return IntervalJoin.of(left, right)
                .on(event -> event.joinKey, event -> event.joinKey)
                .between(lower, upper)
                .failOnLate()
                .uid("join");
    }
}
