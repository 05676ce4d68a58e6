package dev.braid.join;

import dev.braid.ttl.EventTimeTtl;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.AppendingState;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.TimerService;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * A function that does a few random things in each call, with every kind of state and timer, and emits all that it
 * reads. What it does follows from its seed, its key and its row or timer alone, so any operator gets the same calls.
 */
final class RandomFunction extends KeyedCoProcessFunction<String, String, String, String> {
    static final OutputTag<String> SIDE = new OutputTag<>("side", Types.STRING);
    private static final long serialVersionUID = 1L;

    /** No TTL, one since the last write, one since the last access and, if asked for, one of event time. */
    private final int variants;

    private final long seed;
    private final boolean mapsAreSorted;
    private transient Counter calls;
    private transient ValueState<String> eventValue;
    private transient ListState<String> eventList;
    private transient MapState<Long, String> eventMap;

    /** Flink's maps are sorted on RocksDB alone. */
    RandomFunction(long seed, boolean usesEventTimeTtl, boolean mapsAreSorted) {
        this.seed = seed;
        this.variants = usesEventTimeTtl ? 4 : 3;
        this.mapsAreSorted = mapsAreSorted;
    }

    @Override
    public void open(OpenContext context) {
        calls = getRuntimeContext().getMetricGroup().counter("calls");
        if (variants == 4) {
            Retention life = Retention.eventTime(Duration.ofMillis(40));
            EventTimeTtl<String, String> ttl = EventTimeTtl.of(this);
            eventValue = ttl.value("ev", Types.STRING, life, (value, at) -> at.collect(at.key() + " lost " + value));
            eventList = ttl.list("el", Types.STRING, life.sinceLastAccess());
            eventMap = ttl.map("em", Types.LONG, Types.STRING, life);
        }
    }

    @Override
    public void processElement1(String row, Context context, Collector<String> out) throws Exception {
        act("left " + row, context, out);
    }

    @Override
    public void processElement2(String row, Context context, Collector<String> out) throws Exception {
        act("right " + row, context, out);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
        act(context.timeDomain() + " " + time, context, out);
    }

    private void act(String cause, Context context, Collector<String> out) throws Exception {
        calls.inc();
        TimerService timers = context.timerService();
        Random random =
                new Random(new SplittableRandom(seed ^ (context.getCurrentKey() + cause).hashCode()).nextLong());
        StringBuilder seen = new StringBuilder(context.getCurrentKey() + " " + cause + " at " + context.timestamp()
                + " under " + timers.currentWatermark() + ":");
        for (int steps = 1 + random.nextInt(5); steps > 0; steps--) {
            int variant = random.nextInt(variants);
            Object read = switch (random.nextInt(5)) {
                case 0 -> value(variant, random);
                case 1 -> list(variant, random);
                case 2 -> map(variant, random);
                case 3 -> reducing(variant % 3, random);
                default -> aggregating(variant % 3, random);
            };
            seen.append(' ').append(read);
        }
        setTimers(context, random);
        if (random.nextInt(5) == 0) {
            context.output(SIDE, seen.toString());
        } else {
            out.collect(seen.toString());
        }
    }

