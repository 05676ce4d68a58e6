package dev.braid.join;

import static dev.braid.join.Words.STEADY;
import static dev.braid.join.Words.stamped;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.NestedLoop.Side;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.JoinDriver;
import dev.braid.ttl.BraidOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.random.RandomGenerator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Feeds one random script to a join and to the nested loop, and compares them. */
final class RandomRun {
    private static final TypeInformation<Event> EVENTS = TypeInformation.of(Event.class);
    private static final List<String> CACHE_SIZES = List.of("1b", "1kb", "8kb", "64mb");
    private static final List<String> PAGE_SIZES = List.of("64b", "64b", "200b", "3kb");

    private final List<String> results = new ArrayList<>();
    private final List<String> lateLeft = new ArrayList<>();
    private final List<String> lateRight = new ArrayList<>();
    private final List<String> script = new ArrayList<>();
    private final Scenario scenario;
    private final RandomGenerator random;
    private final NestedLoop oracle;
    private final boolean mayUseRocksDb;
    private final int keys;
    private final int disorder;
    private final int pace;
    private JoinDriver<Event, Event, Event> join;
    private long now;

    RandomRun(Scenario scenario, RandomGenerator random, boolean mayUseRocksDb) {
        this.scenario = scenario;
        this.random = random;
        this.mayUseRocksDb = mayUseRocksDb;
        oracle = new NestedLoop(scenario);
        keys = 1 + random.nextInt(random.nextBoolean() ? 3 : 40);
        disorder = 1 + random.nextInt(30);
        pace = 1 + random.nextInt(6);
        now = random.nextBoolean() ? random.nextLong(-200, 100) : 1_700_000_000_000L;
    }

    void checkEveryStep(int steps) {
        run(scenario::build, () -> {
            for (int step = 0; step < steps; step++) {
                long closedBefore = oracle.closed();
                step();
                compare(closedBefore);
            }
        });
    }

    /**
     * Rare watermarks close many rows at once and mail seldom runs, so rows and restores fall inside drains. Returns
     * how many drains were caught unfinished.
     */
    int checkAmidDrains(int rounds) {
        int[] interrupted = {0};
        run(scenario::build, () -> {
            join.pipeline().holdMail();
            for (int round = 0; round < rounds; round++) {
                rows(random.nextInt(1200));
                watermarks(now - random.nextInt(disorder));
                interrupted[0] += join.pipeline().step() ? 1 : 0;
                rows(random.nextInt(40));
                if (random.nextBoolean()) {
                    restore();
                    join.pipeline().step();
                }
            }
            join.pipeline().release();
            compare(oracle.closed());
        });
        return interrupted[0];
    }

    /**
     * One key holds thousands of rows on one side, and mail seldom runs, so rows, watermarks and restores come while a
     * row is part of the way through its partners. Returns how many steps found a row waiting.
     */
    int checkAmidFanOuts(int steps) {
        int[] waited = {0};
        run(scenario::build, () -> {
            Side crowded = random.nextBoolean() ? oracle.left : oracle.right;
            long time = now + random.nextInt(10);
            for (int row = 0; row < 2_600; row++) {
                send(crowded, new Event("k0", "c" + row, time + random.nextInt(2)));
            }
            join.pipeline().holdMail();
            for (int step = 0; step < steps; step++) {
                Side side = crowded == oracle.left ? oracle.right : oracle.left;
                if (step % 20 == 0) {
                    send(side, new Event("k0", "f" + step, time + random.nextInt(-30, 30)));
                }
                step();
                join.pipeline().step();
                waited[0] += join.metric("rowsWaiting") > 0 ? 1 : 0;
                if (oracle.left.ended || oracle.right.ended) {
                    break;
                }
            }
            join.pipeline().release();
            compare(oracle.closed());
        });
        return waited[0];
    }

    /** No row is late, but a parallel stage in front of the join lets rows and watermarks overtake each other. */
    void checkWithOvertaking(int rounds) {
        run(
                (left, right) -> scenario.build(
                        left.rebalance().filter(row -> true), right.rebalance().filter(row -> true)),
                () -> {
                    join.pipeline().holdDeliveries();
                    for (int round = 0; round < rounds; round++) {
                        rows(random.nextInt(12));
                        watermark(random.nextBoolean() ? oracle.left : oracle.right, now - disorder + 1);
                        for (int deliveries = random.nextInt(100); deliveries > 0; deliveries--) {
                            join.pipeline().step();
                        }
                        if (random.nextInt(20) == 0) {
                            restore();
                        }
                    }
                    join.pipeline().release();
                    compare(oracle.closed());
                });
    }

    private void run(
            BiFunction<DataStream<Event>, DataStream<Event>, JoinResult<Event, Event, Event>> job, Runnable feed) {
        DriverOptions options = reshuffled(STEADY.set(PipelineOptions.MAX_PARALLELISM, 3 + random.nextInt(6))
                .interleaved(random.nextLong()));
        try (var driver = JoinDriver.start(EVENTS, EVENTS, mayUseRocksDb ? options.onRocksDb() : options, job)) {
            join = driver;
            feed.run();
            drain();
        } catch (AssertionError | RuntimeException e) {
            List<String> lastSteps = script.subList(Math.max(0, script.size() - 300), script.size());
            throw new AssertionError(e.getMessage() + "\n" + scenario + "\n" + String.join(", ", lastSteps), e);
        }
    }

    private void rows(int count) {
        for (int row = 0; row < count; row++) {
            now += random.nextInt(pace + 1) / 2;
            row(random.nextBoolean() ? oracle.left : oracle.right);
        }
    }

    private void watermarks(long watermark) {
        watermark(oracle.left, watermark);
        watermark(oracle.right, watermark);
    }

