package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Usage;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import dev.braid.ttl.StateSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportingTest {
    @Test
    void ratiosAreOfMediansAgainstTheFastestPeer() throws IOException {
        assertThat(report().text().replaceAll(" +", " "))
                .contains(
                        "| orders, paced | datastream | 4.0x | 3.0x met | 5.0x MISSED | 1.8x | 2.0x MISSED |",
                        "| braid | 3 | 10.0 (9.0-30.0) |",
                        "| 1.5 | 30 (of 3) |");
    }

    @Test
    void aRatioThatIsRoundedUpToItsTargetStillMissesIt() throws IOException {
        Comparison comparison = new Comparison("foreign-key", Target.replay(2, 3));
        comparison.add(Engine.BRAID, run(100, 100));
        comparison.add(Engine.SQL, run(296, 296));

        assertThat(new Report(List.of(comparison), Map.of()).text().replaceAll(" +", " "))
                .contains("| 3.0x | 2.0x met | 3.0x MISSED narrowly |");
    }

    @Test
    void growthAndStateAreSetBesideTheirLimitAndTheirPeer() throws IOException {
        Comparison small = new Comparison("orders", Target.replay(5, 8));
        Comparison large = new Comparison("big-state", Target.replay(2, 4));
        small.add(Engine.BRAID, run(4, 5));
        large.add(Engine.BRAID, run(9, 10));
        var fills = Map.of(
                new Task.Fill("orders", Engine.BRAID), new Filled("", Checksum.EMPTY, 2 << 20),
                new Task.Fill("orders", Engine.SQL), new Filled("", Checksum.EMPTY, 3 << 20));

        assertThat(new Report(List.of(small, large), fills).text().replaceAll(" +", " "))
                .contains("| live state | orders | big-state | 2.25x | 2.0x MISSED |", "| orders | sql | 3.0 | 2.0 |")
                .doesNotContain("hot-keys");
    }

    @Test
    void figuresReplaceThoseInThePageAndNothingElse(@TempDir Path docs) throws IOException {
        Path page = Files.copy(Path.of("../docs/performance.md"), docs.resolve("performance.md"));
        Report.requirePlaceIn(page);

        report().writeInto(page);
        report().writeInto(page);

        assertThat(page)
                .content()
                .startsWith("# Performance")
                .contains("## Method")
                .containsOnlyOnce("10.0 (9.0-30.0)");
        assertThat(docs.resolve("speed.svg")).content().contains(">orders, paced<", ">4.0x<");
        assertThatIllegalArgumentException().isThrownBy(() -> Report.requirePlaceIn(docs.resolve("speed.svg")));
    }

    @Test
    void theSoakNamesStateThatGrowsOrIsMisjudged() {
        StateSize estimate = new StateSize(100, 1_000);

        assertThat(soak(at -> 100, at -> 1_000 + at % 4 * 100).faults(estimate)).isEmpty();
        assertThat(soak(at -> at, at -> 1_000).faults(estimate)).containsExactly("rows grow");
        assertThat(soak(at -> 100, at -> 15 * at).faults(estimate)).containsExactly("checkpoints grow");
        assertThat(soak(at -> 201, at -> 100).faults(estimate)).containsExactly("rows misjudged", "size misjudged");
    }

    private static SoakRun soak(LongUnaryOperator rows, LongUnaryOperator bytes) {
        return new SoakRun(LongStream.range(0, 100)
                .mapToObj(at -> new SoakRun.Sample(rows.applyAsLong(at), bytes.applyAsLong(at)))
                .toList());
    }

    private static Report report() {
        Comparison comparison = new Comparison("orders", Target.paced(3, 5));
        List.of(30, 9, 10).forEach(micros -> comparison.add(Engine.BRAID, run(micros, 25)));
        comparison.add(Engine.SQL, run(90, 95));
        comparison.add(Engine.DATASTREAM, run(40, 45));
        comparison.add(Engine.FLOOR, run(1, 2));
        return new Report(List.of(comparison), Map.of());
    }

    @ParameterizedTest
    @CsvSource({
        "order, no workload 'order'",
        "--runs 0, --runs takes a whole number",
        "--runs, --runs needs a value",
        "--engines spark, no engine 'spark'",
        "--engines datastream orders-left, none of these workloads runs on datastream",
        "--fast, no option --fast"
    })
    void wrongUsageIsNamed(String line, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Options.parse(List.of(line.split(" "))))
                .withMessageContaining(message);
    }

    private static Measurement run(long threadMicros, long processMicros) {
        return new Measurement(
                1,
                1,
                new Usage(threadMicros * 1_000, processMicros * 1_000, 0, 1_000_000),
                0,
                1_500,
                List.of(threadMicros),
                null);
    }
}
