package dev.braid.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One job's state goes through every version in turn, with an upgrade into each and a restore within each. */
@Tag("long")
class FlinkVersionsIT {
    private static final List<String> MODULES =
            List.of("flink-state-engine", "flink-ttl-utils", "flink-changelog-table", "flink-join-operators");

    @TempDir
    Path folder;

    @Test
    void theSameJarsRunAndRestoreOnEachVersion() throws Exception {
        try (Programs programs = new Programs(folder)) {
            for (FlinkJars flink : FlinkJars.values()) {
                String version = flink.version;
                int first = 2 * flink.ordinal();
                var job = Programs.java(
                        classPath(programs, flink),
                        SmokeJob.class.getName(),
                        List.of(folder.toString(), String.valueOf(first)));

                assertThat(programs.start("flink-" + version, job).finish()).contains("Ran on Flink " + version);
                for (int run = first; run < first + 2; run++) {
                    assertThat(Files.readAllLines(folder.resolve("results-" + run + ".txt")))
                            .as("run %d, on Flink %s", run, version)
                            .containsExactlyInAnyOrderElementsOf(expected(run));
                }
            }
        }
    }

    private static List<String> expected(int run) {
        if (run == 0) {
            return List.of("count 1");
        }
        int before = run - 1;
        return List.of(
                "interval o" + before + "+p" + run,
                "interval u" + before + "+-",
                "temporal o" + run + "+name" + before,
                "lookup o" + run + "+name" + before,
                "foreign-key o" + run + "+name" + before,
                "own o" + before + "+p" + run,
                "count " + (run + 1),
                "expired p" + before);
    }

    private String classPath(Programs programs, FlinkJars flink) throws Exception {
        List<String> entries = flink.cluster(programs, folder);
        entries.add(Build.TEST_CLASSES.toString());
        MODULES.forEach(module -> entries.add(Build.jar(module, "").toString()));
        return String.join(File.pathSeparator, entries);
    }
}
