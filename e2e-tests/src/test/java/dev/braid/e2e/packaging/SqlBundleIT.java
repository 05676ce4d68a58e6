package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The jar for Flink's lib folder comes first on the class path, so any class in it would shadow a cluster's own. */
class SqlBundleIT {
    private static final String SHADOW = "org/apache/flink/table/planner/loader/DelegatePlannerFactory.class";

    @Test
    void theBundleHasBraidAndOneClassOfFlinks() throws IOException {
        List<String> classes = classes(Build.target("flink-sql-bundle").resolve("braid-flink-sql.jar"));

        assertThat(classes)
                .contains("dev/braid/flinksql/BraidJoins.class", "dev/braid/engine/operator/BraidOperator.class");
        assertThat(classes).filteredOn(name -> !name.startsWith("dev/braid/")).containsExactly(SHADOW);
    }

    @Test
    void aJobsJarHasNothingOfFlinksPlanner() throws IOException {
        assertThat(classes(Build.target("examples-sql").resolve("braid-sql-example.jar")))
                .contains("dev/braid/flinksql/BraidJoins.class")
                .noneMatch(name -> name.startsWith("org/apache/flink/table/"));
    }

    private static List<String> classes(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.endsWith(".class"))
                    .toList();
        }
    }
}
