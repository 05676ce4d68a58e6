package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.drive;
import static dev.braid.join.Words.ms;
import static dev.braid.join.Words.stamped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a user's join function gets that Braid's own joins do not show. Left rows start with l, and right ones with r.
 */
class KeyedJoinFunctionTest {
    private static final JoinBounds WAIT = JoinBounds.between(ms(0), ms(50));

    /** Each left row with its right rows of the next 50 ms, in order of time, once that time has closed. */
    private static final Words.Definition GATHER = Scripted.join(join -> {
        RowBuffer<String> rights = join.right().buffer(WAIT);
        RowBuffer<String> lefts = join.left().buffer(WAIT, (row, time) -> {
            List<Long> times = new ArrayList<>();
            rights.scan(time, time + 50, right -> times.add(right.time()));
            join.emit(row + times);
        });
        return (row, context, out) -> (row.contains("l") ? lefts : rights).addCurrent(false);
    });

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void aListenerFindsTheRowsOfItsTimeInOrderHoweverTheWatermarkJumps(long seed) {
        Random random = new Random(seed);
        Map<String, Long> lefts = new HashMap<>();
        Map<String, List<Long>> rights = new HashMap<>();
        List<Emitted<String>> results = new ArrayList<>();
        try (var join = drive(STEADY.set(BraidOptions.CACHE_SIZE, new MemorySize(1024L << seed)), GATHER)) {
            long watermark = 0;
            for (int i = 0; i < 1_500; i++) {
                String key = "k" + random.nextInt(random.nextBoolean() ? 2 : 40);
                long time = watermark + random.nextInt(80);
                if (random.nextInt(3) == 0) {
                    join.left(key + ":l" + i, time);
                    lefts.put(key + ":l" + i, time);
                } else {
                    join.right(key + ":r", time);
                    rights.computeIfAbsent(key, same -> new ArrayList<>()).add(time);
                }
                if (random.nextInt(30) == 0) {
                    watermark += random.nextInt(random.nextBoolean() ? 20 : 400);
                    join.watermark(watermark);
                } else if (random.nextInt(300) == 0) {
                    join.restore(options -> options.parallelism(1 + random.nextInt(3)));
                }
            }
            results.addAll(join.endLeft().endRight().take());
            assertThat(join.stateEntries()).isEmpty();
        }

        List<String> expected = new ArrayList<>();
        lefts.forEach((row, time) -> expected.add(row
                + rights.getOrDefault(Words.key(row), List.of()).stream()
                        .filter(right -> right >= time && right <= time + 50)
                        .sorted()
                        .toList()
                + "@" + (time + 50)));
        assertThat(stamped(results)).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(results).noneMatch(Emitted::trailsWatermark);
    }

    @Test
    void aTimerFiresOnceItsTimeHasClosedAndClosedTimeSurvivesARestore() {
        try (var join = drive(STEADY, Scripted.join(runtime -> (row, context, out) -> {
            out.collect(row + " under " + context.timerService().currentWatermark());
            if (row.equals("l")) {
                context.timerService().registerEventTimeTimer(20);
            }
        }))) {
            join.watermark(10).left("l", 15).expect("l under 9").watermark(20).expect();
            join.restore().right("r", 20).expect("r under 19");
            join.right("late", 19).watermark(21).expect("timer 20 under 20");

            assertThat(stamped(join.takeLateRight())).containsExactly("late@19");
        }
    }

    @Test
    void aStreamCanWaitForTheVersionsOfAnother() {
        try (var join = drive(Scripted.join(runtime -> {
            runtime.left().holdUntilClosed(runtime.right());
            VersionedRows<String> versions = runtime.right().versions();
            return (row, context, out) -> {
                if (row.startsWith("l")) {
                    Found<String> found = versions.asOf(runtime.time());
                    out.collect(row + " " + found.row() + " " + found.miss());
                } else if (row.equals("gone")) {
                    versions.delete(runtime.time());
                } else {
                    versions.put(row, runtime.time());
                }
            };
        }))) {
            join.left("l1", 5)
                    .left("l2", 25)
                    .left("l3", 35)
                    .right("r2", 20)
                    .right("r1", 10)
                    .right("gone", 30)
                    .expect();

            join.rightWatermark(26).expect("l1 null NO_VERSION_YET", "l2 r2 null");
            join.rightWatermark(36).expect("l3 null DELETED");
            assertThatThrownBy(() -> join.upgrade(GATHER)).hasMessageContaining("declared with holdUntilClosed");
        }
    }

