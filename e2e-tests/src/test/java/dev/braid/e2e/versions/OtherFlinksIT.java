package dev.braid.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import dev.braid.e2e.Programs.Program;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs tests, as the build has compiled them, on the other versions of Flink and with their Kafka connectors. Those in
 * tests-on-other-flinks.txt run by default. {@code -Dbraid.tests=CLASS,CLASS#METHOD} chooses others, by their full
 * names.
 */
@Tag("long")
class OtherFlinksIT {
    private static final List<String> MODULES_WITH_TESTS = List.of(
            "flink-state-engine",
            "flink-ttl-utils",
            "flink-join-operators",
            "flink-zsets",
            "flink-view-server",
            "flink-materialized-views");

    /** What comes with Flink or with its Kafka connector, and differs between their versions. */
    private static final Pattern OF_FLINK = Pattern.compile(
            ".*/(org/apache/flink|com/ververica|com/esotericsoftware|org/objenesis|commons-lang3|kafka-clients)/.*");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    /** The two run side by side, as each spends much of its time waiting. */
    @Test
    void theChosenTestsPassOnFlink120And23() throws Exception {
        try (Programs programs = new Programs(folder)) {
            List<Program> runs = List.of(start(programs, FlinkJars.FLINK_1_20), start(programs, FlinkJars.FLINK_2_3));

            for (Program run : runs) {
                assertThat(run.finish()).containsPattern("\\b0 tests failed");
            }
        }
    }

    private Program start(Programs programs, FlinkJars flink) throws Exception {
        List<String> own = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        List<String> classPath = new ArrayList<>(own);
        classPath.removeIf(OF_FLINK.asMatchPredicate());
        classPath.add(Build.jar("flink-sql-joins", "").toString());
        MODULES_WITH_TESTS.forEach(module ->
                classPath.add(Build.target(module).resolve("test-classes").toString()));
        classPath.addAll(flink.forTests(programs, folder));
        classPath.removeIf(jar -> jar.contains("log4j-slf4j-impl"));

        List<String> arguments =
                new ArrayList<>(List.of("execute", "--disable-ansi-colors", "--config=jqwik.database="));
        chosen().forEach(test -> arguments.add((test.contains("#") ? "--select-method=" : "--select-class=") + test));
        ProcessBuilder junit = Programs.java(
                String.join(File.pathSeparator, classPath), "org.junit.platform.console.ConsoleLauncher", arguments);
        List<String> options = new ArrayList<>(List.of("-ea", "-Xmx2g", "-XX:ReservedCodeCacheSize=240m"));
        if (flink == FlinkJars.FLINK_1_20) {
            own.stream()
                    .filter(jar -> jar.contains("/kafka-clients/"))
                    .forEach(jar -> options.add("-Dbraid.broker.client=" + jar));
        }
        junit.command().addAll(junit.command().indexOf("-cp"), options);
        return programs.start(
                "flink-" + flink.version,
                junit.directory(Build.ROOT.resolve("e2e-tests").toFile()));
    }

    private static List<String> chosen() throws Exception {
        String given = System.getProperty("braid.tests");
        return given != null
                ? List.of(given.split(","))
                : Files.readAllLines(Build.TEST_CLASSES.resolve("tests-on-other-flinks.txt")).stream()
                        .filter(line -> line.startsWith("dev.braid."))
                        .toList();
    }
}
