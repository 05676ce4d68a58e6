package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** {@code braid demo} as a user runs it, from a folder that is not the launcher's. */
final class Demo {
    private Demo() {}

    /** Returns its standard error. */
    static String assertRuns(Programs programs, Path launcher, Map<String, String> environment) throws Exception {
        Path results = launcher.resolveSibling("demo.txt");
        ProcessBuilder demo = new ProcessBuilder(launcher.toString(), "demo").redirectOutput(results.toFile());
        demo.environment().putAll(environment);
        demo.environment().put("JAVA_HOME", System.getProperty("java.home"));
        demo.environment().put("BRAID_JAVA_OPTS", "-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1");

        String errors = programs.start("demo", demo).finish();

        assertThat(Files.readString(results))
                .containsPattern("9 Feb \\D+\\d+ of +\\d+")
                .doesNotContain("Building");
        return errors;
    }
}
