package dev.braid.benchmarks.soak;

import dev.braid.benchmarks.feed.FeedRow;
import dev.braid.benchmarks.job.JoinWiring;
import dev.braid.benchmarks.job.Pair;
import dev.braid.ttl.EventTimeTtl;
import dev.braid.ttl.Retention;
import dev.braid.ttl.TtlDescriptors;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Users' functions that put each left row into every kind of TTL state, and never look at it again. */
@SuppressWarnings({"NullAway.Init", "SameNameButDifferent"}) // open() fills the fields.
final class Keepers {
    private static final TypeInformation<FeedRow> EVENT = Types.POJO(FeedRow.class);

    private Keepers() {}

    static JoinWiring byEventTime(Retention retention) {
        return JoinWiring.of(
                (left, right) -> EventTimeTtl.process(left.keyBy(event -> event.joinKey), new ByEventTime(retention)));
    }

    static JoinWiring byClock(Retention retention) {
        return JoinWiring.of((left, right) -> left.keyBy(event -> event.joinKey).process(new ByClock(retention)));
    }

    private static final class ByEventTime extends KeyedProcessFunction<Long, FeedRow, Pair> {
        private static final long serialVersionUID = 1;

        private final Retention retention;
        private transient ValueState<FeedRow> value;
        private transient ListState<FeedRow> list;
        private transient MapState<Long, FeedRow> map;
        private transient long held;

        ByEventTime(Retention retention) {
            this.retention = retention;
        }

        @Override
        public void open(OpenContext context) {
            EventTimeTtl<Long, Pair> states = EventTimeTtl.of(this);
            value = states.value("value", EVENT, retention, (row, expiry) -> held--);
            list = states.list("list", EVENT, retention, (row, expiry) -> held--);
            map = states.map("map", Types.LONG, EVENT, retention, (entry, expiry) -> held--);
            getRuntimeContext().getMetricGroup().<Long, Gauge<Long>>gauge("rowsHeld", () -> held);
        }

        @Override
        public void processElement(FeedRow event, Context context, Collector<Pair> out) throws Exception {
            value.update(event);
            list.add(event);
            map.put(event.id, event);
            held += 3;
        }
    }

    private static final class ByClock extends KeyedProcessFunction<Long, FeedRow, Pair> {
        private static final long serialVersionUID = 1;

        private final Retention retention;
        private transient ValueState<FeedRow> value;
        private transient ListState<FeedRow> list;
        private transient MapState<Long, FeedRow> map;
        private transient ReducingState<FeedRow> reducing;
        private transient AggregatingState<FeedRow, FeedRow> aggregating;

        ByClock(Retention retention) {
            this.retention = retention;
        }

        @Override
        public void open(OpenContext context) {
            RuntimeContext states = getRuntimeContext();
            value = states.getState(TtlDescriptors.value("value", EVENT, retention));
            list = states.getListState(TtlDescriptors.list("list", EVENT, retention));
            map = states.getMapState(TtlDescriptors.map("map", Types.LONG, EVENT, retention));
            reducing =
                    states.getReducingState(TtlDescriptors.reducing("reducing", (old, last) -> last, EVENT, retention));
            aggregating =
                    states.getAggregatingState(TtlDescriptors.aggregating("aggregating", new Last(), EVENT, retention));
        }

        @Override
        public void processElement(FeedRow event, Context context, Collector<Pair> out) throws Exception {
            value.update(event);
            list.add(event);
            map.put(event.id, event);
            reducing.add(event);
            aggregating.add(event);
        }
    }

    private static final class Last implements AggregateFunction<FeedRow, FeedRow, FeedRow> {
        private static final long serialVersionUID = 1;

        @Override
        public FeedRow createAccumulator() {
            return new FeedRow();
        }

        @Override
        public FeedRow add(FeedRow event, FeedRow last) {
            return event;
        }

        @Override
        public FeedRow getResult(FeedRow last) {
            return last;
        }

        @Override
        public FeedRow merge(FeedRow first, FeedRow second) {
            return second;
        }
    }
}
