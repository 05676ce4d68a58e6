package dev.braid.flinksql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.EngineOptions;
import dev.braid.engine.FlinkRelease;
import dev.braid.join.testing.DriverOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.configuration.MemorySize;

/**
 * A seeded run of both engines through the same steps, compared after each. Flink's operator stays on the heap, while
 * Braid's changes its backend and the sizes of its pages and cache at restores. Both are rescaled.
 */
abstract class DifferentialScript implements AutoCloseable {
    /** Well after 1970, at which Flink's interval join clamps its times. */
    static final long START = 1_000_000;

    static final int HOT_ROWS = 2500;

    private static final int STEPS = 250;
    private static final int STEPS_SHOWN = 40;

    final Random random;
    final RunningStep stock;
    final RunningStep braid;

    /** Each input's watermark since the last restore. */
    final long[] watermarks;

    /** The event time around which rows and watermarks are made. */
    long now = START;

    long clock = START;

    /** Whether a row has come since the last watermark. Each subtask's mini-batch fills at its own time till then. */
    boolean isBatchOpen;

    private final Seeds.ScriptPlan plan;
    private final List<Object> steps = new ArrayList<>();

    private Runnable prelude = () -> {};

    /** The input that was the last to hold time, if all are idle. */
    private int lastActive;

    DifferentialScript(PlannedQuery query, Seeds.ScriptPlan plan) {
        this.plan = plan;
        this.random = plan.random();
        DriverOptions options = RunningStep.PLAIN.parallelism(1 + random.nextInt(2));
        stock = new RunningStep(query.stock(), options).clock(clock);
        braid = new RunningStep(query.braid(), anyStorage(options)).clock(clock);
        watermarks = new long[query.stock().inlets.size()];
        Arrays.fill(watermarks, Long.MIN_VALUE);
    }

    /** Sends one change, or the two of an update. */
    abstract void change(int side);

    /** Takes both engines' new results, and fails if they differ. */
    abstract void compare();

    /** Sends thousands of rows of one key. */
    abstract void hotKey();

    /** Lets time pass until nothing is waiting, and checks that no state is left that should have gone. */
    abstract void drain();

    void tick() {
        advanceClock(random.nextInt(60));
    }

    final void beforePlaying(Runnable firstSteps) {
        prelude = firstSteps;
    }

    final void play() {
        prelude.run();
        run(STEPS);
        if (plan.hasHotKey()) {
            hotKey();
            compare();
            run(10);
        }
        // An idle input beside one that has ended is a known difference.
        now += 100;
        watermarks(now);
        drain();
        compare();
        both("end", RunningStep::end);
        compare();
        assertThat(braid.outputWatermark()).isEqualTo(Long.MAX_VALUE);
    }

    final void run(int count) {
        for (int step = 0; step < count; step++) {
            now += random.nextInt(2);
            int side = random.nextInt(watermarks.length);
            int choice = random.nextInt(200);
            if (choice < 130) {
                change(side);
            } else if (choice < 174) {
                watermark(side, now - random.nextInt(12));
            } else if (choice < 180) {
                idle(side);
            } else if (choice < 196) {
                tick();
            } else if (choice < 198) {
                both("checkpoint", engine -> engine.driver.checkpoint());
            } else {
                restore();
            }
            compare();
        }
    }

    final void send(int side, SqlChange change) {
        resumeWithoutLosingAWatermark();
        isBatchOpen = true;
        both(change, engine -> engine.send(side, change));
    }

    final void watermark(int side, long watermark) {
        resumeWithoutLosingAWatermark();
        isBatchOpen &= watermark <= watermarks[side];
        watermarks[side] = Math.max(watermarks[side], watermark);
        both("watermark " + side + " " + watermark, engine -> engine.watermark(side, watermark));
    }

    final void watermarks(long watermark) {
        for (int side = 0; side < watermarks.length; side++) {
            watermark(side, watermark);
        }
    }

    final void advanceClock(long by) {
        clock += by;
        both("clock " + clock, engine -> engine.clock(clock));
    }

