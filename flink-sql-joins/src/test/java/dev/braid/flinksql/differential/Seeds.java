package dev.braid.flinksql.differential;

import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Function;

/** Where the randomness comes from. Planning is slow, so each query is run with several scripts. */
final class Seeds {
    private static final long BASE = Long.getLong("braid.seed", 0);
    private static final int SCRIPTS = Integer.getInteger("braid.scripts", 6);

    private Seeds() {}

    static Random ofQuery(int query) {
        return new Random(new SplittableRandom(BASE * 1_000_003 + query).nextLong());
    }

    /** Plays and closes each script of a query. A failure names the seed and the last steps. */
    static void play(Object query, Random random, Function<ScriptPlan, DifferentialScript> scripts) {
        int slow = random.nextInt(2);
        for (int number = 0; number < SCRIPTS; number++) {
            var plan = new ScriptPlan(
                    new Random(random.nextLong()), number % 12 == 1 + 6 * slow, number % 12 == 8 - 6 * slow);
            try (DifferentialScript script = scripts.apply(plan)) {
                try {
                    script.play();
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(
                            "Seed %d, script %d of %s%n%s%n%s".formatted(BASE, number, query, script.lastSteps(), e),
                            e);
                }
            }
        }
    }

    @SafeVarargs
    static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** RocksDB and a hot key are slow, so one script in twelve has each. */
    record ScriptPlan(Random random, boolean usesRocksDb, boolean hasHotKey) {}
}
