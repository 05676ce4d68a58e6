package dev.braid.join;

import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.interval;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.BoundedOutOfOrdernessWatermarks;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What only a running Flink can show: the network, the real mailbox, real checkpoints, and Flink's own join. */
@Timeout(300)
class JoinClusterTest {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int ROWS = 1_000_000;

    @RegisterExtension
    static final MiniClusterExtension CLUSTER = onLoopback();

    static MiniClusterExtension onLoopback() {
        return new MiniClusterExtension(new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(new Configuration()
                        .set(JobManagerOptions.ADDRESS, LOOPBACK)
                        .set(JobManagerOptions.BIND_HOST, LOOPBACK)
                        .set(TaskManagerOptions.HOST, LOOPBACK)
                        .set(TaskManagerOptions.BIND_HOST, LOOPBACK)
                        .set(RestOptions.ADDRESS, LOOPBACK)
                        .set(RestOptions.BIND_ADDRESS, LOOPBACK))
                .setNumberSlotsPerTaskManager(2)
                .build());
    }

    @Test
    void anInnerJoinEqualsFlinksOwnIntervalJoinInValuesAndTimes() throws Exception {
        StreamExecutionEnvironment env = environment(new Configuration()).setParallelism(2);
        DataStream<Event> left = disordered(env, "L", 1);
        DataStream<Event> right = disordered(env, "R", 2);
        IntervalJoin.of(left, right)
                .on(Event::key, Event::key)
                .between(ms(-30), ms(70))
                .upperBoundExclusive()
                .uid(UID)
                .inner(Event::pair)
                .output()
                .process(new Stamp("braid "));
        left.keyBy(Event::key)
                .intervalJoin(right.keyBy(Event::key))
                .between(ms(-30), ms(70))
                .upperBoundExclusive()
                .process(new ProcessJoinFunction<Event, Event, Event>() {
                    @Override
                    public void processElement(Event l, Event r, Context context, Collector<Event> out) {
                        out.collect(Event.pair(l, r));
                    }
                })
                .process(new Stamp("flink "));

        env.execute();

        assertThat(from("flink ").size()).isGreaterThan(5000);
        assertThat(from("braid ")).isEqualTo(from("flink "));
    }

