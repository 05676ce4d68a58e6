package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import dev.braid.table.TableBuilder;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;

/** One seeded run of a query: random changes and restores, with the folded output checked against the oracle. */
final class RandomChanges implements AutoCloseable {
    private static final long TTL = 100;
    private static final long DAY = Duration.ofDays(1).toMillis();

    private final Query query;
    private final SplittableRandom random;
    private final Tables job;
    private final int[] keys;
    private final int refs;
    private final boolean[] expires = new boolean[3];
    private final boolean[] versioned = new boolean[3];
    private final List<Map<Integer, Item>> tables =
            Stream.<Map<Integer, Item>>generate(HashMap::new).limit(3).toList();
    private final Map<List<Integer>, Long> stamps = new HashMap<>();
    private final Map<List<Integer>, Long> versions = new HashMap<>();
    private final Map<String, String> folded = new HashMap<>();
    private final List<String> script = new ArrayList<>();
    private long watermark = 1_000;
    private long version;

    /** A crowded run has hundreds of rows under one key, so that its fan-outs take several chunks. */
    RandomChanges(Query query, long seed, boolean crowded, boolean rocksDb) {
        this.query = query;
        random = new SplittableRandom(seed);
        keys = crowded ? new int[] {500, 2, 3} : new int[] {10, 5, 5};
        refs = crowded ? 2 : 6;
        for (int input = 0; input < 3; input++) {
            expires[input] = !crowded && random.nextInt(3) == 0;
            versioned[input] = random.nextInt(3) == 0;
        }
        DriverOptions options = DriverOptions.defaults()
                .restoreBetweenInputs(false)
                .parallelism(1 + random.nextInt(3))
                .objectReuse(random.nextBoolean())
                .interleaved(seed)
                .set(BraidOptions.PAGE_SIZE, new MemorySize(random.nextBoolean() ? 128 : 2048))
                .set(BraidOptions.CACHE_SIZE, new MemorySize(random.nextBoolean() ? 4096 : 1 << 20))
                .set(PipelineOptions.MAX_PARALLELISM, 8);
        job = new Tables(rocksDb ? options.onRocksDb() : options, inputs -> {
            Map<Integer, ChangelogTable<Integer, Item>> made = new HashMap<>();
            return query.job()
                    .apply(input -> made.computeIfAbsent(input, i -> table(inputs, i)))
                    .uid("result");
        });
    }

    /** After each change the output is right, and it got there without deleting a key that it still has. */
    void checkEveryStep(int steps) {
        for (int step = 0; step < steps; step++) {
            int choice = random.nextInt(30);
            if (choice == 0) {
                restore();
            } else if (choice < 4) {
                moveTime();
                check(false);
            } else {
                change(true);
                check(query.isOneStep());
            }
        }
        drain();
    }

    /** Changes pile up in the channels and overtake each other. */
    void checkWithOvertaking(int rounds) {
        for (int round = 0; round < rounds; round++) {
            job.driver.holdDeliveries().holdMail();
            for (int left = random.nextInt(25); left > 0; left--) {
                if (random.nextInt(10) == 0) {
                    moveTime();
                }
                change(false);
                stepUpTo(3);
            }
            job.driver.release();
            check(false);
            if (random.nextInt(4) == 0) {
                restore();
            }
        }
        drain();
    }

    /** Changes, watermarks and restores fall between the chunks of fan-outs. */
    void checkAmidFanOuts(int steps) {
        for (int id = 0; id < keys[0]; id++) {
            send(0, id, new Item(id, id % 8 == 0 ? 1 : 0, 0), watermark + 5, ++version);
        }
        job.driver.holdMail();
        for (int step = 0; step < steps; step++) {
            int choice = random.nextInt(12);
            if (choice == 0) {
                restore();
            } else if (choice == 1) {
                moveTime();
            } else {
                change(true);
            }
            stepUpTo(2);
            fold();
        }
        job.driver.release();
        check(false);
        drain();
    }

    @Override
    public void close() {
        job.close();
    }

