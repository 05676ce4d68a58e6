package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.braid.engine.FlinkRelease;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.Retention;
import dev.braid.ttl.TtlDescriptors;
import java.io.Serializable;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a plain function gets beyond the differential test: clean-up, upgrades, and refusals by name. */
class CoProcessJoinTest {
    private static final Retention SECOND = Retention.processingTime(ms(1_000));

    /** Stores each row in every kind of state, but for "read", which shows them. */
    private static Words.Definition keeping(Retention retention) {
        return Scripted.plain(runtime -> {
            ValueState<String> value = runtime.getState(TtlDescriptors.value("v", Types.STRING, retention));
            ListState<String> list = runtime.getListState(TtlDescriptors.list("l", Types.STRING, retention));
            var map = runtime.getMapState(TtlDescriptors.map("m", Types.STRING, Types.STRING, retention));
            return (row, context, out) -> {
                if (row.equals("read")) {
                    out.collect(value.value() + " " + list.get() + " " + map.contains("a"));
                } else {
                    value.update(row);
                    list.add(row);
                    map.put(row, row);
                }
            };
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void expiredEntriesAreDeletedThoughNothingReadsThem(String backend) {
        try (var join = drive(Words.on(backend), keeping(SECOND))) {
            for (int i = 0; i < 3_000; i++) {
                join.left("k" + i % 700 + ":" + i, 0).processingTime(i / 2);
            }
            assertThat(join.restore().stateEntries()).isNotEmpty();

            assertThat(join.processingTime(2_600).stateEntries()).isEmpty();
        }
    }

    @Test
    void aTtlThatIsSwitchedOnCountsFromThen() {
        try (var join = drive(keeping(Retention.forever()))) {
            join.left("a", 0).processingTime(5_000).upgrade(keeping(SECOND));

            join.processingTime(5_999).left("read", 0).expect("a [a] true");
            assertThat(join.processingTime(6_100).stateEntries()).isEmpty();
            join.left("read", 0).expect("null [] false");
        }
    }

    @Test
    void stateOutlivesRunsThatDoNotAskForIt() {
        try (var join = drive(keeping(Retention.forever()))) {
            join.left("a", 0).left("b", 0).left("c", 0);
            join.upgrade(Scripted.plain(runtime -> (row, context, out) -> {}))
                    .left("x", 0)
                    .left("y", 0);

            join.upgrade(keeping(Retention.forever())).left("read", 0).expect("c [a, b, c] true");
        }
    }

    @Test
    void timeDoesNotEndWhileAnIdleInputMayBringRows() {
        try (var join = drive(STEADY, Scripted.plain(runtime -> (row, context, out) -> {
            if (row.equals("a")) {
                context.timerService().registerEventTimeTimer(100);
            } else {
                out.collect(row);
            }
        }))) {
            join.left("a", 0).watermark(10).leftIdle().endRight().expect();

            join.leftWatermark(100).expect("timer 100");
        }
    }

    @ParameterizedTest
    @CsvSource({"hashmap, ROCKSDB, true", "rocksdb, ROCKSDB, true", "rocksdb, HEAP, false"})
    void theStateOfFlinksOwnOperatorIsRefused(String backend, String timers, boolean keepsValues) {
        Scripted.Plain script = runtime -> (row, context, out) -> {
            context.timerService().registerEventTimeTimer(100);
            if (keepsValues) {
                runtime.getState(new ValueStateDescriptor<>("v", Types.STRING)).update(row);
            }
        };
        Inlet<String> rows = new Inlet<>("rows", Types.STRING);
        var options = Words.on(backend)
                .with(Configuration.fromMap(Map.of("state.backend.rocksdb.timer-service.factory", timers)));
        try (var job = PipelineDriver.start(options, wiring -> {
            KeyedStream<String, String> keyed = wiring.input(rows).keyBy(Words::key);
            keyed.connect(keyed).process(new Scripted.PlainFunction(script)).uid(Words.UID);
        })) {
            job.send(rows, "a", 0);

            assertThatThrownBy(() -> job.upgrade(wiring -> {
                        DataStream<String> input = wiring.input(rows);
                        Scripted.plain(script).apply(input, input);
                    }))
                    .hasStackTraceContaining("such as connect().process()");
        }
    }

    @Test
    void aStateKeepsItsKindAndAMapItsKeyType() {
        try (var join = drive(keeping(Retention.forever()))) {
            join.left("a", 0);

            assertThatThrownBy(() -> join.upgrade(
                            asking(runtime -> runtime.getListState(new ListStateDescriptor<>("v", Types.STRING)))))
                    .hasMessageContaining("\"v\" is VALUE state, and is asked for as LIST");
            assertThatThrownBy(() -> join.upgrade(asking(
                            runtime -> runtime.getMapState(new MapStateDescriptor<>("m", Types.LONG, Types.STRING)))))
                    .hasStackTraceContaining("state[m].keys");
        }
    }

    @Test
    void asynchronousStateIsRefusedByName() {
        assumeFalse(FlinkRelease.IS_1_20, "It has none");
        assertThatThrownBy(() -> drive(asking(runtime -> runtime.getState(
                        new org.apache.flink.api.common.state.v2.ValueStateDescriptor<>("later", Types.STRING)))))
                .hasMessageContainingAll("\"later\"", "state.v2");
    }

    @Test
    void whatCannotBeHostedIsRefusedByName() {
        assertThatThrownBy(() -> drive(asking(runtime -> {
                    var descriptor = new ValueStateDescriptor<>("asked", Types.STRING);
                    descriptor.setQueryable("asked");
                    runtime.getState(descriptor);
                })))
                .hasMessageContainingAll("\"asked\"", "setQueryable");
        assertThatThrownBy(() -> drive(asking(runtime -> runtime.getState(new ValueStateDescriptor<>("v", Types.STRING))
                        .value())))
                .hasMessageContaining("not in open");
        assertThatThrownBy(() -> drive((left, right) ->
                        Scripted.builder(left, right).dropLate().process(new Scripted.PlainFunction(runtime -> null))))
                .hasMessageContaining("dropLate() would have no effect");
    }

    @Test
    void aNullKeyStopsTheJobAndANullPartIsAValue() {
        try (var join = drive(keeping(SECOND))) {
            assertThatThrownBy(() -> join.left("null:a", 0))
                    .hasStackTraceContaining("The key of the row null:a is null");
        }
        TypeInformation<Tuple2<String, String>> type = Types.TUPLE(Types.STRING, Types.STRING);
        KeySelector<String, Tuple2<String, String>> key = row -> Tuple2.of("k", null);
        try (var join = drive((left, right) ->
                CoProcessJoin.of(left, right).on(key, key, type).uid("u").process(new Counting()))) {
            join.left("a", 0).right("b", 0).expect("(k,null) 1", "(k,null) 2");
        }
    }

    @Test
    void aCheckpointedFunctionGetsHostedStateAndKeepsWhatItWritesInItsSnapshot() {
        try (var join = drive((left, right) -> Scripted.builder(left, right).process(new Buffering()))) {
            join.left("a", 0).expect("null after 0").left("b", 0).expect("a after 1");
        }
    }

    private interface Request extends Serializable {
        void make(RuntimeContext runtime) throws Exception;
    }

    private static Words.Definition asking(Request request) {
        return Scripted.plain(runtime -> {
            request.make(runtime);
            return null;
        });
    }

    private static final class Counting extends KeyedCoProcessFunction<Tuple2<String, String>, String, String, String> {
        private static final long serialVersionUID = 1L;

        @Override
        public void processElement1(String row, Context context, Collector<String> out) throws Exception {
            var count = getRuntimeContext().getReducingState(new ReducingStateDescriptor<>("n", Long::sum, Types.LONG));
            count.add(1L);
            out.collect(context.getCurrentKey() + " " + count.get());
        }

        @Override
        public void processElement2(String row, Context context, Collector<String> out) throws Exception {
            processElement1(row, context, out);
        }
    }

    /** Keeps the last row in a field until a snapshot, and counts the snapshots that found one. */
    private static final class Buffering extends KeyedCoProcessFunction<String, String, String, String>
            implements CheckpointedFunction {
        private static final long serialVersionUID = 1L;
        private transient ValueState<String> stored;
        private transient ListState<String> flushes;
        private transient String last;

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            stored = context.getKeyedStateStore().getState(new ValueStateDescriptor<>("last", Types.STRING));
            flushes = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("flushes", Types.STRING));
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            if (last != null) {
                stored.update(last);
                flushes.add(last);
            }
        }

        @Override
        public void processElement1(String row, Context context, Collector<String> out) throws Exception {
            out.collect(stored.value() + " after "
                    + StreamSupport.stream(flushes.get().spliterator(), false).count());
            last = row;
        }

        @Override
        public void processElement2(String row, Context context, Collector<String> out) {}
    }
}
