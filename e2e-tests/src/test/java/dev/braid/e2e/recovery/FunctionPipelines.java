package dev.braid.e2e.recovery;

import static dev.braid.e2e.recovery.Entry.LEFT;
import static dev.braid.e2e.recovery.Entry.RIGHT;

import dev.braid.join.CoProcessJoin;
import dev.braid.join.JoinBounds;
import dev.braid.join.JoinRuntime;
import dev.braid.join.KeyedJoinFunction;
import dev.braid.join.RowBuffer;
import dev.braid.join.VersionedRows;
import dev.braid.ttl.Retention;
import dev.braid.ttl.TtlDescriptors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.AggregatingState;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingState;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** Users' own functions on Braid's operator. */
final class FunctionPipelines {
    private static final long DELAY = 50;

    private FunctionPipelines() {}

    static List<Pipeline> all() {
        return List.of(
                Pipeline.ofEvents("co-process", in -> join(in, new EveryState()), FunctionPipelines::everyState),
                Pipeline.ofEvents("join-function", in -> join(in, new Previous()), FunctionPipelines::previous));
    }

    private static DataStream<String> join(
            Pipeline.Inputs in, KeyedCoProcessFunction<String, Entry, Entry, String> function) {
        return CoProcessJoin.of(in.get(LEFT), in.get(RIGHT))
                .on(Entry::key, Entry::key)
                .uid(in.uid())
                .process(function)
                .output();
    }

    /** Orders rows by time, and those of one time by id. */
    private static long place(Entry entry) {
        return (entry.time() + Entry.DISORDER) * 10_000 + entry.id();
    }

    /** The newest right row of the entry's key that is before a time. */
    private static Entry newestBefore(List<Entry> all, Entry left, long time) {
        return Entry.of(all, RIGHT).stream()
                .filter(right -> right.key().equals(left.key()) && right.time() < time)
                .max(Comparator.comparingLong(FunctionPipelines::place))
                .orElse(null);
    }

    private static Stream<String> everyState(List<Entry> all) {
        Map<String, List<Entry>> earlier = new HashMap<>();
        return Entry.of(all, LEFT).stream()
                .sorted(Comparator.comparingLong(FunctionPipelines::place))
                .map(left -> {
                    List<Entry> ofKey = earlier.computeIfAbsent(left.key(), key -> new ArrayList<>());
                    Long before =
                            ofKey.isEmpty() ? null : ofKey.get(ofKey.size() - 1).time();
                    ofKey.add(left);
                    return Entry.pair(left, newestBefore(all, left, left.time() + DELAY)) + " after " + before + " "
                            + ofKey.stream().mapToLong(Entry::time).sum() + "/" + ofKey.size();
                });
    }

    private static Stream<String> previous(List<Entry> all) {
        return Entry.of(all, LEFT).stream().map(left -> withTimeOf(left, newestBefore(all, left, left.time() + 1)));
    }

    /** Which of two versions of one time wins depends on their arrival, so only the time is shown. */
    private static String withTimeOf(Entry left, Entry version) {
        return left.id() + " as of " + (version == null ? null : version.time());
    }

    /** Answers each left row in a timer, from all five kinds of state. */
    private static final class EveryState extends KeyedCoProcessFunction<String, Entry, Entry, String> {
        private static final long serialVersionUID = 1L;
        private transient ListState<Entry> waiting;
        private transient MapState<Long, Entry> rights;
        private transient ValueState<Long> before;
        private transient ReducingState<Long> sum;
        private transient AggregatingState<Entry, Long> count;

        @Override
        public void open(OpenContext context) {
            // A stored savepoint must still be alive when it is restored.
            Retention life = Retention.processingTime(Duration.ofDays(36_500));
            TypeInformation<Entry> entries = TypeInformation.of(Entry.class);
            RuntimeContext runtime = getRuntimeContext();
            waiting = runtime.getListState(TtlDescriptors.list("waiting", entries, life));
            rights = runtime.getMapState(TtlDescriptors.map("rights", Types.LONG, entries, life));
            before = runtime.getState(TtlDescriptors.value("before", Types.LONG, life));
            sum = runtime.getReducingState(new ReducingStateDescriptor<>("sum", Long::sum, Types.LONG));
            count = runtime.getAggregatingState(new AggregatingStateDescriptor<>("count", new Count(), Types.LONG));
        }

        @Override
        public void processElement1(Entry left, Context context, Collector<String> out) throws Exception {
            waiting.add(left);
            context.timerService().registerEventTimeTimer(left.time() + DELAY);
        }

        @Override
        public void processElement2(Entry right, Context context, Collector<String> out) throws Exception {
            rights.put(place(right), right);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            List<Entry> rest = new ArrayList<>();
            waiting.get().forEach(rest::add);
            rest.sort(Comparator.comparingLong(FunctionPipelines::place));
            while (!rest.isEmpty() && rest.get(0).time() + DELAY == time) {
                answer(rest.remove(0), time, out);
            }
            waiting.update(rest);
        }

        private void answer(Entry left, long time, Collector<String> out) throws Exception {
            Entry newest = null;
            for (Entry right : rights.values()) {
                newest = right.time() < time ? right : newest;
            }
            sum.add(left.time());
            count.add(left);
            out.collect(Entry.pair(left, newest) + " after " + before.value() + " " + sum.get() + "/" + count.get());
            before.update(left.time());
        }
    }

    private static final class Count implements AggregateFunction<Entry, Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long createAccumulator() {
            return 0L;
        }

        @Override
        public Long add(Entry entry, Long count) {
            return count + 1;
        }

        @Override
        public Long getResult(Long count) {
            return count;
        }

        @Override
        public Long merge(Long one, Long other) {
            return one + other;
        }
    }

    /** Finds each left row's version of the right stream, and gives the pair when that expires from a buffer. */
    private static final class Previous extends KeyedJoinFunction<String, Entry, Entry, String> {
        private static final long serialVersionUID = 1L;
        private transient VersionedRows<Entry> versions;
        private transient RowBuffer<Entry> lefts;
        private transient MapState<Long, String> pairs;

        @Override
        protected void open(JoinRuntime<Entry, Entry, String> join) throws Exception {
            pairs = getRuntimeContext().getMapState(new MapStateDescriptor<>("pairs", Types.LONG, Types.STRING));
            join.left().holdUntilClosed(join.right());
            versions = join.right().versions();
            lefts = join.left().buffer(JoinBounds.between(Duration.ZERO, Duration.ofMillis(DELAY)), (left, time) -> {
                join.emit(pairs.get(place(left)));
                pairs.remove(place(left));
            });
        }

        @Override
        public void processElement1(Entry left, Context context, Collector<String> out) throws Exception {
            pairs.put(place(left), withTimeOf(left, versions.asOf(left.time()).row()));
            lefts.addCurrent(false);
        }

        @Override
        public void processElement2(Entry right, Context context, Collector<String> out) throws Exception {
            versions.put(right, right.time());
        }
    }
}
