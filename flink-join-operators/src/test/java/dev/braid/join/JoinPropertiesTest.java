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
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;
import net.jqwik.api.statistics.StatisticsReport.StatisticsReportMode;

/** Every join against a nested loop. One number decides a whole run, and a failure prints it with the script. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class JoinPropertiesTest {
    private static final int STEPS = 200;

    @Property(tries = 120, seed = "1")
    void intervalJoinsEqualANestedLoop(@ForAll Type type, @ForAll long seed) {
        run(type, Scenario.Interval::random, seed, false).checkEveryStep(STEPS);
    }

    @Property(tries = 60, seed = "2")
    void windowJoinsEqualANestedLoop(@ForAll Type type, @ForAll long seed) {
        run(type, Scenario.Window::random, seed, false).checkEveryStep(STEPS);
    }

    @Property(tries = 30, seed = "3")
    void unboundedJoinsEqualANestedLoop(@ForAll long seed) {
        run(Type.INNER, Scenario.Ttls::random, seed, false).checkEveryStep(STEPS);
    }

    @Property(tries = 8, seed = "4")
    void rocksDbGivesTheSameAndExchangesSavepointsWithTheHeap(@ForAll Type type, @ForAll long seed) {
        run(type, JoinPropertiesTest::anyBounds, seed, true).checkEveryStep(STEPS);
    }

    @Property(tries = 24, seed = "5")
    @StatisticsReport(StatisticsReportMode.OFF)
    void rowsAndRestoresInsideADrainChangeNothing(@ForAll Type type, @ForAll long seed) {
        int interrupted = run(type, JoinPropertiesTest::anyBounds, seed, false).checkAmidDrains(4);
        Statistics.collect(interrupted > 0);
        Statistics.coverage(coverage -> coverage.check(true).count(runs -> runs >= 8));
    }

    @Property(tries = 30, seed = "6")
    void theOrderOfArrivalChangesNothing(@ForAll Type type, @ForAll long seed) {
        run(type, JoinPropertiesTest::anyBounds, seed, false).checkWithOvertaking(40);
    }

    @Property(tries = 30, seed = "8")
    @StatisticsReport(StatisticsReportMode.OFF)
    void rowsAndRestoresInsideAFanOutChangeNothing(@ForAll Type type, @ForAll long seed) {
        RandomRun run = type == Type.INNER && seed % 2 == 0
                ? run(type, Scenario.Ttls::random, seed, false)
                : run(type, JoinPropertiesTest::anyBounds, seed, false);
        Statistics.collect(run.checkAmidFanOuts(80) > 0);
        Statistics.coverage(coverage -> coverage.check(true).count(runs -> runs >= 8));
    }

    private static Shape anyBounds(RandomGenerator random) {
        return random.nextBoolean() ? Scenario.Interval.random(random) : Scenario.Window.random(random);
    }

    private static RandomRun run(Type type, Function<RandomGenerator, Shape> shapes, long seed, boolean rocksDb) {
        RandomGenerator random = new SplittableRandom(seed * Type.values().length + type.ordinal());
        return new RandomRun(Scenario.random(type, shapes.apply(random), random), random, rocksDb);
    }
}
