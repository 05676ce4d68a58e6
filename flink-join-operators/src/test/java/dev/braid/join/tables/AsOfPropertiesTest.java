package dev.braid.join.tables;

import dev.braid.join.testing.DriverOptions;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Temporal joins on derived tables, against the tables as they stood at each fact's time. A seed decides a run. */
class AsOfPropertiesTest {
    private static final int SEEDS = Integer.getInteger("braid.seeds", 2);

    static LongStream seeds() {
        return LongStream.range(0, (long) SEEDS * Chain.OPERATIONS);
    }

    /** The operations that fan out: the three kinds of foreign-key join, and the multi-join. */
    static LongStream fanOutSeeds() {
        return LongStream.range(0, SEEDS / 2)
                .flatMap(round -> LongStream.of(5, 7, 8, 10).map(operation -> round * Chain.OPERATIONS + operation));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachOperation(long seed) {
        var random = new SplittableRandom(seed);
        Chain chain = Chain.source(0).then((int) (seed % Chain.OPERATIONS), Chain.source(1), random);
        check(chain, sources(random, 8, Chain.KEYS), random, DriverOptions.defaults());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void chains(long seed) {
        var random = new SplittableRandom(~seed);
        Chain chain = Chain.random(random, 2 + random.nextInt(2));
        check(chain, sources(random, 8, Chain.KEYS), random, DriverOptions.defaults());
    }

    @ParameterizedTest
    @MethodSource("fanOutSeeds")
    void fanOutsThatTakeSeveralChunks(long seed) {
        var random = new SplittableRandom(seed);
        Chain chain = Chain.source(0).then((int) (seed % Chain.OPERATIONS), Chain.source(1), random);
        check(chain, sources(random, 450, 2), random, DriverOptions.defaults());
    }

    @ParameterizedTest
    @ValueSource(longs = 1)
    void onRocksDb(long seed) {
        var random = new SplittableRandom(seed);
        Chain chain = Chain.source(0).then(5, Chain.source(1), random);
        check(
                chain,
                sources(random, 8, Chain.KEYS),
                random,
                DriverOptions.defaults().onRocksDb());
    }

    private static List<TimedSource> sources(SplittableRandom random, int keysOfFirst, int refs) {
        return Stream.of(keysOfFirst, Chain.KEYS, Chain.KEYS)
                .map(keys -> TimedSource.random(random, keys, refs))
                .toList();
    }

    private static void check(Chain chain, List<TimedSource> sources, SplittableRandom random, DriverOptions options) {
        try (var run = new AsOfRun(chain, sources, random, options)) {
            run.check(200);
        }
    }
}
