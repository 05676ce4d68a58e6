package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick builds the plain jars alone")
class ArtifactsIT {
    @Test
    void theExamplesJarHasNoClassOfAClusters() throws Exception {
        Set<String> clusters = new HashSet<>();
        try (Stream<Path> jars = Files.list(Build.FLINK)) {
            for (Path jar : jars.toList()) {
                clusters.addAll(entries(jar));
            }
        }
        List<String> ours = entries(Build.EXAMPLES_JAR);

        assertThat(clusters).contains("org/apache/flink/streaming/api/datastream/DataStream.class");
        assertThat(ours.stream().filter(name -> name.endsWith(".class") && clusters.contains(name)))
                .isEmpty();
        assertThat(ours.stream().filter(name -> name.matches("org/apache/flink/.*\\.class")))
                .isNotEmpty()
                .allMatch(
                        name -> name.contains("/kafka/") || name.endsWith("/JSONKeyValueDeserializationSchema.class"),
                        "of flink-connector-kafka");
    }

    @ParameterizedTest
    @CsvSource({
        "flink-state-engine, dev/braid/common/JobStoppedException",
        "flink-ttl-utils, dev/braid/ttl/Retention",
        "flink-changelog-table, dev/braid/table/ChangelogTable",
        "flink-join-operators, dev/braid/join/IntervalJoin",
        "flink-sql-joins, dev/braid/flinksql/BraidJoins",
        "flink-changelog-connectors, dev/braid/connect/kafka/KafkaInput",
        "flink-state-reader, dev/braid/inspect/StateReader",
        "flink-zsets, dev/braid/view/ZStream",
        "flink-schema-registry, dev/braid/connect/registry/RegistryFormat",
        "flink-view-server, dev/braid/view/server/ViewServer",
        "flink-materialized-views, dev/braid/view/sql/SqlScript"
    })
    void eachLibraryHasItsSourcesAndTheJavadocOfItsApi(String module, String type) throws Exception {
        assertThat(entries(Build.jar(module, "-sources"))).contains(type + ".java");
        assertThat(entries(Build.jar(module, "-javadoc")))
                .contains(type + ".html")
                .noneMatch(name -> name.matches(".*/(internal|spi|engine)/.*"));
    }

    @Test
    void theArchiveRunsTheDemoWithNoCheckoutAndNoMaven(@TempDir Path folder) throws Exception {
        String name = "braid-" + Build.VERSION;
        Path archive = Build.target("examples-jobs").resolve(name + ".tar.gz");
        Path unpacked = Files.createDirectory(folder.resolve("with a space"));
        Path tools = Files.createDirectory(folder.resolve("bin"));
        for (String tool : List.of("bash", "dirname")) {
            Files.createSymbolicLink(tools.resolve(tool), onPath(tool));
        }
        try (Programs programs = new Programs(folder)) {
            programs.start("tar", new ProcessBuilder("tar", "xzf", archive.toString(), "-C", unpacked.toString()))
                    .finish();

            Demo.assertRuns(programs, unpacked.resolve(name).resolve("braid"), Map.of("PATH", tools.toString()));
        }
    }

    private static Path onPath(String tool) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, tool))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }

    private static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
