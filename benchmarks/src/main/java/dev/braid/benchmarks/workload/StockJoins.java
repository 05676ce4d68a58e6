package dev.braid.benchmarks.workload;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import java.time.Duration;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;

/** The peers in Flink's DataStream API, and the floor. */
@SuppressWarnings("SameNameButDifferent") // Each of Flink's functions has its own Context.
final class StockJoins {
    private StockJoins() {}

    static JoinWiring floor() {
        return JoinWiring.of((left, right) -> left.keyBy(event -> event.joinKey)
                .connect(right.keyBy(event -> event.joinKey))
                .process(new PassOn()));
    }

    static JoinWiring intervalJoin(Duration lower, Duration upper) {
        return JoinWiring.of((left, right) -> left.keyBy(event -> event.joinKey)
                .intervalJoin(right.keyBy(event -> event.joinKey))
                .between(lower, upper)
                .process(new MakePair()));
    }

    static JoinWiring asyncIntervalJoin(Duration lower, Duration upper) {
        return JoinWiring.of((left, right) -> left.keyBy(event -> event.joinKey)
                .intervalJoin(right.keyBy(event -> event.joinKey))
                .between(lower, upper)
                .enableAsyncState()
                .process(new MakePair()));
    }

    private static final class MakePair extends ProcessJoinFunction<FeedRow, FeedRow, Pair> {
        private static final long serialVersionUID = 1;

        @Override
        public void processElement(FeedRow left, FeedRow right, Context context, Collector<Pair> out) {
            out.collect(Pair.of(left, right));
        }
    }

    private static final class PassOn extends KeyedCoProcessFunction<Long, FeedRow, FeedRow, Pair> {
        private static final long serialVersionUID = 1;

        @Override
        public void processElement1(FeedRow event, Context context, Collector<Pair> out) {
            out.collect(Pair.of(event, null));
        }

        @Override
        public void processElement2(FeedRow event, Context context, Collector<Pair> out) {
            out.collect(Pair.of(event, null));
        }
    }
}
