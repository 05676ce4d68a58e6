package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.TemporalJoin;
import dev.braid.join.tables.TimedSource.Timed;
import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.ttl.BraidOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;

/** One seeded run of a temporal join on a chain of tables. Inputs run ahead of each other, and no row is late. */
final class AsOfRun implements AutoCloseable {
    private static final long START = 1_000;
    private static final long DAY = Duration.ofDays(1).toMillis();

    private final Chain chain;
    private final SplittableRandom random;
    private final List<TimedSource> sources;
    private final long grace;
    private final PipelineDriver driver;
    private final Map<Integer, Inlet<Change<Integer, Item>>> inlets = new TreeMap<>();
    private final Inlet<Integer> facts = new Inlet<>("facts", Types.INT);
    private final Outlet<String> answers = new Outlet<>("answers");
    private final Outlet<Change<Integer, Item>> changes = new Outlet<>("changes");

    private final long[] watermarks = {START, START, START};
    private final boolean[] idle = new boolean[3];
    private final Set<Long> factTimes = new TreeSet<>();
    private long factWatermark = START;
    private boolean hasOtherReader;

    AsOfRun(Chain chain, List<TimedSource> sources, SplittableRandom random, DriverOptions options) {
        this.chain = chain;
        this.sources = sources;
        this.random = random;
        grace = random.nextInt(4) == 0 ? 15 : 0;
        hasOtherReader = random.nextInt(3) == 0;
        driver = PipelineDriver.start(
                options.restoreBetweenInputs(false)
                        .parallelism(1 + random.nextInt(3))
                        .objectReuse(random.nextBoolean())
                        .interleaved(random.nextLong())
                        .set(BraidOptions.PAGE_SIZE, new MemorySize(random.nextBoolean() ? 128 : 2048))
                        .set(BraidOptions.CACHE_SIZE, new MemorySize(random.nextBoolean() ? 4096 : 1 << 20))
                        .set(PipelineOptions.MAX_PARALLELISM, 4),
                this::wire);
    }

    void check(int steps) {
        driver.holdDeliveries().holdMail();
        inlets.keySet()
                .forEach(input -> sources.get(input).snapshot(random, START).forEach(row -> send(input, row)));
        for (int step = 0; step < steps; step++) {
            act();
            for (int left = random.nextInt(12); left > 0; left--) {
                driver.step();
            }
        }
        driver.release();
        long last = Math.max(factWatermark, Arrays.stream(watermarks).max().orElseThrow()) + 200;
        ask(last - 1);
        if (random.nextInt(4) == 0) {
            inlets.values().forEach(driver::end);
            checkAnswers();
        } else {
            drain(last);
        }
    }

    @Override
    public void close() {
        driver.close();
    }

    private void wire(Wiring wiring) {
        Map<Integer, ChangelogTable<Integer, Item>> made = new HashMap<>();
        ChangelogTable<Integer, Item> table =
                chain.job().on(input -> made.computeIfAbsent(input, i -> source(wiring, i)), "x");
        if (hasOtherReader) {
            wiring.output(changes, table.changes());
        }
        wiring.output(
                answers,
                TemporalJoin.of(wiring.input(facts), table)
                        .on(key -> key)
                        .grace(Duration.ofMillis(grace))
                        .uid("answers")
                        .left((key, row) -> key + ": " + row)
                        .output());
    }

    private ChangelogTable<Integer, Item> source(Wiring wiring, int input) {
        var inlet = inlets.computeIfAbsent(input, i -> new Inlet<>("in" + i, Tables.CHANGES));
        return sources.get(input).table(ChangelogTable.fromChanges(wiring.input(inlet)), "t" + input);
    }

    private void act() {
        int input = List.copyOf(inlets.keySet()).get(random.nextInt(inlets.size()));
        int choice = random.nextInt(100);
        if (choice < 2) {
            restore();
        } else if (choice < 5) {
            idle[input] = true;
            driver.idle(inlets.get(input));
        } else if (choice < 13) {
            factWatermark += random.nextInt(40);
            driver.watermark(facts, factWatermark);
        } else if (choice < 35) {
            ask(factWatermark - grace + random.nextInt(50));
        } else if (idle[input]) {
            if (random.nextInt(8) == 0) {
                wake(input);
            }
        } else if (choice < 50) {
            watermarks[input] += random.nextInt(25 * inlets.size());
            driver.watermark(inlets.get(input), watermarks[input]);
        } else {
            // Half of the times are multiples of five, so that many are equal.
            long time = watermarks[input] - grace + random.nextInt(50);
            send(input, sources.get(input).change(random, random.nextBoolean() ? time + 5 - time % 5 : time));
        }
    }

    /** Time has gone on without an idle input, and goes on until the news of its return has spread. */
    private void wake(int input) {
        idle[input] = false;
        watermarks[input] = Math.max(watermarks[input], factWatermark);
        driver.watermark(inlets.get(input), watermarks[input])
                .release()
                .holdDeliveries()
                .holdMail();
    }

    private void restore() {
        int choice = random.nextInt(5);
        if (choice == 0) {
            driver.restore();
        } else if (choice == 4) {
            hasOtherReader = true;
            driver.upgrade(this::wire);
        } else {
            driver.restore(options -> options.parallelism(choice));
        }
    }

    private void ask(long time) {
        if (factTimes.add(time)) {
            IntStream.range(0, Chain.KEYS).forEach(key -> driver.send(facts, key, time));
        }
    }

    private void send(int input, Timed timed) {
        driver.send(inlets.get(input), timed.change(), timed.time());
    }

    private void drain(long last) {
        inlets.keySet().forEach(input -> sources.get(input).deleteAll(last).forEach(delete -> send(input, delete)));
        inlets.values().forEach(inlet -> driver.watermark(inlet, last + 2 * DAY));
        driver.watermark(facts, last + 2 * DAY).processingTime(DAY);
        checkAnswers();
        assertThat(driver.stateEntries()).as(this::story).isEmpty();
    }

    private void checkAnswers() {
        List<String> expected = new ArrayList<>();
        for (long time : factTimes) {
            Map<Integer, Item> table =
                    chain.oracle().apply(input -> sources.get(input).asOf(time));
            IntStream.range(0, Chain.KEYS).forEach(key -> expected.add(time + " " + key + ": " + table.get(key)));
        }
        List<Emitted<String>> emitted = driver.take(answers);
        List<String> actual = emitted.stream()
                .map(each -> each.timestamp() + " " + each.value())
                .sorted()
                .toList();
        assertThat(actual).as(this::story).isEqualTo(expected.stream().sorted().toList());
        assertThat(emitted).as(this::story).noneMatch(Emitted::trailsWatermark);
    }

    private String story() {
        return chain + " of " + sources + ", grace " + grace + (hasOtherReader ? ", with another reader" : "");
    }
}
