package dev.braid.ttl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;

class EventTimeTtlJobTest {
    private static final long MINUTE = 60_000;

    private final StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
            2,
            Configuration.fromMap(Map.of(
                    "pipeline.generic-types", "false",
                    "rest.bind-address", "127.0.0.1",
                    "jobmanager.bind-host", "127.0.0.1",
                    "taskmanager.bind-host", "127.0.0.1")));

    public record Click(String user, long time) {}

    public static class Sessions extends KeyedProcessFunction<String, Click, String> {
        private transient ValueState<Long> clicks;

        @Override
        public void open(OpenContext context) {
            Retention halfAnHour = Retention.eventTime(Duration.ofMinutes(30));
            clicks = EventTimeTtl.of(this).value("clicks", Types.LONG, halfAnHour, (count, expiry) -> {
                expiry.collect(expiry.key() + " left after " + count + " clicks");
            });
        }

        @Override
        public void processElement(Click click, Context context, Collector<String> out) throws Exception {
            Long before = clicks.value();
            clicks.update(before == null ? 1 : before + 1);
        }
    }

    private static final class BothInputs extends KeyedCoProcessFunction<String, Click, Click, String> {
        private transient ListState<String> seen;

        @Override
        public void open(OpenContext context) {
            seen = EventTimeTtl.of(this)
                    .list(
                            "seen",
                            Types.STRING,
                            Retention.eventTime(Duration.ofMillis(10)),
                            (input, expiry) -> expiry.collect(input + " expired at " + expiry.timestamp()));
        }

        @Override
        public void processElement1(Click click, Context context, Collector<String> out) throws Exception {
            seen.add("first");
            context.timerService().registerEventTimeTimer(click.time() + 10);
        }

        @Override
        public void processElement2(Click click, Context context, Collector<String> out) throws Exception {
            seen.add("second");
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
            out.collect("timer saw " + seen.get());
        }
    }

    @Test
    void functionsOfOneAndTwoInputsRunInAJob() throws Exception {
        RocksDbSetup.apply(env);
        DataStream<String> both =
                EventTimeTtl.process(keyed(new Click("k", 100)), keyed(new Click("k", 99)), new BothInputs());

        assertThat(theManualsSessions().union(both).executeAndCollect(100))
                .containsExactlyInAnyOrder(
                        "ann left after 2 clicks",
                        "ann left after 1 clicks",
                        "bob left after 1 clicks",
                        "timer saw [first]",
                        "first expired at 111",
                        "second expired at 110");
    }

    @Test
    void theManualShowsTheFunctionThatRunsHere() throws Exception {
        String source = Files.readString(Path.of("src/test/java/dev/braid/ttl/EventTimeTtlJobTest.java"));
        String manual = Files.readString(Path.of("../docs/ttl-state.md"));
        int start = manual.indexOf("public static class Sessions");

        assertThat(source).containsIgnoringWhitespaces(manual.substring(start, manual.indexOf("```", start)));
    }

    @Test
    void aFunctionAttachedTheUsualWayIsToldHow() {
        assertThatIllegalStateException()
                .isThrownBy(() -> new Sessions().open(new OpenContext() {}))
                .withMessageContainingAll("EventTimeTtl.process(stream, function)", "Sessions");
    }

    @Test
    void batchModeIsRefusedWhileTheJobIsBuilt() {
        env.setRuntimeMode(RuntimeExecutionMode.BATCH);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> EventTimeTtl.process(keyed(new Click("ann", 0)), new Sessions()))
                .withMessageContaining("STREAMING");
    }

    @Test
    void theManualsJobBuildsWithItsSink() {
        DataStream<String> sessions = theManualsSessions();
        sessions.print();

        assertThat(env.getStreamGraph().getSinkIDs()).hasSize(1);
    }

    private DataStream<String> theManualsSessions() {
        KeyedStream<Click, String> clicks = env.fromData(
                        new Click("ann", 0),
                        new Click("bob", MINUTE),
                        new Click("ann", 30 * MINUTE),
                        new Click("ann", 61 * MINUTE))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Click>forMonotonousTimestamps()
                        .withTimestampAssigner((click, stamp) -> click.time()))
                .setParallelism(1)
                .keyBy(Click::user);
        DataStream<String> sessions =
                EventTimeTtl.process(clicks, new Sessions()).uid("sessions");
        return sessions;
    }

    private KeyedStream<Click, String> keyed(Click... clicks) {
        return env.fromData(List.of(clicks))
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Click>forMonotonousTimestamps()
                        .withTimestampAssigner((click, previous) -> click.time()))
                .setParallelism(1)
                .keyBy(Click::user);
    }
}
