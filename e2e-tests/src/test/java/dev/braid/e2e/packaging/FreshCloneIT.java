package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import dev.braid.e2e.cluster.SessionCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** A new user's first steps, in a copy of the sources. The launcher goes first, while nothing has been built. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FreshCloneIT {
    private static final List<String> UNPAID = List.of("order-5 is unpaid", "order-10 is unpaid");

    @TempDir
    static Path clone;

    @TempDir
    Path folder;

    private final List<Path> links = new ArrayList<>();
    private Path repository;

    @BeforeAll
    static void copyTheSources() throws IOException {
        copy(Build.ROOT, clone);
    }

    /** Jars that an earlier {@code mvn install} left would hide a build that cannot do without them. */
    @BeforeEach
    void linkARepositoryWithoutBraid() throws IOException {
        repository = folder.resolve("repository");
        linkAllBut("dev", Build.REPOSITORY, repository);
        linkAllBut("braid", Build.REPOSITORY.resolve("dev"), repository.resolve("dev"));
    }

    @AfterEach
    void unlinkTheRealRepository() throws IOException {
        for (Path link : links) {
            Files.delete(link);
        }
    }

    @Test
    @Order(1)
    void theLauncherBuildsOnceAndRunsThroughALink() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("braid"), clone.resolve("braid"));
        String options = System.getenv().getOrDefault("MAVEN_OPTS", "") + " -Dmaven.repo.local=" + repository;
        try (Programs programs = new Programs(folder)) {
            assertThat(Demo.assertRuns(programs, link, Map.of("MAVEN_OPTS", options)))
                    .contains("Building");

            assertThat(programs.start("version", new ProcessBuilder(link.toString(), "--version"))
                            .finish())
                    .startsWith("Braid " + Build.VERSION);
        }
    }

    @Test
    @Order(2)
    void theStarterBuildsAgainstTheInstalledJarsAndRuns() throws Exception {
        Path starter = folder.resolve("my-job");
        copy(clone.resolve("starter"), starter);
        try (Programs programs = new Programs(folder)) {
            String[] install = {"install", "-Dquick", "-DskipTests", "-pl", "flink-join-operators", "-am"};
            programs.start("install", Build.maven(clone, repository, install)).finish();

            String local = programs.start("starter", Build.maven(starter, repository, "verify", "exec:exec"))
                    .finish();
            assertThat(local).contains("Tests run: 1, Failures: 0, Errors: 0").contains(UNPAID);

            SessionCluster cluster = SessionCluster.start(programs, folder);
            cluster.run(starter.resolve("target").resolve("my-job.jar"));
            assertThat(cluster.printed()).contains(UNPAID);
        }
    }

    /** Makes a repository that shares what the real one has downloaded, and keeps Braid's jars to itself. */
    private void linkAllBut(String name, Path real, Path ours) throws IOException {
        Files.createDirectory(ours);
        for (Path group : Files.isDirectory(real) ? children(real, Set.of(name)) : List.<Path>of()) {
            links.add(Files.createSymbolicLink(ours.resolve(group.getFileName()), group));
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        if (Files.isDirectory(from)) {
            Files.createDirectories(to);
            for (Path child : children(from, Set.of("target", ".git"))) {
                copy(child, to.resolve(child.getFileName()));
            }
        } else {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
        }
    }

    private static List<Path> children(Path parent, Set<String> leftOut) throws IOException {
        try (Stream<Path> children = Files.list(parent)) {
            return children.filter(
                            child -> !leftOut.contains(child.getFileName().toString()))
                    .toList();
        }
    }
}
