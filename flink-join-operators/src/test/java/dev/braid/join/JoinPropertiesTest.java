package dev.braid.join;

import dev.braid.join.Scenario.Shape;
import dev.braid.join.Scenario.Type;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

/** Every join against a nested loop. One number decides a whole run, and a failure prints it with the script. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class JoinPropertiesTest {
    private static final int STEPS = 200;

    @Property(tries = 150, seed = "1")
    void intervalJoinsEqualANestedLoop(@ForAll Type type, @ForAll long seed) {
        check(type, Scenario.Interval::random, seed, false);
    }

    @Property(tries = 90, seed = "2")
    void windowJoinsEqualANestedLoop(@ForAll Type type, @ForAll long seed) {
        check(type, Scenario.Window::random, seed, false);
    }

    @Property(tries = 40, seed = "3")
    void unboundedJoinsEqualANestedLoop(@ForAll long seed) {
        check(Type.INNER, Scenario.Ttls::random, seed, false);
    }

    @Property(tries = 12, seed = "4")
    void rocksDbGivesTheSameAndExchangesSavepointsWithTheHeap(@ForAll Type type, @ForAll long seed) {
        check(
                type,
                random -> random.nextBoolean() ? Scenario.Interval.random(random) : Scenario.Window.random(random),
                seed,
                true);
    }

    private static void check(Type type, Function<RandomGenerator, Shape> shapes, long seed, boolean rocksDb) {
        RandomGenerator random = new SplittableRandom(seed * Type.values().length + type.ordinal());
        new RandomRun(Scenario.random(type, shapes.apply(random), random), random, rocksDb).check(STEPS);
    }
}
