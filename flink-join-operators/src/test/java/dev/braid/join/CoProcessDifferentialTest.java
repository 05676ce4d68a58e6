package dev.braid.join;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.EventTimeTtl;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random functions give the same under {@link CoProcessJoin} as under Flink's own operator, beside it in one job. */
class CoProcessDifferentialTest {
    private static final List<Inlet<String>> INLETS =
            List.of(new Inlet<>("left", Types.STRING), new Inlet<>("right", Types.STRING));
    private static final Outlet<String> FLINK = new Outlet<>("flink");
    private static final Outlet<String> FLINK_SIDE = new Outlet<>("flink side");
    private static final Outlet<String> BRAID = new Outlet<>("braid");
    private static final Outlet<String> BRAID_SIDE = new Outlet<>("braid side");

    static LongStream seeds() {
        return LongStream.range(0, 24);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRandomFunctionGivesWhatFlinksOperatorGives(long seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        boolean onRocksDb = seed % 12 < 2;
        boolean usesEventTimeTtl = seed % 3 == 0;
        // Most caches hold a page or two. One in four holds all, and changes values in place.
        DriverOptions options = Words.on(onRocksDb ? "rocksdb" : "hashmap")
                .set(BraidOptions.CACHE_SIZE, new MemorySize(seed % 4 == 3 ? 8 << 20 : 2048 << (seed % 4)))
                .set(BraidOptions.PAGE_SIZE, new MemorySize(256))
                .set(PipelineOptions.MAX_PARALLELISM, 7);
        try (PipelineDriver job = PipelineDriver.start(options, wiring -> {
            wire(wiring, () -> new RandomFunction(seed, usesEventTimeTtl, onRocksDb), usesEventTimeTtl);
        })) {
            int results = 0;
            long time = 0;
            long clock = 0;
            for (int step = 0; step < 600; step++) {
                Inlet<String> inlet = INLETS.get(random.nextInt(2));
                String row = "k" + random.nextInt(random.nextBoolean() ? 3 : 20) + ":" + step;
                int action = random.nextInt(200);
                if (action < 135) {
                    job.send(inlet, row, time + random.nextInt(30) - 10);
                } else if (action < 139 && !usesEventTimeTtl) {
                    job.send(inlet, row, Long.MIN_VALUE).sendUntimed(inlet, row + "u");
                } else if (action < 170) {
                    time += random.nextInt(12);
                    job.watermark(inlet, time - random.nextInt(10));
                } else if (action < 174) {
                    job.idle(inlet);
                } else if (action < 196) {
                    clock += random.nextInt(15);
                    job.processingTime(clock);
                } else if (action < 198) {
                    job.restore();
                } else {
                    int parallelism = 1 + random.nextInt(3);
                    job.restore(before -> before.parallelism(parallelism));
                }
                results += compare(job, "seed " + seed + ", step " + step);
            }
            // Flink alone takes an ended input beside an idle one for the end of time.
            INLETS.forEach(inlet -> job.watermark(inlet, Long.MIN_VALUE + 1));
            INLETS.forEach(job::end);
            compare(job, "seed " + seed + ", at the end");

            assertThat(results).isGreaterThan(400);
            assertThat(job.outputWatermark(BRAID)).isEqualTo(Long.MAX_VALUE);
        }
    }

    private static void wire(Wiring wiring, Supplier<RandomFunction> function, boolean usesEventTimeTtl) {
        DataStream<String> left = wiring.input(INLETS.get(0));
        DataStream<String> right = wiring.input(INLETS.get(1));
        KeyedStream<String, String> first = left.keyBy(Words::key);
        KeyedStream<String, String> second = right.keyBy(Words::key);
        SingleOutputStreamOperator<String> flink = usesEventTimeTtl
                ? EventTimeTtl.process(first, second, function.get())
                : first.connect(second).process(function.get());
        SingleOutputStreamOperator<String> braid = CoProcessJoin.of(left, right)
                .on(Words::key, Words::key)
                .uid("braid")
                .process(function.get())
                .output();
        wiring.output(FLINK, flink.uid("flink"));
        wiring.output(FLINK_SIDE, flink.getSideOutput(RandomFunction.SIDE));
        wiring.output(BRAID, braid);
        wiring.output(BRAID_SIDE, braid.getSideOutput(RandomFunction.SIDE));
    }

    /** Returns the number of results. */
    private static int compare(PipelineDriver job, String place) {
        List<Emitted<String>> expected = job.take(FLINK);
        List<Emitted<String>> actual = job.take(BRAID);
        assertThat(byKey(actual)).as(place).isEqualTo(byKey(expected));
        assertThat(byKey(job.take(BRAID_SIDE))).as(place).isEqualTo(byKey(job.take(FLINK_SIDE)));
        assertThat(job.outputWatermark(BRAID)).as(place).isEqualTo(job.outputWatermark(FLINK));
        assertThat(job.isIdle(BRAID)).as(place).isEqualTo(job.isIdle(FLINK));
        assertThat(calls(job, "braid")).as(place).isEqualTo(calls(job, "flink"));
        if (job.metric("braid", "calls").size() == 1) {
            assertThat(timerTimes(actual)).as(place).isEqualTo(timerTimes(expected));
        }
        return expected.size();
    }

    private static long calls(PipelineDriver job, String uid) {
        return job.metric(uid, "calls").stream().mapToLong(Long::longValue).sum();
    }

    /** Neither operator orders the timers of different keys that are due at one time, and their subtasks differ. */
    private static Map<String, List<String>> byKey(List<Emitted<String>> rows) {
        return Words.stamped(rows).stream().collect(Collectors.groupingBy(row -> row.substring(0, row.indexOf(' '))));
    }

    /** Those at the end of time tie, and each may set an earlier one. */
    private static List<Long> timerTimes(List<Emitted<String>> rows) {
        return rows.stream()
                .filter(row -> row.value().contains("EVENT_TIME"))
                .map(Emitted::timestamp)
                .takeWhile(time -> time != Long.MAX_VALUE)
                .toList();
    }
}
