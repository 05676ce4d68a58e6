package dev.braid.e2e.versions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs tests of flink-sql-joins, as the build has compiled them, on the other versions of Flink. They compare Braid's
 * joins with that version's own. With {@code -Dbraid.allQueries=true} every generated query is compared.
 */
@Tag("long")
class FlinkSqlVersionsIT {
    private static final String SAME_AS_STOCK = "dev.braid.flinksql.differential.SameAsStockTest";
    private static final String KNOWN_DIFFERENCES = "dev.braid.flinksql.differential.KnownDifferencesTest";
    private static final String TAKEOVER =
            "dev.braid.flinksql.state.SqlSavepointTest#everyJoinTakesOverFlinksStateAndThenRestoresItsOwn(boolean)";
    private static final List<String> SOME_QUERIES =
            List.of("intervalJoin(int)", "temporalJoin(int)", "regularJoin(int)", "changelogNormalize(long,int)");
    private static final List<String> MODULES = List.of(
            "flink-state-engine",
            "flink-ttl-utils",
            "flink-changelog-table",
            "flink-join-operators",
            "flink-sql-joins");

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path folder;

    @Test
    void theJoinsGiveTheResultsOfFlink120AndTakeOverItsState() throws Exception {
        compareOn(FlinkSqlJars.FLINK_1_20, "--select-method=" + TAKEOVER);
    }

    @Test
    void theJoinsGiveTheResultsOfFlink23() throws Exception {
        compareOn(FlinkSqlJars.FLINK_2_3);
    }

    private void compareOn(FlinkSqlJars flink, String... moreTests) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "execute", "--fail-if-no-tests", "--disable-ansi-colors", "--select-class=" + KNOWN_DIFFERENCES));
        if (Boolean.getBoolean("braid.allQueries")) {
            arguments.add("--select-class=" + SAME_AS_STOCK);
        } else {
            SOME_QUERIES.forEach(method -> arguments.add("--select-method=" + SAME_AS_STOCK + "#" + method));
        }
        arguments.addAll(List.of(moreTests));
        try (Programs programs = new Programs(folder)) {
            List<String> classPath = flink.resolve(programs, folder, true);
            MODULES.forEach(module -> classPath.add(Build.jar(module, "").toString()));
            for (String module : List.of("flink-join-operators", "flink-sql-joins")) {
                classPath.add(Build.target(module).resolve("test-classes").toString());
            }
            var junit = Programs.java(
                    String.join(File.pathSeparator, classPath),
                    "org.junit.platform.console.ConsoleLauncher",
                    arguments);

            assertThat(programs.start("junit", junit).finish()).containsPattern("\\b0 tests failed");
        }
    }
}
