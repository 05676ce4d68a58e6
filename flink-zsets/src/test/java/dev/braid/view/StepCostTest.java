package dev.braid.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.ttl.BraidOptions;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.junit.jupiter.api.Test;

/** Work is counted in pages visited, on tables several times the cache. */
class StepCostTest {
    private static final int ROWS = 40_000;
    private static final long CACHE = 256 * 1024;
    private static final Inlet<Weighted<Long>> INPUT = new Inlet<>("rows", Weighted.type(Types.LONG));
    private static final Outlet<Weighted<Long>> OUTPUT = new Outlet<>("pairs");

    @Test
    void aStepCostsWhatItsChangeDoes() {
        DriverOptions options = DriverOptions.defaults()
                .restoreBetweenInputs(false)
                .set(PipelineOptions.MAX_PARALLELISM, 4)
                .set(BraidOptions.CACHE_SIZE, new MemorySize(CACHE));
        try (var job = PipelineDriver.start(options, wiring -> {
            ZStream<Long> rows = ZStream.of(wiring.input(INPUT));
            wiring.output(OUTPUT, rows.join(rows).on(row -> row, row -> row).uid("join").inner(Long::sum).stream());
        })) {
            long load = step(job, 1, ROWS, 1);
            long oneRow = step(job, 2, 1, -1);
            long unload = step(job, 3, ROWS - 1, -1);

            assertThat(oneRow).isLessThan(100);
            assertThat(unload).isLessThan(2 * load);
            assertThat(job.stateEntries()).isEmpty();
        }
    }

    /** A server or a lookup would take any watermark for the end of the load. */
    @Test
    void aFirstStepOfManyTurnsSendsNoWatermarkBeforeItsLastRow() {
        try (var job = PipelineDriver.start(DriverOptions.defaults().restoreBetweenInputs(false), wiring -> {
            wiring.output(OUTPUT, ZStream.of(wiring.input(INPUT)).distinct("distinct").stream());
        })) {
            for (long row = 0; row < ROWS; row++) {
                job.send(INPUT, Weighted.of(row, 1), ZStream.FIRST_STEP);
            }
            job.watermark(INPUT, ZStream.FIRST_STEP);

            assertThat(job.take(OUTPUT)).hasSize(ROWS).allMatch(change -> change.watermark() == Long.MIN_VALUE);
            assertThat(job.outputWatermark(OUTPUT)).isEqualTo(ZStream.FIRST_STEP);
        }
    }

    /** Changes this many rows, in no order, and returns the pages that it took. */
    private static long step(PipelineDriver job, long step, int rows, long weight) {
        long before = pages(job);
        long first = step == 3 ? 1 : 0;
        for (long row = first; row < first + rows; row++) {
            job.send(INPUT, Weighted.of(row * 0x9E37_79B9_7F4A_7C15L, weight), step);
        }
        assertThat(job.metric("join", "braid.cacheBytes").get(0))
                .as("the heap of an open step")
                .isLessThanOrEqualTo(CACHE);
        job.watermark(INPUT, step);
        assertThat(job.take(OUTPUT).stream()
                        .mapToLong(change -> change.value().weight())
                        .sum())
                .isEqualTo(rows * weight);
        return pages(job) - before;
    }

    private static long pages(PipelineDriver job) {
        return job.metric("join", "braid.cacheHits").get(0)
                + job.metric("join", "braid.cacheMisses").get(0);
    }
}