    private ChangelogTable<Integer, Item> table(Tables.Inputs inputs, int input) {
        TableBuilder<Integer, Item> builder = inputs.builder(input);
        if (versioned[input]) {
            builder.orderByChangeVersions(Retention.processingTime(Duration.ofHours(2)));
        }
        return (expires[input] ? builder.expireAfter(Duration.ofMillis(TTL)) : builder.keepForever())
                .uid("table" + input);
    }

    private void change(boolean mayBeLate) {
        int input = random.nextInt(3);
        while (!job.reads(input)) {
            input = random.nextInt(3);
        }
        int id = random.nextInt(keys[input]);
        Integer ref = random.nextInt(8) == 0 ? null : random.nextInt(refs);
        Item item = random.nextInt(4) == 0 ? null : new Item(id, ref, random.nextInt(-1, 4));
        // Times end in 5 and watermarks in 0, so that no expiry hangs on how far a watermark trails between operators.
        long time = watermark + 5 + 10L * random.nextInt(mayBeLate ? -3 : 0, 5);
        send(input, id, item, time, ++version - (random.nextInt(4) == 0 ? random.nextInt(40) : 0));
    }

    private void send(int input, int id, Item item, long time, long itsVersion) {
        Change<Integer, Item> change = item == null ? Change.delete(id) : Change.upsert(id, item);
        script.add(input + " " + change.withVersion(itsVersion) + " @" + time);
        job.send(input, change.withVersion(itsVersion), time);
        List<Integer> key = List.of(input, id);
        if (versioned[input] && itsVersion < versions.getOrDefault(key, Long.MIN_VALUE)) {
            return;
        }
        versions.put(key, itsVersion);
        if (item == null) {
            tables.get(input).remove(id);
            stamps.remove(key);
        } else {
            tables.get(input).put(id, item);
            stamps.merge(key, time, Math::max);
        }
    }

    private void moveTime() {
        watermark += 10L * random.nextInt(1, 6);
        script.add("watermark " + watermark);
        job.watermark(watermark);
        stamps.entrySet()
                .removeIf(row -> expires[row.getKey().get(0)]
                        && row.getValue() + TTL < watermark
                        && tables.get(row.getKey().get(0)).remove(row.getKey().get(1)) != null);
    }

    private void restore() {
        int parallelism = random.nextInt(4);
        script.add("restore " + parallelism);
        if (parallelism == 0) {
            job.driver.restore();
        } else {
            job.driver.restore(options -> options.parallelism(parallelism));
        }
    }

    private void stepUpTo(int most) {
        for (int left = random.nextInt(most + 1); left > 0; left--) {
            job.driver.step();
        }
    }

    private void drain() {
        for (int input = 0; input < 3; input++) {
            for (int id : List.copyOf(tables.get(input).keySet())) {
                send(input, id, null, watermark + 5, ++version);
            }
        }
        moveTime();
        check(false);
        assertThat(job.driver.outputWatermark(job.outlet)).as(this::story).isBetween(watermark - 9, watermark);
        job.clock(DAY);
        assertThat(job.driver.stateEntries()).as(this::story).isEmpty();
    }

    /** Returns the keys that were deleted. */
    private Set<String> fold() {
        Set<String> deleted = new HashSet<>();
        for (Emitted<Change<String, String>> emitted : job.take()) {
            Change<String, String> change = emitted.value();
            String before = change.isUpsert() ? folded.put(change.key(), change.value()) : folded.remove(change.key());
            if (Objects.equals(before, change.isUpsert() ? change.value() : null) || emitted.trailsWatermark()) {
                throw new AssertionError(emitted + " changes nothing, or trails the watermark, in " + story());
            }
            if (change.isDelete()) {
                deleted.add(change.key());
            }
        }
        return deleted;
    }

    private void check(boolean forFlicker) {
        Set<String> deleted = fold();
        Map<String, String> expected = new HashMap<>();
        query.oracle().apply(tables).forEach((key, value) -> expected.put(key.toString(), value.toString()));
        assertThat(folded).as(this::story).isEqualTo(expected);
        if (forFlicker) {
            assertThat(deleted).as(this::story).noneMatch(folded::containsKey);
        }
    }

    private String story() {
        return query + ", TTLs " + Arrays.toString(expires) + ", versions " + Arrays.toString(versioned) + ", ending "
                + script.subList(Math.max(0, script.size() - 60), script.size());
    }
}