    void restore() {
        if (random.nextInt(3) == 0) {
            both("restore", engine -> engine.driver.restore());
        } else {
            int parallelism = 1 + random.nextInt(3);
            steps.add("rescale to " + parallelism);
            stock.driver.restore(options -> options.parallelism(parallelism));
            braid.driver.restore(options -> anyStorage(RunningStep.PLAIN.parallelism(parallelism)));
        }
        Arrays.fill(watermarks, Long.MIN_VALUE);
    }

    /** Restores into the same query, planned with other settings. */
    final void upgrade(PlannedQuery query) {
        steps.add("upgrade");
        stock.driver.upgrade(query.stock()::wire);
        braid.driver.upgrade(query.braid()::wire);
        Arrays.fill(watermarks, Long.MIN_VALUE);
    }

    /** A row whose values come from so few that keys, and whole rows, repeat. */
    final SqlChange anyRow(int side) {
        return SqlChange.insert()
                .with(side, "id", Seeds.pick(random, 0L, 1L, 2L, 3L, 1L << 40, -1L, -2L, Long.MAX_VALUE, null))
                .with(side, "name", Seeds.pick(random, "", "a", "b", "seven 7", "eight 88", "größer als acht", null))
                .with(side, "k", Seeds.pick(random, 0, 0, 1, 1, -2, null))
                .with(side, "s", Seeds.pick(random, "x", "x", "x", "a text that is not inlined", null))
                .with(side, "v", Seeds.pick(random, 0, 1, 2, 3, 4, 5, null))
                .with(side, "w", random.nextInt(7) - 3);
    }

    final SqlChange hotRow(int side) {
        return anyRow(side).with(side, "k", 0).with(side, "s", "x");
    }

    final void compareTime() {
        assertThat(braid.outputWatermark()).as("the watermark").isEqualTo(stock.outputWatermark());
        assertThat(braid.isIdle()).as("idleness").isEqualTo(stock.isIdle());
    }

    final void assertNoState() {
        assertThat(braid.driver.stateEntries()).as("the state that is left").isEmpty();
    }

    static void assertSameChanges(Collection<SqlChange> actual, Collection<SqlChange> expected) {
        Map<SqlChange, Integer> surplus = new HashMap<>();
        actual.forEach(change -> count(surplus, change, 1));
        expected.forEach(change -> count(surplus, change, -1));
        assertThat(surplus.entrySet().stream().limit(10))
                .as("Braid's changes less those expected")
                .isEmpty();
    }

    /** Adds to a multiset, in which no count is zero. */
    static void count(Map<SqlChange, Integer> counts, SqlChange change, int more) {
        counts.merge(change, more, (before, added) -> before + added == 0 ? null : before + added);
    }

    final String lastSteps() {
        return steps.subList(Math.max(0, steps.size() - STEPS_SHOWN), steps.size()).stream()
                .map(String::valueOf)
                .collect(Collectors.joining("\n"));
    }

    @Override
    public final void close() {
        try (stock) {
            braid.close();
        }
    }

    private void idle(int side) {
        lastActive = stock.isIdle() ? lastActive : side;
        both("idle " + side, engine -> engine.idle(side));
    }

    /**
     * Flink 1.20 loses the watermark that an idle operator reaches as an input resumes, which is a known difference. So
     * there the input that cannot move the watermark resumes first.
     */
    private void resumeWithoutLosingAWatermark() {
        if (FlinkRelease.IS_1_20 && stock.isIdle()) {
            both("resume " + lastActive, engine -> engine.watermark(lastActive, watermarks[lastActive]));
        }
    }

    private void both(Object step, Consumer<RunningStep> action) {
        steps.add(step);
        action.accept(stock);
        action.accept(braid);
    }

    private DriverOptions anyStorage(DriverOptions options) {
        DriverOptions stored = plan.usesRocksDb() && random.nextInt(3) > 0 ? options.onRocksDb() : options;
        return random.nextBoolean()
                ? stored
                : stored.set(EngineOptions.PAGE_SIZE, new MemorySize(256))
                        .set(EngineOptions.CACHE_SIZE, new MemorySize(4096));
    }
}