    @Test
    void aCheckpointCompletesWhileAMillionRowsDrainIntoASlowSink(
            @InjectMiniCluster MiniCluster cluster, @TempDir Path checkpoints) throws Exception {
        StreamExecutionEnvironment env = environment(new Configuration()
                        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(1))
                        .set(
                                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                                checkpoints.toUri().toString())
                        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 1)
                        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO))
                .setParallelism(1);
        IntervalJoin.of(env.addSource(new Burst(ROWS)), env.addSource(new Burst(0)))
                .on(row -> row % 1000, row -> row % 1000)
                .between(ms(0), ms(1000))
                .uid(UID)
                .anti()
                .output()
                .process(new SlowSink())
                .sinkTo(new DiscardingSink<>());
        JobClient job = env.executeAsync();
        CompletableFuture<?> ended = job.getJobExecutionResult();

        CompletableFuture.anyOf(SlowSink.DRAINING, ended).get();
        cluster.triggerCheckpoint(job.getJobID()).get();
        SlowSink.crash = true;
        CompletableFuture.anyOf(SlowSink.SAW_ALL, ended).get();
        Burst.MAY_END.countDown();
        ended.get();

        assertThat(SlowSink.SAW_ALL).isCompleted();
        assertThat(SlowSink.restoredRows).isBetween(1, ROWS - 1);
    }

    @Test
    void batchModeThatFlinkChoosesLaterIsRefusedAsTheJobStarts() {
        StreamExecutionEnvironment env = environment(new Configuration()).setParallelism(1);
        env.setRuntimeMode(RuntimeExecutionMode.AUTOMATIC);
        interval(env.fromData("a"), env.fromData("x"), 0, 10).semi();
        assertThatThrownBy(env::execute)
                .satisfies(failure -> assertThat(Words.messagesOf(failure)).contains("BATCH", "STREAMING"));
    }

    private static StreamExecutionEnvironment environment(Configuration configuration) {
        return StreamExecutionEnvironment.getExecutionEnvironment(configuration
                .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(PipelineOptions.OBJECT_REUSE, true));
    }

    private static DataStream<Event> disordered(StreamExecutionEnvironment env, String side, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        List<Event> rows = new ArrayList<>();
        for (int row = 0; row < 3000; row++) {
            rows.add(new Event("k" + random.nextInt(30), side + row, row - random.nextInt(50)));
        }
        return env.fromData(rows)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Event>forGenerator(context -> new EveryRow<>())
                        .withTimestampAssigner((row, previous) -> row.time));
    }

    /** A watermark after each row, so that both joins clean up all along a job too short for periodic ones. */
    static final class EveryRow<T> extends BoundedOutOfOrdernessWatermarks<T> {
        EveryRow() {
            super(ms(50));
        }

        @Override
        public void onEvent(T row, long time, WatermarkOutput output) {
            super.onEvent(row, time, output);
            onPeriodicEmit(output);
        }
    }

    private static List<String> from(String origin) {
        return Stamp.LINES.stream()
                .filter(line -> line.startsWith(origin))
                .map(line -> line.substring(origin.length()))
                .sorted()
                .toList();
    }

    private static final class Stamp extends ProcessFunction<Event, String> {
        static final Queue<String> LINES = new ConcurrentLinkedQueue<>();
        private final String origin;

        Stamp(String origin) {
            this.origin = origin;
        }

        @Override
        public void processElement(Event row, Context context, Collector<String> out) {
            LINES.add(origin + row + "@" + context.timestamp());
        }
    }

    /** Sends its rows and one watermark that closes them all, then nothing more, even after a restore. */
    @SuppressWarnings("deprecation") // Only the old source interface sends exact watermarks in a few lines.
    private static final class Burst implements SourceFunction<Integer>, CheckpointedFunction {
        static final CountDownLatch MAY_END = new CountDownLatch(1);
        private final int rows;
        private transient ListState<Boolean> state;
        private boolean sent;

        Burst(int rows) {
            this.rows = rows;
        }

        @Override
        public void run(SourceContext<Integer> context) throws InterruptedException {
            synchronized (context.getCheckpointLock()) {
                if (!sent) {
                    for (int row = 0; row < rows; row++) {
                        context.collectWithTimestamp(row, row / 1000);
                    }
                    context.emitWatermark(new Watermark(10_000));
                    sent = true;
                }
            }
            MAY_END.await();
        }

        /** Flink interrupts the wait. */
        @Override
        public void cancel() {}

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(sent));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("sent", Types.BOOLEAN));
            state.get().forEach(restored -> sent = restored);
        }
    }

    /** Slow until it has crashed once. It fails the job on a row that it has seen, or that trails the watermark. */
    private static final class SlowSink extends ProcessFunction<Integer, Integer> implements CheckpointedFunction {
        static final CompletableFuture<Void> DRAINING = new CompletableFuture<>();
        static final CompletableFuture<Void> SAW_ALL = new CompletableFuture<>();
        static volatile boolean crash;
        static volatile int restoredRows;
        private transient ListState<long[]> state;
        private BitSet seen = new BitSet();
        private int count;

        @Override
        public void processElement(Integer row, Context context, Collector<Integer> out) {
            if (seen.get(row) || context.timestamp() <= context.timerService().currentWatermark()) {
                throw new SuppressRestartsException(new AssertionError("Row " + row + " is repeated or overtaken"));
            }
            seen.set(row);
            if (++count == ROWS) {
                SAW_ALL.complete(null);
            }
            if (getRuntimeContext().getTaskInfo().getAttemptNumber() == 0) {
                DRAINING.complete(null);
                if (crash) {
                    throw new IllegalStateException("The planned crash");
                }
                LockSupport.parkNanos(100_000);
            }
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            state.update(List.of(seen.toLongArray()));
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            state = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("seen", long[].class));
            state.get().forEach(words -> seen = BitSet.valueOf(words));
            count = seen.cardinality();
            restoredRows = count;
        }
    }
}
