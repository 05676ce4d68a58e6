package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.BraidOptions;
import dev.braid.view.Views.Item;
import dev.braid.view.Views.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random changes, with many steps open at once, overtaking channels, and restores in the middle of a step's work. After
 * every step each view must equal its recomputation.
 */
class ViewPropertyTest {
    private static final int STEPS = 14;
    private static final List<Inlet<Weighted<Item>>> INPUTS =
            List.of(new Inlet<>("a", Weighted.type(Views.ITEM)), new Inlet<>("b", Weighted.type(Views.ITEM)));

    private record Sent(int step, Weighted<Item> change) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void smallTables(long seed) {
        check(Views.joins(), seed, false, false);
        check(Views.groups(), seed, false, false);
    }

    @Test
    void aHotKeyThatOutgrowsChunksAndTheCache() {
        check(Views.joins(), 4, true, false);
        check(Views.groups(), 4, true, false);
    }

    @Test
    void onRocksDb() {
        List<View> views = Stream.concat(Views.joins().stream(), Views.groups().stream())
                .filter(view -> view.name().matches("full where|aggregates|ranked 4"))
                .toList();
        check(views, 5, true, true);
    }

    @Tag("long")
    @Test
    void manySeeds() {
        for (long seed = 100; seed < 160; seed++) {
            check(Views.joins(), seed, seed % 3 == 0, false);
            check(Views.groups(), seed, seed % 3 == 0, false);
        }
    }

