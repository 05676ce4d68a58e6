package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick builds the plain jars alone")
class ArtifactsIT {
    @Test
    void theExamplesJarHasNoClassOfAClusters() throws Exception {
        Set<String> clusters = new HashSet<>();
        try (Stream<Path> jars = Files.list(Build.FLINK)) {
            for (Path jar : jars.toList()) {
                clusters.addAll(Jars.entries(jar));
            }
        }
        List<String> ours = Jars.entries(Build.EXAMPLES_JAR);

        assertThat(clusters).contains("org/apache/flink/streaming/api/datastream/DataStream.class");
        assertThat(ours.stream().filter(name -> name.endsWith(".class") && clusters.contains(name)))
                .isEmpty();
        assertThat(ours.stream().filter(name -> name.matches("org/apache/flink/.*\\.class")))
                .isNotEmpty()
                .allMatch(
                        name -> name.contains("/kafka/") || name.endsWith("/JSONKeyValueDeserializationSchema.class"),
                        "of flink-connector-kafka");
    }

    @Test
    void theArchiveRunsTheDemoWithNoCheckoutAndNoMaven(@TempDir Path folder) throws Exception {
        Path unpacked = Files.createDirectory(folder.resolve("with a space"));
        Path tools = Files.createDirectory(folder.resolve("bin"));
        for (String tool : List.of("bash", "dirname")) {
            Files.createSymbolicLink(tools.resolve(tool), onPath(tool));
        }
        try (Programs programs = new Programs(folder)) {
            Path launcher = CommandArchive.unpack(programs, unpacked).resolve("braid");

            Demo.assertRuns(programs, launcher, Map.of("PATH", tools.toString()));
        }
    }

    private static Path onPath(String tool) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, tool))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
    }
}
