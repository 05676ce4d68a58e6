package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.braid.benchmarks.job.Usage;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportingTest {
    @Test
    void ratiosAreOfMediansAgainstTheFastestPeer() {
        Comparison comparison = new Comparison("orders", new Target(true, 3, 5));
        List.of(30, 9, 10).forEach(micros -> comparison.add(Engine.BRAID, run(micros, 25)));
        comparison.add(Engine.SQL, run(90, 95));
        comparison.add(Engine.DATASTREAM, run(40, 45));
        comparison.add(Engine.FLOOR, run(1, 2));

        assertThat(comparison.table())
                .contains(
                        "10.00 (9.00-30.00)",
                        "4.0x against datastream: first target 3.0x met, tuned target 5.0x MISSED",
                        "process 1.8x",
                        "2.0x MISSED");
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
        return new Measurement(1, 1, new Usage(threadMicros * 1_000, processMicros * 1_000, 0, 1_000_000), 0);
    }
}
