package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;

/** The driver on Flink's own operators, whose behaviour is known. */
class PipelineDriverTest {
    private static final Inlet<String> A = new Inlet<>("a", Types.STRING);
    private static final Inlet<String> B = new Inlet<>("b", Types.STRING);
    private static final Outlet<String> OUT = new Outlet<>("out");
    private static final OutputTag<String> SEEN = new OutputTag<>("seen", Types.STRING);
    private static final DriverOptions DEFAULTS = DriverOptions.defaults();
    private static final DriverOptions NO_RESTORES = DEFAULTS.restoreBetweenInputs(false);

    /** Counts each word, and reports and forgets the count at time 100 of either kind. */
    private static final class CountWords extends KeyedProcessFunction<String, String, String> {
        private final boolean byClock;
        private transient ValueState<Integer> count;
        private transient Counter words;

        CountWords(boolean byClock) {
            this.byClock = byClock;
        }

        @Override
        public void open(OpenContext context) {
            count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.INT));
            words = getRuntimeContext().getMetricGroup().addGroup("mine").counter("words");
        }

        @Override
        public void processElement(String word, Context context, Collector<String> out) throws Exception {
            words.inc();
            count.update(count.value() == null ? 1 : count.value() + 1);
            context.output(SEEN, word);
            if (byClock) {
                context.timerService().registerProcessingTimeTimer(100);
            } else {
                context.timerService().registerEventTimeTimer(100);
            }
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            out.collect(context.getCurrentKey() + count.value());
            count.clear();
        }
    }

    private static Consumer<Wiring> counting(String uid, boolean byClock) {
        return job -> job.output(
                OUT,
                job.input(A)
                        .union(job.input(B))
                        .keyBy(word -> word)
                        .process(new CountWords(byClock))
                        .uid(uid));
    }

    private static List<String> values(PipelineDriver driver) {
        return driver.take(OUT).stream().map(Emitted::value).toList();
    }

    @Test
    void stateAndTimersSurviveRescalingAndAChangeOfBackend() {
        try (PipelineDriver driver = PipelineDriver.start(DEFAULTS.parallelism(2), counting("count", false))) {
            driver.send(A, "x", 1).send(B, "y", 2).send(A, "x", 3).send(A, "z", 4);
            Map<String, Long> held = Map.of("count", 3L, "_timer_state/event_user-timers", 3L);
            assertThat(driver.stateEntries()).isEqualTo(held);
            driver.restore(options -> options.onRocksDb().parallelism(3));
            assertThat(driver.stateEntries()).isEqualTo(held);
            driver.restore().restore(options -> options.onHeap().parallelism(1));

            assertThat(values(driver.watermark(A, 100).watermark(B, 99))).isEmpty();
            assertThat(driver.watermark(B, 100).take(OUT))
                    .containsExactlyInAnyOrder(
                            new Emitted<>("x2", 100, 99), new Emitted<>("y1", 100, 99), new Emitted<>("z1", 100, 99));
            assertThat(driver.outputWatermark(OUT)).isEqualTo(100);
            assertThat(driver.stateEntries()).isEmpty();
        }
    }

    @Test
    void anExplicitRestoreForgetsWatermarksButNotEnds() {
        try (PipelineDriver driver = PipelineDriver.start(DEFAULTS, counting("count", false))) {
            driver.watermark(A, 50).restore().watermark(B, 60);
            assertThat(driver.outputWatermark(OUT)).isEqualTo(Long.MIN_VALUE);
            driver.end(A).restore().watermark(B, 70);
            assertThat(driver.outputWatermark(OUT)).isEqualTo(70);
            assertThatThrownBy(() -> driver.send(A, "x", 1)).hasMessage("The input 'a' has ended");
        }
    }

    @Test
    void anIdleInputIsLeftOutUntilItSpeaks() {
        try (PipelineDriver driver = PipelineDriver.start(DEFAULTS, counting("count", false))) {
            driver.idle(A).watermark(B, 60);
            assertThat(driver.outputWatermark(OUT)).isEqualTo(60);
            assertThat(driver.idle(B).isIdle(OUT)).isTrue();
            assertThat(driver.send(A, "x", 70).isIdle(OUT)).isFalse();
        }
    }

    @Test
    void theClockFiresTimersAndSideOutputsAndMetricsCanBeRead() {
        try (PipelineDriver driver = PipelineDriver.start(NO_RESTORES, counting("count", true))) {
            driver.send(A, "x", 7).sendUntimed(A, "x").processingTime(99);
            assertThat(values(driver)).isEmpty();
            assertThat(driver.take(SEEN)).extracting(Emitted::timestamp).containsExactly(7L, Long.MIN_VALUE);
            assertThat(driver.metric("count", "mine.words")).containsExactly(2L);
            assertThat(values(driver.restore().processingTime(101))).containsExactly("x2");
        }
    }

    @Test
    void anUpgradeThatWouldDropStateIsRefusedAndTheOldJobCarriesOn() {
        try (PipelineDriver driver = PipelineDriver.start(DEFAULTS, counting("count", false))) {
            driver.send(A, "x", 1);
            assertThatThrownBy(() -> driver.upgrade(counting("renamed", false))).hasMessageContaining("[count]");
            assertThat(values(driver.end(A).end(B))).containsExactly("x1");
        }
    }

    @Test
    void restoresBetweenInputsExposeWhatIsNotInState() {
        Consumer<Wiring> job = wiring -> wiring.output(OUT, wiring.input(A).map(new Numbering()));
        try (PipelineDriver restoring = PipelineDriver.start(DEFAULTS, job);
                PipelineDriver steady = PipelineDriver.start(NO_RESTORES, job)) {
            assertThat(values(steady.send(A, "x", 1).send(A, "y", 1))).containsExactly("x1", "y2");
            assertThat(values(restoring.send(A, "x", 1).send(A, "y", 1))).containsExactly("x1", "y1");
        }
    }

    private static final class Numbering implements MapFunction<String, String> {
        private int rows;

        @Override
        public String map(String row) {
            return row + ++rows;
        }
    }

    @Test
    void objectReuseExposesAnOperatorThatKeepsItsInput() {
        Inlet<Tuple1<String>> tuples = new Inlet<>("tuples", Types.TUPLE(Types.STRING));
        Consumer<Wiring> job = wiring -> wiring.output(OUT, wiring.input(tuples).map(new FirstSeen()));
        for (boolean reuse : List.of(false, true)) {
            try (PipelineDriver driver = PipelineDriver.start(NO_RESTORES.objectReuse(reuse), job)) {
                driver.send(tuples, Tuple1.of("x"), 1).send(tuples, Tuple1.of("y"), 2);
                assertThat(values(driver)).containsExactly("x", reuse ? "y" : "x");
            }
        }
    }

    private static final class FirstSeen implements MapFunction<Tuple1<String>, String> {
        private Tuple1<String> first;

        @Override
        public String map(Tuple1<String> row) {
            first = first == null ? row : first;
            return first.f0;
        }
    }

    @Test
    void runsATwoInputOperatorAndABroadcast() {
        try (PipelineDriver driver = PipelineDriver.start(DEFAULTS.parallelism(2), job -> {
            DataStream<String> pairs = job.input(A)
                    .keyBy(row -> row.charAt(0))
                    .intervalJoin(job.input(B).keyBy(row -> row.charAt(0)))
                    .between(Duration.ZERO, Duration.ofMillis(10))
                    .process(new ProcessJoinFunction<String, String, String>() {
                        @Override
                        public void processElement(String a, String b, Context context, Collector<String> out) {
                            out.collect(a + b);
                        }
                    });
            job.output(OUT, pairs.broadcast().map(String::toUpperCase).forward().filter(row -> true));
        })) {
            driver.send(A, "k1", 100).send(B, "k2", 105).send(B, "k3", 111).send(B, "j4", 105);
            assertThat(values(driver)).containsExactly("K1K2", "K1K2");
        }
    }

    @Test
    void heldRowsOvertakeEachOtherBetweenChannelsButNeverWithinOne() {
        Set<List<String>> orders = new HashSet<>();
        for (long seed = 0; seed < 20; seed++) {
            List<String> order = interleaved(seed * 7919);
            assertThat(order).hasSize(4).containsSubsequence("a1", "a2").containsSubsequence("b1", "b2");
            assertThat(interleaved(seed * 7919)).isEqualTo(order);
            orders.add(order);
        }
        assertThat(orders).hasSizeGreaterThan(3);
    }

    private static List<String> interleaved(long seed) {
        try (PipelineDriver driver = PipelineDriver.start(
                DEFAULTS.interleaved(seed), job -> job.output(OUT, job.input(A).union(job.input(B))))) {
            driver.holdDeliveries();
            driver.send(A, "a1", 1).send(A, "a2", 1).send(B, "b1", 1).send(B, "b2", 1);
            assertThat(driver.take(OUT)).isEmpty();
            return values(driver.release());
        }
    }

    @Test
    void aRealSourceIsRefused() {
        assertThatThrownBy(() -> PipelineDriver.start(
                        DEFAULTS,
                        job -> job.output(
                                OUT, job.input(A).getExecutionEnvironment().fromData("x"))))
                .hasMessageContaining("use an Inlet");
    }
}