    private DriverOptions reshuffled(DriverOptions options) {
        return options.parallelism(1 + random.nextInt(3))
                .objectReuse(random.nextBoolean())
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse(CACHE_SIZES.get(random.nextInt(4))))
                .set(BraidOptions.PAGE_SIZE, MemorySize.parse(PAGE_SIZES.get(random.nextInt(4))));
    }

    private void step() {
        Side side = oracle.left.ended || (!oracle.right.ended && random.nextBoolean()) ? oracle.right : oracle.left;
        int dice = random.nextInt(1000);
        now += random.nextInt(pace + 1) / 2;
        if (dice < 750) {
            row(side);
        } else if (dice < 940) {
            watermark(side, now - random.nextInt(disorder / 2, disorder + 5));
        } else if (dice < 955) {
            idle(side);
        } else if (dice < 965) {
            now += random.nextInt(200);
        } else if (dice < 980) {
            script.add("checkpoint");
            join.pipeline().checkpoint();
        } else if (dice < 998) {
            restore();
        } else if (!oracle.left.ended && !oracle.right.ended) {
            end(side);
        }
    }

    private void row(Side side) {
        String key = random.nextInt(15) == 0 ? null : "k" + random.nextInt(keys);
        String padding = random.nextInt(25) == 0 ? "_".repeat(random.nextInt(150)) : "";
        Event row = new Event(key, nameOf(side) + script.size() + padding, now - random.nextInt(disorder));
        send(side, row);
    }

    private void send(Side side, Event row) {
        script.add(row.key + ":" + row + "@" + row.time);
        oracle.row(side, row);
        if (side == oracle.left) {
            join.left(row, row.time);
        } else {
            join.right(row, row.time);
        }
    }

    private void watermark(Side side, long watermark) {
        script.add(nameOf(side) + " watermark " + watermark);
        oracle.watermark(side, watermark);
        if (side == oracle.left) {
            join.leftWatermark(watermark);
        } else {
            join.rightWatermark(watermark);
        }
    }

    private void idle(Side side) {
        script.add(nameOf(side) + " idle");
        oracle.setIdle(side, true);
        if (side == oracle.left) {
            join.leftIdle();
        } else {
            join.rightIdle();
        }
    }

    private void end(Side side) {
        script.add(nameOf(side) + " end");
        oracle.end(side);
        if (side == oracle.left) {
            join.endLeft();
        } else {
            join.endRight();
        }
    }

    private void restore() {
        oracle.restore();
        if (random.nextBoolean()) {
            script.add("restore");
            join.restore();
        } else {
            script.add("rescale");
            join.restore(options ->
                    reshuffled(mayUseRocksDb && random.nextBoolean() ? options.onRocksDb() : options.onHeap()));
        }
    }

    /** Half the runs drain by a watermark first, since the end of input could hide a leak. */
    private void drain() {
        List<Side> open = List.of(oracle.left, oracle.right).stream()
                .filter(side -> !side.ended)
                .toList();
        if (random.nextBoolean()) {
            // Twice the reach leaves room for the slice by which clean-up may lag.
            open.forEach(side -> watermark(side, now + 2 * scenario.shape().reach() + scenario.grace() + 3));
            compare(oracle.closed());
            assertNothingHeld();
        }
        open.forEach(this::end);
        compare(oracle.closed());
        assertThat(join.outputWatermark()).isEqualTo(Long.MAX_VALUE);
        assertNothingHeld();
    }

    private void assertNothingHeld() {
        if (scenario.shape().reach() != Scenario.Ttls.FOREVER) {
            assertThat(join.stateEntries()).as("state").isEmpty();
            for (String gauge : List.of("left.rowsHeld", "right.rowsHeld", "left.bytesHeld", "right.bytesHeld")) {
                assertThat(join.metric(gauge)).as(gauge).isZero();
            }
        }
    }

    private void compare(long closedBefore) {
        List<Emitted<Event>> emitted = join.take();
        assertThat(emitted).as("results behind the watermark").noneMatch(Emitted::trailsWatermark);
        results.addAll(stamped(emitted));
        results.sort(null);
        List<String> expected = oracle.results();
        if (!results.equals(expected)) {
            assertThat(without(expected, results)).as("results missing").isEmpty();
            assertThat(without(results, expected)).as("results not expected").isEmpty();
        }
        lateLeft.addAll(stamped(join.takeLateLeft()));
        lateRight.addAll(stamped(join.takeLateRight()));
        compareSide(oracle.left, "left", lateLeft);
        compareSide(oracle.right, "right", lateRight);

        assertThat(join.outputWatermark()).as("output watermark").isLessThanOrEqualTo(oracle.closed());
        if (oracle.closed() > closedBefore) {
            long heldBack = scenario.shape() instanceof Scenario.Ttls
                    ? 0
                    : scenario.shape().reach();
            assertThat(join.outputWatermark())
                    .as("output watermark")
                    .isGreaterThanOrEqualTo(oracle.closed() - heldBack);
        }
    }

    private void compareSide(Side side, String name, List<String> late) {
        assertThat(late).as("late rows").isEqualTo(side.late);
        assertThat(join.metric(name + ".rowsLate")).as("rowsLate").isEqualTo(late.size());
        assertThat(join.metric(name + ".rowsIn")).as("rowsIn").isEqualTo(late.size() + side.onTime.size());
    }

    private static List<String> without(List<String> all, List<String> some) {
        List<String> rest = new ArrayList<>(all);
        some.forEach(rest::remove);
        return rest;
    }

    private String nameOf(Side side) {
        return side == oracle.left ? "L" : "R";
    }
}
