package dev.braid.join.search;

import static dev.braid.join.search.BandJob.forever;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.LookupJoin;
import dev.braid.join.TemporalJoin;
import dev.braid.join.testing.DriverOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Work is counted in pages visited. A scan of the ranges would cost as many times more as there are more of them. */
class RangeCostTest {
    private static final int ASKS = 200;

    enum Shape {
        /** One range spans all, and it wins in each gap between the others, which are short. */
        GAPS_IN_A_LONG_RANGE,
        /** Each range lies inside the one before, and values lie past the middle, after every start. */
        NESTED
    }

    private record Cost(double ofRange, double ofLookup) {}

    @ParameterizedTest
    @EnumSource
    void sixteenTimesTheRangesCostLittleMoreEach(Shape shape) {
        boolean temporal = shape == Shape.NESTED;
        assertLogarithmic(cost(shape, 1_000, temporal), cost(shape, 16_000, temporal), 3);
    }

    @Test
    @Tag("long")
    void aMillionRanges() {
        assertLogarithmic(cost(Shape.NESTED, 10_000, false), cost(Shape.NESTED, 1_000_000, false), 3);
    }

    private static void assertLogarithmic(Cost few, Cost many, int factor) {
        assertThat(many.ofRange()).isPositive().isLessThan(factor * few.ofRange());
        assertThat(many.ofLookup()).isPositive().isLessThan(factor * few.ofLookup());
        assertThat(many.ofLookup()).isLessThan(60);
    }

    private static Cost cost(Shape shape, int ranges, boolean temporal) {
        DriverOptions options =
                DriverOptions.defaults().restoreBetweenInputs(false).set(PipelineOptions.MAX_PARALLELISM, 4);
        try (var job = new BandJob(
                options,
                (asks, bands) -> temporal
                        ? TemporalJoin.of(asks, forever(bands)).inRange(Ask::value, Band::from, Band::until)
                        : LookupJoin.of(asks, forever(bands)).inRange(Ask::value, Band::from, Band::until))) {
            for (long turn = 0; turn < ranges; turn++) {
                // A prime step visits every id, in no order.
                long id = turn * 7_919 % ranges;
                long until = shape == Shape.NESTED || id == 0 ? 4L * ranges - 2 * id : 2 * id + 1;
                job.put((int) id, null, 2 * id, until, 1);
            }
            long load = pages(job.watermark(10));
            var random = new SplittableRandom(ranges);
            List<String> expected = new ArrayList<>();
            job.driver.watermark(BandJob.BANDS, 100);
            for (int ask = 0; ask < ASKS; ask++) {
                long id = random.nextInt(ranges);
                job.ask(ask, null, shape == Shape.NESTED ? 4L * ranges - 2 * id - 1 : 2 * id + 1, 20);
                expected.add(ask + ": " + (shape == Shape.NESTED ? id : 0) + ".1");
            }
            assertThat(job.take()).isEqualTo(expected);
            return new Cost((double) load / ranges, (double) (pages(job) - load) / ASKS);
        }
    }

    private static long pages(BandJob job) {
        return job.metric("cacheHits") + job.metric("cacheMisses");
    }
}