    /** A timer sets fewer than one more, on average. Times are coarse, so that some are set twice or deleted. */
    private static void setTimers(Context context, Random random) {
        TimerService timers = context.timerService();
        Long stamp = context.timestamp();
        long near = stamp == null || stamp == Long.MIN_VALUE || stamp == Long.MAX_VALUE ? 0 : stamp;
        long time = (near / 5 + 1 + random.nextInt(8)) * 5;
        long clock = (timers.currentProcessingTime() / 5 + 1 + random.nextInt(8)) * 5;
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> timers.registerEventTimeTimer(time);
            case 4, 5 -> timers.registerProcessingTimeTimer(clock);
            case 6, 7 -> timers.deleteEventTimeTimer(time);
            case 8 -> timers.deleteProcessingTimeTimer(clock);
            case 9 -> {
                if (!(context instanceof KeyedCoProcessFunction<?, ?, ?, ?>.OnTimerContext)) {
                    timers.registerEventTimeTimer(random.nextBoolean() ? Long.MAX_VALUE : near - 30);
                }
            }
            default -> {}
        }
    }

    private Object value(int variant, Random random) throws Exception {
        ValueState<String> state = variant == 3
                ? eventValue
                : getRuntimeContext()
                        .getState(withTtl(new ValueStateDescriptor<>("v" + variant, Types.STRING), variant));
        switch (random.nextInt(7)) {
            case 0, 1, 2 -> state.update(text(random));
            case 3 -> state.clear();
            default -> {
                return state.value();
            }
        }
        return "-";
    }

    private Object list(int variant, Random random) throws Exception {
        ListState<String> state = variant == 3
                ? eventList
                : getRuntimeContext()
                        .getListState(withTtl(new ListStateDescriptor<>("l" + variant, Types.STRING), variant));
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> state.add(text(random));
            case 4, 5 -> state.addAll(List.of(text(random), text(random), text(random)));
            case 6 -> state.update(random.nextBoolean() ? List.of() : List.of(text(random), text(random)));
            case 7 -> state.clear();
            default -> {
                List<String> all = new ArrayList<>();
                state.get().forEach(all::add);
                return all;
            }
        }
        return "-";
    }

    private Object map(int variant, Random random) throws Exception {
        MapState<Long, String> state = variant == 3
                ? eventMap
                : getRuntimeContext()
                        .getMapState(
                                withTtl(new MapStateDescriptor<>("m" + variant, Types.LONG, Types.STRING), variant));
        long key = random.nextInt(8) - 2;
        switch (random.nextInt(16)) {
            case 0, 1, 2, 3 -> state.put(key, text(random));
            case 4 -> state.put(key, null);
            case 5 ->
                state.putAll(LongStream.range(0, random.nextInt(4) == 0 ? 150 : 3)
                        .boxed()
                        .collect(Collectors.toMap(each -> each, each -> "p" + each % 3)));
            case 6 -> state.remove(key);
            case 7 -> state.clear();
            case 8, 9 -> {
                return state.get(key) + "/" + state.contains(key);
            }
            case 10 -> {
                // Under a TTL, Flink's answer depends on whether clean-up has come.
                return variant == 0 && state.isEmpty();
            }
            case 11 -> {
                return shown(state.keys()) + shown(state.values());
            }
            default -> {
                return rewrite(state, random.nextInt(4));
            }
        }
        return "-";
    }

    private String rewrite(MapState<Long, String> state, int remainder) throws Exception {
        List<String> entries = new ArrayList<>();
        for (Iterator<Map.Entry<Long, String>> all = state.iterator(); all.hasNext(); ) {
            Map.Entry<Long, String> entry = all.next();
            entries.add(entry.getKey() + "=" + entry.getValue());
            if (Math.floorMod(entry.getKey(), 5) == remainder) {
                all.remove();
            } else if (Math.floorMod(entry.getKey(), 5) == remainder + 1) {
                entry.setValue("set");
            }
        }
        return shown(entries);
    }

    private String shown(Iterable<?> parts) {
        Stream<String> texts = StreamSupport.stream(parts.spliterator(), false).map(String::valueOf);
        return (mapsAreSorted ? texts : texts.sorted()).toList().toString();
    }

    private Object reducing(int variant, Random random) throws Exception {
        var descriptor = new ReducingStateDescriptor<>("r" + variant, (Long a, Long b) -> 31 * a + b, Types.LONG);
        return append(getRuntimeContext().getReducingState(withTtl(descriptor, variant)), random);
    }

    private Object aggregating(int variant, Random random) throws Exception {
        var descriptor = new AggregatingStateDescriptor<>("a" + variant, new Digits(), Types.STRING);
        return append(getRuntimeContext().getAggregatingState(withTtl(descriptor, variant)), random);
    }

    private static Object append(AppendingState<Long, ?> state, Random random) throws Exception {
        switch (random.nextInt(8)) {
            case 0, 1, 2, 3 -> state.add((long) random.nextInt(10));
            case 4 -> state.clear();
            default -> {
                return state.get();
            }
        }
        return "-";
    }

    private static <D extends StateDescriptor<?, ?>> D withTtl(D descriptor, int variant) {
        if (variant > 0) {
            var builder = StateTtlConfig.newBuilder(Duration.ofMillis(60));
            descriptor.enableTimeToLive((variant == 2 ? builder.updateTtlOnReadAndWrite() : builder).build());
        }
        return descriptor;
    }

    /** Now and then it is longer than a page. */
    private static String text(Random random) {
        return Integer.toString(random.nextInt(1000), 36).repeat(random.nextInt(20) == 0 ? 150 : 1);
    }

    private static final class Digits implements AggregateFunction<Long, String, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public String createAccumulator() {
            return "";
        }

        @Override
        public String add(Long value, String digits) {
            return digits + value;
        }

        @Override
        public String getResult(String digits) {
            return "<" + digits + ">";
        }

        @Override
        public String merge(String one, String other) {
            return one + other;
        }
    }
}
