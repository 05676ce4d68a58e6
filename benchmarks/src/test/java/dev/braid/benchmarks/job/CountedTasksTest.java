package dev.braid.benchmarks.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Under Flink SQL, the threads that are counted for Braid do the same work as those of a peer. No job runs here. */
@Tag("long")
class CountedTasksTest {
    @ParameterizedTest
    @ValueSource(strings = {"sql-interval", "sql-temporal", "sql-regular", "nexmark-q4", "nexmark-q7"})
    void theTasksDifferOnlyInTheNamesOfTheJoins(String name, @TempDir Path directory) {
        Workload workload = Workloads.named(name);
        List<String> braids = counted(workload, Engine.BRAID, directory);

        assertThat(braids).anyMatch(task -> task.matches("Braid\\w*Join\\b.*"));
        assertThat(workload.peers())
                .anySatisfy(peer -> assertThat(braids)
                        .map(task -> task.replace("Braid", ""))
                        .containsExactlyInAnyOrderElementsOf(counted(workload, peer, directory)));
    }

    /** Without the operators' numbers, which rise from one statement to the next. */
    private static List<String> counted(Workload workload, Engine engine, Path directory) {
        return workload
                .job(engine, 1)
                .graph(Schedule.replay(Duration.ZERO), directory, null)
                .getVerticesSortedTopologicallyFromSources()
                .stream()
                .map(JobVertex::getName)
                .filter(RunningJob::isAfterTheSource)
                .map(task -> task.replaceAll("\\[\\d+]", ""))
                .toList();
    }
}
