package dev.braid.e2e.takeover;

import dev.braid.e2e.takeover.MovingJob.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.TimeDomain;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Uses every kind of state and timer, and gives results that do not depend on arrival: a line for each row from
 * operator state, and for each key one line from a processing-time timer and two from an event-time timer.
 */
@SuppressWarnings("NullAway.Init") // open() fills the fields.
final class EveryState extends KeyedCoProcessFunction<String, Event, Event, String> implements CheckpointedFunction {
    static final int LINES_PER_KEY = 3;
    private static final long serialVersionUID = 1L;

    private final Duration ttl;
    private transient List<States> both;
    private transient ListState<Long> seen;

    EveryState(Duration ttl) {
        this.ttl = ttl;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        seen = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("seen", Types.LONG));
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {}

    @Override
    public void open(OpenContext context) {
        both = List.of(new States("kept", null), new States("ageing", ttl));
    }

    @Override
    public void processElement1(Event row, Context context, Collector<String> out) throws Exception {
        take(row, true, context);
    }

    @Override
    public void processElement2(Event row, Context context, Collector<String> out) throws Exception {
        take(row, false, context);
    }

    private void take(Event row, boolean isLeft, Context context) throws Exception {
        if (row.time() > MovingJob.LAST_TIME) {
            return;
        }
        if (both.get(0).count.value() == null) {
            context.timerService()
                    .registerProcessingTimeTimer(context.timerService().currentProcessingTime() + 1500);
            context.timerService().registerEventTimeTimer(MovingJob.LAST_TIME);
        }
        seen.add(row.id());
        for (States states : both) {
            states.add(row, isLeft);
        }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
        if (context.timeDomain() == TimeDomain.PROCESSING_TIME) {
            out.collect("clock " + context.getCurrentKey());
            return;
        }
        for (States states : both) {
            out.collect(states.name + " " + context.getCurrentKey() + " " + states.describe());
        }
        seen.get().forEach(id -> out.collect("seen " + id));
        seen.clear();
    }

    /** One state of each kind. */
    private final class States {
        final String name;
        final ValueState<Long> count;
        private final @Nullable Duration life;
        private final ListState<Event> lefts;
        private final MapState<Long, Event> rights;
        private final ReducingState<Long> latest;
        private final AggregatingState<Event, String> sum;

        States(String name, @Nullable Duration life) {
            this.name = name;
            this.life = life;
            var runtime = getRuntimeContext();
            count = runtime.getState(aged(new ValueStateDescriptor<>(name + "-count", Types.LONG)));
            lefts = runtime.getListState(aged(new ListStateDescriptor<>(name + "-lefts", Event.class)));
            rights = runtime.getMapState(aged(new MapStateDescriptor<>(name + "-rights", Long.class, Event.class)));
            latest = runtime.getReducingState(
                    aged(new ReducingStateDescriptor<Long>(name + "-latest", Math::max, Types.LONG)));
            sum = runtime.getAggregatingState(
                    aged(new AggregatingStateDescriptor<>(name + "-sum", new SumOfIds(), Types.LONG)));
        }

        private <D extends StateDescriptor<?, ?>> D aged(D descriptor) {
            if (life != null) {
                descriptor.enableTimeToLive(StateTtlConfig.newBuilder(life).build());
            }
            return descriptor;
        }

        void add(Event row, boolean isLeft) throws Exception {
            Long before = count.value();
            count.update(before == null ? 1 : before + 1);
            latest.add(row.time());
            sum.add(row);
            if (isLeft) {
                lefts.add(row);
            } else {
                rights.put(row.id(), row);
            }
        }

        /** A key's left rows share a partition, so their order is fixed. */
        String describe() throws Exception {
            List<String> rows = new ArrayList<>();
            rights.entries().forEach(entry -> rows.add(entry.getKey() + "=" + entry.getValue()));
            rows.sort(null);
            lefts.get().forEach(row -> rows.add(row.toString()));
            return count.value() + " " + latest.get() + " " + sum.get() + " " + rows;
        }
    }

    private static final class SumOfIds implements AggregateFunction<Event, Long, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(Event row, Long sum) {
            return sum + row.id();
        }

        @Override
        public String getResult(Long sum) {
            return "sum=" + sum;
        }

        @Override
        public Long merge(Long one, Long other) {
            return one + other;
        }
    }
}
