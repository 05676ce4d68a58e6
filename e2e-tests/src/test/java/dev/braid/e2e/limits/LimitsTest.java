package dev.braid.e2e.limits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Programs;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Runs each set of checks under a heap of 512 MB. They assert for themselves, so one that fails ends the process. */
class LimitsTest {
    static final String PASSED = "Every check has passed";

    @TempDir
    Path folder;

    @Test
    @Tag("long")
    void rowsAndNumbers() throws Exception {
        assertPasses(RowLimits.class);
    }

    @Test
    @Tag("long")
    void scriptsAndWhatTheyCompute() throws Exception {
        assertPasses(ScriptLimits.class);
    }

    private void assertPasses(Class<?> checks) throws Exception {
        ProcessBuilder java = Programs.java(System.getProperty("java.class.path"), checks.getName(), List.of());
        java.command().removeIf(option -> option.startsWith("-Xmx"));
        java.command().addAll(1, List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"));
        try (Programs programs = new Programs(folder)) {
            assertThat(programs.start("limits", java).finish()).contains(PASSED);
        }
    }

    /** The body of a set's {@code main}. It ends the process, which the cluster's threads would keep alive. */
    @SuppressWarnings({"SystemExitOutsideMain", "CatchAndPrintStackTrace"})
    static void runAndExit(Executable checks) {
        try {
            checks.execute();
            System.out.println(PASSED);
            System.exit(0);
        } catch (Throwable fault) {
            fault.printStackTrace();
            System.exit(1);
        }
    }
}
