package dev.braid.join.tables;

import dev.braid.join.TableJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/** A customer with very many orders is renamed twice. It prints what its sink saw, for a test that limits its heap. */
final class RenameJob {
    private static final String PADDING = "x".repeat(300);
    private static final BitSet HAS_LAST_NAME = new BitSet();
    private static final AtomicInteger ANSWERED = new AtomicInteger();
    private static final AtomicInteger CHECKPOINTS_AMID_RENAMING = new AtomicInteger();

    private RenameJob() {}

    public static void main(String[] args) throws Exception {
        int orders = Integer.parseInt(args[0]);
        var env = StreamExecutionEnvironment.createLocalEnvironment(
                1,
                TableClusterTest.onLoopback()
                        .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                        .set(BraidOptions.CACHE_SIZE, MemorySize.parse("8m"))
                        .set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true)
                        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(500))
                        .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, args[1])
                        .set(RestartStrategyOptions.RESTART_STRATEGY, "none"));
        var rows = env.fromSequence(0, orders - 1)
                .map(id -> Tuple2.of(id, PADDING), Types.TUPLE(Types.LONG, Types.STRING));
        // Ticks until the sink has seen all, so that the job's end does not do the renaming in one go.
        var names = env.fromSource(
                        new DataGeneratorSource<>(
                                tick -> tick, Long.MAX_VALUE, RateLimiterStrategy.perSecond(20), Types.LONG),
                        WatermarkStrategy.noWatermarks(),
                        "ticks")
                .flatMap(new Renames(orders));
        TableJoin.of(
                        ChangelogTable.fromUpserts(rows, row -> row.f0, Types.LONG)
                                .keepForever()
                                .uid("orders"),
                        ChangelogTable.fromUpserts(names, name -> 1)
                                .keepForever()
                                .uid("customers"))
                .onForeignKey(row -> 1)
                .inner((order, name) -> name + order.f1)
                .uid("join")
                .changes()
                .map(new Watch(orders))
                .sinkTo(new DiscardingSink<>());
        env.execute();
    }

    /** Renames once every order has its first answer, and again when that renaming is under way. */
    private static final class Renames implements FlatMapFunction<Long, String> {
        private static final long serialVersionUID = 1L;
        private final int orders;

        Renames(int orders) {
            this.orders = orders;
        }

        @Override
        public void flatMap(Long tick, Collector<String> out) {
            out.collect(ANSWERED.get() < orders ? "first" : ANSWERED.get() < orders + orders / 10 ? "second" : "last");
        }
    }

    private static final class Watch implements MapFunction<Change<Long, String>, Long>, CheckpointListener {
        private static final long serialVersionUID = 1L;
        private final int orders;

        Watch(int orders) {
            this.orders = orders;
        }

        @Override
        public Long map(Change<Long, String> change) {
            ANSWERED.incrementAndGet();
            HAS_LAST_NAME.set(change.key().intValue(), change.value().startsWith("last"));
            return change.key();
        }

        @Override
        public void notifyCheckpointComplete(long id) {
            if (HAS_LAST_NAME.cardinality() == orders) {
                System.out.println("all renamed; checkpoints meanwhile: " + CHECKPOINTS_AMID_RENAMING);
                Runtime.getRuntime().halt(0);
            } else if (ANSWERED.get() > orders) {
                CHECKPOINTS_AMID_RENAMING.incrementAndGet();
            }
        }
    }
}