    private static void check(List<View> views, long seed, boolean hot, boolean rocksDb) {
        Random random = new Random(seed);
        List<List<List<Item>>> tables = List.of(history(random, hot ? 300 : 8), history(random, hot ? 4 : 8));
        DriverOptions options = DriverOptions.defaults()
                .parallelism(2)
                .interleaved(seed)
                .objectReuse(seed % 2 == 0)
                .restoreBetweenInputs(false)
                .set(PipelineOptions.MAX_PARALLELISM, 6)
                .set(BraidOptions.PAGE_SIZE, MemorySize.parse("256b"))
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse("16kb"));
        try (var job = PipelineDriver.start(rocksDb ? options.onRocksDb() : options, wiring -> {
            ZStream<Item> a = ZStream.of(wiring.input(INPUTS.get(0))
                    .rebalance()
                    .map(row -> row, INPUTS.get(0).type()));
            ZStream<Item> b = ZStream.of(wiring.input(INPUTS.get(1))
                    .rebalance()
                    .map(row -> row, INPUTS.get(1).type()));
            views.forEach(view -> wiring.output(outlet(view), view.incremental().apply(a, b).stream()));
        })) {
            feed(job, random, List.of(changes(tables.get(0), random), changes(tables.get(1), random)));
            for (View view : views) {
                assertThat(job.outputWatermark(outlet(view))).as(view.name()).isEqualTo(STEPS);
                verify(view, job.take(outlet(view)), tables, seed);
            }
            boolean global = views.stream().anyMatch(view -> view.name().equals("global"));
            assertThat(job.stateEntries())
                    .as("seed %d: all is retracted but the global aggregate's row", seed)
                    .isEqualTo(global ? Map.of("braid.rows", 1L) : Map.of());
        }
    }

    /** The table after each step, from step 0. It is empty at the start, and in the last two steps. */
    private static List<List<Item>> history(Random random, int size) {
        List<List<Item>> tables = new ArrayList<>(List.of(List.of()));
        for (int step = 1; step < STEPS - 1; step++) {
            List<Item> table = new ArrayList<>(tables.get(step - 1));
            if (random.nextInt(5) > 0) {
                int oneIn = 2 + random.nextInt(4);
                table.removeIf(item -> random.nextInt(oneIn) == 0);
                for (int added = random.nextInt(size); added > 0; added--) {
                    int key = size > 100 && added % 8 != 0 ? 1 : random.nextInt(4);
                    Item item = new Item(key == 0 ? null : key, random.nextInt(size == 4 ? 600 : 2 * size - 10));
                    table.addAll(Collections.nCopies(added % 5 == 0 ? 3 : 1, item));
                }
            }
            tables.add(table);
        }
        tables.addAll(List.of(List.of(), List.of()));
        return tables;
    }

    /** With changes that cancel, in an order in which neighbouring steps mix. */
    private static List<Sent> changes(List<List<Item>> tables, Random random) {
        TreeMap<Double, Sent> sent = new TreeMap<>();
        for (int step = 1; step <= STEPS; step++) {
            Map<Item, Long> net = new LinkedHashMap<>();
            for (Item item : tables.get(step)) {
                net.merge(item, 1L, Long::sum);
            }
            for (Item item : tables.get(step - 1)) {
                net.merge(item, -1L, Long::sum);
            }
            net.putIfAbsent(new Item(1, -7), 0L);
            for (var change : net.entrySet()) {
                long detour = change.getKey().key() != null && random.nextInt(8) == 0 ? 2 : 0;
                for (long weight : new long[] {change.getValue() + detour, -detour}) {
                    if (weight != 0) {
                        sent.put(step + 3 * random.nextDouble(), new Sent(step, Weighted.of(change.getKey(), weight)));
                    }
                }
            }
        }
        return new ArrayList<>(sent.values());
    }

    private static void feed(PipelineDriver job, Random random, List<List<Sent>> inputs) {
        int[] closed = new int[2];
        job.holdDeliveries().holdMail();
        for (int round = 1; closed[0] + closed[1] < 2 * STEPS; round++) {
            int side = random.nextInt(2);
            List<Sent> left = inputs.get(side);
            int closing = Math.min(STEPS, closed[side] + 1 + random.nextInt(3));
            while (left.stream().anyMatch(sent -> sent.step() <= closing)) {
                Sent sent = left.remove(0);
                job.send(INPUTS.get(side), sent.change(), sent.step());
            }
            job.watermark(INPUTS.get(side), closing);
            closed[side] = closing;
            for (int steps = random.nextInt(400); steps > 0; steps--) {
                job.step();
            }
            if (round % 4 == 0) {
                int parallelism = 1 + random.nextInt(3);
                job.restore(options -> options.parallelism(parallelism));
            } else if (round % 6 == 0) {
                job.restore();
            }
        }
        INPUTS.forEach(input -> job.watermark(input, STEPS));
        job.release();
    }

    private static void verify(
            View view, List<Emitted<Weighted<String>>> output, List<List<List<Item>>> tables, long seed) {
        assertThat(output).as("seed %d, %s", seed, view.name()).noneMatch(Emitted::trailsWatermark);
        var byStep = output.stream().collect(Collectors.groupingBy(Emitted::timestamp));
        Map<String, Long> actual = new HashMap<>();
        Map<String, Long> before = Map.of();
        for (int step = 1; step <= STEPS; step++) {
            Map<String, Long> expected = view.batch()
                    .apply(tables.get(0).get(step), tables.get(1).get(step))
                    .collect(Collectors.groupingBy(row -> row, Collectors.counting()));
            List<String> phantoms = new ArrayList<>();
            for (var emitted : byStep.getOrDefault((long) step, List.of())) {
                String row = emitted.value().row();
                actual.merge(row, emitted.value().weight(), (held, more) -> held + more == 0 ? null : held + more);
                if (!expected.containsKey(row) && !before.containsKey(row)) {
                    phantoms.add(row);
                }
            }
            assertThat(actual)
                    .as("seed %d, %s, step %d", seed, view.name(), step)
                    .isEqualTo(expected);
            assertThat(phantoms)
                    .as("seed %d, %s, step %d: rows of neither the old answer nor the new", seed, view.name(), step)
                    .isEmpty();
            before = expected;
        }
    }

    private static Outlet<Weighted<String>> outlet(View view) {
        return new Outlet<>(view.name());
    }
}