    @Test
    void addedRowsNeedNotBeTheInputsAndLeaveTheCurrentOneWhole() {
        try (var join = drive(Scripted.join(runtime -> {
            RowBuffer<String> rows = runtime.left().buffer(WAIT);
            return (row, context, out) -> {
                if (row.equals("l")) {
                    rows.add("other:made", 1);
                    rows.addCurrent(true);
                } else {
                    rows.scan(0, 9, held -> {
                        out.collect(held.row() + " " + held.isMarked());
                        return true;
                    });
                }
            };
        }))) {
            join.left("l", 2).right("r", 3).expect("other:made false", "l true");
        }
    }

    @Test
    void theWatermarkOfSettledRowsWaitsForABurstToExpire() {
        try (var join =
                drive(STEADY, (left, right) -> Scripted.builder(left, right).process(new AtOwnTime()))) {
            for (int i = 0; i < 2_000; i++) {
                join.left("k" + i + ":l", i);
            }

            assertThat(join.watermark(1_000_000).take()).hasSize(2_000).noneMatch(Emitted::trailsWatermark);
            assertThat(join.outputWatermark()).isEqualTo(999_949);
        }
    }

    private static final class AtOwnTime extends KeyedJoinFunction<String, String, String, String> {
        private static final long serialVersionUID = 1L;
        private transient RowBuffer<String> rows;

        @Override
        protected void open(JoinRuntime<String, String, String> join) throws Exception {
            rows = join.left().buffer(WAIT, (row, time) -> join.emit(row, time));
        }

        @Override
        public void processElement1(String row, Context context, Collector<String> out) throws Exception {
            rows.addCurrent(false);
        }

        @Override
        public void processElement2(String row, Context context, Collector<String> out) {}

        @Override
        public long outputWatermark(long closed) {
            return WAIT.settledThrough(closed);
        }
    }

    @Test
    void aResultBehindTheWatermarkStopsTheJob() {
        try (var join = drive(STEADY, Scripted.join(runtime -> (row, context, out) -> runtime.emit(row, 5)))) {
            join.watermark(10);

            assertThatThrownBy(() -> join.left("l", 20)).hasMessageContainingAll("result l", "outputWatermark");
        }
    }

    @Test
    void aRowWithoutAKeyStopsTheJobUnlessTheFunctionTakesIt() {
        try (var join = drive(GATHER)) {
            assertThatThrownBy(() -> join.right("null:r", 1)).hasMessageContainingAll("null:r", "processKeyless2");
        }
    }

    @Test
    void misuseIsNamedAtOnce() {
        assertRefuses("from within its own scan", runtime -> {
            RowBuffer<String> rows = runtime.left().buffer(WAIT);
            return (row, context, out) -> {
                rows.addCurrent(false);
                rows.scan(0, 9, held -> {
                    rows.add("x", 2);
                    return true;
                });
            };
        });
        assertRefuses("no right row is being processed", runtime -> {
            RowBuffer<String> rows = runtime.right().buffer(WAIT);
            return (row, context, out) -> rows.addCurrent(false);
        });
        assertRefuses(
                "belongs in the function's open",
                runtime -> (row, context, out) -> runtime.left().buffer(WAIT));
    }

    private static void assertRefuses(String message, Scripted.Join script) {
        try (var join = drive(Scripted.join(script))) {
            assertThatThrownBy(() -> join.left("l", 1)).hasMessageContaining(message);
        }
    }

    @Test
    void flinksOwnOperatorIsRefusedInOpen() {
        assertThatThrownBy(() -> PipelineDriver.start(STEADY, wiring -> {
                    KeyedStream<String, String> rows =
                            wiring.input(new Inlet<>("rows", Types.STRING)).keyBy(Words::key);
                    rows.connect(rows).process(new Scripted.JoinFunction(runtime -> null));
                }))
                .hasMessageContaining("CoProcessJoin.of(left, right)");
    }

    static final class Pricing extends KeyedJoinFunction<String, String, TableChange<String>, String> {
        private static final long serialVersionUID = 1L;
        private transient VersionedRows<String> prices;

        @Override
        protected void open(JoinRuntime<String, TableChange<String>, String> join) throws Exception {
            join.left().holdUntilClosed(join.right());
            // No version is too old, and for a day a deleted key is told from one that never was.
            prices = join.versionsOf(join.right(), null, Duration.ofDays(1));
        }

        @Override
        public void processElement1(String sale, Context context, Collector<String> out) throws Exception {
            out.collect(sale + " at " + prices.asOf(join().time()).row());
        }

        @Override
        public void processElement2(TableChange<String> change, Context context, Collector<String> out)
                throws Exception {
            prices.apply(change);
        }
    }

    @Test
    void aFunctionReadsATablesHistory() {
        Inlet<String> sales = new Inlet<>("sales", Types.STRING);
        Inlet<String> prices = new Inlet<>("prices", Types.STRING);
        Outlet<String> priced = new Outlet<>("priced");
        try (var job = PipelineDriver.start(Words.RESTORING, wiring -> {
            var table = ChangelogTable.fromUpserts(wiring.input(prices), Words::key)
                    .keepForever()
                    .uid("prices");
            wiring.output(
                    priced,
                    CoProcessTableJoin.ofHistory(wiring.input(sales), table)
                            .on(Words::key)
                            .uid("priced")
                            .process(new Pricing())
                            .output());
        })) {
            job.send(sales, "sale", 15)
                    .send(prices, "new", 20)
                    .send(prices, "old", 10)
                    .watermark(prices, 30);

            assertThat(stamped(job.take(priced))).containsExactly("sale at old@15");
        }
    }

    /** Answers each fact with the key's row of now, and passes on the table's changes as it sees them. */
    private static final class Latest extends KeyedJoinFunction<String, String, TableChange<String>, String> {
        private static final long serialVersionUID = 1L;
        private transient LatestRows<String> rows;

        @Override
        protected void open(JoinRuntime<String, TableChange<String>, String> join) throws Exception {
            join.left().holdUntilLoaded(join.right());
            rows = join.latestRowsOf(join.right(), Duration.ofDays(1));
        }

        @Override
        public void processElement1(String fact, Context context, Collector<String> out) throws Exception {
            Found<String> found = rows.find();
            out.collect(fact + " " + found.row() + " " + found.miss());
        }

        @Override
        public void processElement2(TableChange<String> change, Context context, Collector<String> out)
                throws Exception {
            rows.apply(change);
            out.collect("saw " + change.row());
        }
    }

    @Test
    void aFunctionReadsATableOnceItHasLoaded() {
        Inlet<String> facts = new Inlet<>("facts", Types.STRING);
        Inlet<String> rows = new Inlet<>("rows", Types.STRING);
        Outlet<String> results = new Outlet<>("results");
        try (var job = PipelineDriver.start(Words.RESTORING, wiring -> {
            var table = ChangelogTable.fromUpserts(wiring.input(rows), Words::key)
                    .deleteWhen(row -> row.equals("gone"))
                    .keepForever()
                    .uid("rows");
            wiring.output(
                    results,
                    CoProcessTableJoin.ofLatest(wiring.input(facts), table)
                            .on(Words::key)
                            .uid("latest")
                            .process(new Latest())
                            .output());
        })) {
            job.send(facts, "f1", 5)
                    .send(rows, "v", 9)
                    .watermark(rows, 9)
                    .send(rows, "gone", 10)
                    .send(facts, "f2", 6);

            assertThat(job.take(results))
                    .map(Emitted::value)
                    .containsExactly("saw v", "f1 v null", "saw null", "f2 null DELETED");
        }
    }
}
