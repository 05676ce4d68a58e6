package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.braid.e2e.Build;
import dev.braid.e2e.PrivateRepository;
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
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What a copy of the sources gives a new user, and a maintainer who releases it. JUnit runs the nested tests last, so
 * the launcher finds nothing built, and the release reuses the classes that the launcher has compiled.
 */
@Tag("long")
class FreshCloneIT {
    private static final List<String> UNPAID = List.of("order-5 is unpaid", "order-10 is unpaid");

    @TempDir
    static Path clone;

    @TempDir
    Path folder;

    private PrivateRepository repository;
    private Programs programs;

    @BeforeAll
    static void copyTheSources() throws IOException {
        copy(Build.ROOT, clone);
    }

    @BeforeEach
    void startWithoutBraidInTheLocalRepository() throws IOException {
        repository = new PrivateRepository(folder.resolve("repository"));
        programs = new Programs(folder);
    }

    @AfterEach
    void close() throws IOException {
        programs.close();
        repository.close();
    }

    @Test
    void theLauncherBuildsOnceAndRunsThroughALink() throws Exception {
        Path link = Files.createSymbolicLink(folder.resolve("braid"), clone.resolve("braid"));
        String options = System.getenv().getOrDefault("MAVEN_OPTS", "") + " -Dmaven.repo.local=" + repository.path();

        assertThat(Demo.assertRuns(programs, link, Map.of("MAVEN_OPTS", options)))
                .contains("Building");

        assertThat(programs.start("version", new ProcessBuilder(link.toString(), "--version"))
                        .finish())
                .startsWith("Braid " + Build.VERSION);
    }

    @Test
    void aReleaseThatWouldBeIncompleteIsRefused() throws Exception {
        Programs.Program maven = programs.start(
                "release",
                Build.maven(clone, repository.path(), "-Prelease", "-Dquick", "-Dmaven.test.skip", "deploy"));

        assertThat(maven.process().waitFor()).isNotZero();
        assertThat(maven.log()).content().contains("Add -Dbraid.url=", "Use -DskipTests", "Leave out -Dquick");
    }

    @Nested
    class Released {
        private static TrialRelease release;

        @BeforeAll
        static void deploy(@TempDir Path scratch) throws Exception {
            release = TrialRelease.of(clone, scratch);
        }

        @Test
        void onlyWhatUsersNeedIsDeployed() throws IOException {
            List<String> expected =
                    new ArrayList<>(List.of("braid-bom", "braid-bom-flink-1.20", "braid-flink-sql", "braid-archive"));
            Stream.of(PublishedLibrary.values()).forEach(library -> expected.add(library.module));

            assertThat(release.artifacts()).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(release.files("braid-archive").get(".tar.gz")).exists();
            assertThat(release.files("braid-flink-sql")).containsKeys("-sources.jar", "-javadoc.jar");
            assertThat(Jars.entries(release.files("braid-flink-sql").get(".jar")))
                    .contains(PublishedLibrary.FLINK_SQL.type + ".class");
        }

        @Test
        void eachPomIsCompleteAndHasNothingOfTheBuild() throws IOException {
            for (String artifact : release.artifacts()) {
                assertThat(release.files(artifact).get(".pom"))
                        .content()
                        .contains("\n  <name>Braid: ", "<description>", "<name>Apache-2.0</name>")
                        .contains("\n  <url>" + TrialRelease.ADDRESS + "</url>", "<name>The Braid developers</name>")
                        .contains("<connection>scm:git:" + TrialRelease.ADDRESS + ".git</connection>")
                        .doesNotContain("${", "<parent>", "<build>", "<profiles>", "<repository>", "<scope>test")
                        .doesNotContain("junit");
            }
        }

        @Test
        void eachFileIsSignedAndEachJarHasTheLicense() throws Exception {
            for (String artifact : release.artifacts()) {
                for (Path file : release.files(artifact).values()) {
                    release.assertSigned(programs, file);
                    if (file.toString().endsWith(".jar")) {
                        Jars.assertHasBraidsLicenseAndNotice(file);
                    }
                }
            }
        }

        @ParameterizedTest
        @EnumSource
        void eachLibraryHasItsSourcesAndTheJavadocOfItsApi(PublishedLibrary library) throws IOException {
            Map<String, Path> files = release.files(library.module);

            assertThat(Jars.entries(files.get("-sources.jar"))).contains(library.type + ".java");
            assertThat(Jars.entries(files.get("-javadoc.jar")))
                    .contains(library.type + ".html")
                    .noneMatch(name -> name.matches(".*/(internal|spi|engine)/.*"));
        }

        @ParameterizedTest
        @CsvSource({"-tests.jar, .class", "-test-sources.jar, .java", "-test-javadoc.jar, .html"})
        void theDriverComesWithoutBraidsOwnTests(String jar, String extension) throws IOException {
            assertThat(Jars.entries(release.files(PublishedLibrary.JOINS.module).get(jar)))
                    .contains("dev/braid/join/testing/JoinDriver" + extension)
                    .filteredOn(name -> name.startsWith("dev/"))
                    .allMatch(name -> name.startsWith("dev/braid/join/testing/"));
        }

        /** The running build and the release's differ in their folders, their times and their profiles. */
        @Test
        @DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick leaves some of them out")
        void twoBuildsGiveTheSameBytes() throws IOException {
            List<Path> built = new ArrayList<>(List.of(
                    Build.jar(PublishedLibrary.JOINS.module, "-tests"),
                    Build.target("flink-sql-bundle").resolve("braid-flink-sql.jar"),
                    Build.EXAMPLES_JAR,
                    CommandArchive.FILE));
            for (PublishedLibrary library : PublishedLibrary.values()) {
                built.addAll(List.of(Build.jar(library.module, ""), Build.jar(library.module, "-sources")));
            }

            List<Path> differing = new ArrayList<>();
            for (Path file : built) {
                if (Files.mismatch(file, clone.resolve(Build.ROOT.relativize(file))) >= 0) {
                    differing.add(file);
                }
            }
            assertThat(differing)
                    .as("files that a fresh clone builds otherwise; if target/ has leftovers, run mvn clean")
                    .isEmpty();
        }

        /** The running build makes no Javadoc, so one module's is made again in another folder. */
        @Test
        void twoBuildsGiveTheSameJavadoc() throws Exception {
            String module = PublishedLibrary.ENGINE.module;
            Path other = folder.resolve("other");
            copy(clone, other);

            ProcessBuilder javadoc = Build.maven(other, repository.path(), "-pl", module, "generate-resources");
            javadoc.command().addAll(List.of("resources:copy-resources@legal-for-javadoc", "javadoc:jar"));
            javadoc.command().addAll(TrialRelease.OPTIONS);
            programs.start("javadoc", javadoc).finish();

            assertThat(other.resolve(Build.ROOT.relativize(Build.jar(module, "-javadoc"))))
                    .hasSameBinaryContentAs(release.files(module).get("-javadoc.jar"));
        }

        /** The connector comes first, so without a BOM its own, older Jackson would win. */
        @ParameterizedTest
        @CsvSource({"braid-bom, 5.0.0-2.2, 4.2.0", "braid-bom-flink-1.20, 3.4.0-1.20, 3.4.0"})
        void aBomPicksTheConnectorAndBraidsJackson(String bom, String connector, String client) throws Exception {
            StringBuilder dependencies = new StringBuilder(dependency("org.apache.flink", "flink-connector-kafka"));
            for (PublishedLibrary library : PublishedLibrary.values()) {
                dependencies.append(dependency("dev.braid", library.module));
            }
            Path starter = starter();
            edit(starter.resolve("pom.xml"), "\n  <dependencies>", "\n  <dependencies>" + dependencies);
            String jackson = new ObjectMapper().version().toString();

            assertThat(maven(
                            starter,
                            "-Dbraid.bom=" + bom,
                            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:list"))
                    .contains("flink-connector-kafka:jar:" + connector + ":", "kafka-clients:jar:" + client + ":")
                    .contains("jackson-core:jar:" + jackson + ":", "jackson-databind:jar:" + jackson + ":")
                    .contains("jackson-datatype-jdk8:jar:" + jackson + ":");
            assertThat(release.files(bom).get(".pom")).content().doesNotContain("slf4j", "guava");
        }

        @Test
        void theStarterBuildsFromTheRepositoryAndRunsOnACluster() throws Exception {
            Path starter = starter();

            assertTestedAndRun(maven(starter, "verify", "exec:exec"));

            SessionCluster cluster = SessionCluster.start(programs, folder);
            cluster.run(starter.resolve("target").resolve("my-job.jar"));
            assertThat(cluster.printed()).contains(UNPAID);
        }

        @Test
        void twoPropertiesMoveTheStarterToTheOldestFlink() throws Exception {
            assertTestedAndRun(maven(
                    starter(), "-Dbraid.bom=braid-bom-flink-1.20", "-Dflink.version=1.20.5", "verify", "exec:exec"));
        }

        /** A copy outside the checkout, which finds Braid in the release's repository alone. */
        private Path starter() throws IOException {
            Path starter = folder.resolve("my-job");
            copy(clone.resolve("starter"), starter);
            String repositories = "<repositories><repository><id>trial</id><url>%s</url></repository></repositories>";
            edit(starter.resolve("pom.xml"), "</project>", repositories.formatted(release.url()) + "</project>");
            return starter;
        }

        private String maven(Path project, String... arguments) throws Exception {
            return programs.start("maven", Build.maven(project, repository.path(), arguments))
                    .finish();
        }

        private static void assertTestedAndRun(String log) {
            assertThat(log).contains("Tests run: 1, Failures: 0, Errors: 0").contains(UNPAID);
        }

        private static String dependency(String group, String artifact) {
            return "<dependency><groupId>%s</groupId><artifactId>%s</artifactId></dependency>"
                    .formatted(group, artifact);
        }

        private static void edit(Path file, String text, String replacement) throws IOException {
            assertThat(file).content().containsOnlyOnce(text);
            Files.writeString(file, Files.readString(file).replace(text, replacement));
        }
    }

    private static void copy(Path from, Path to) throws IOException {
        if (!Files.isDirectory(from)) {
            Files.copy(from, to, StandardCopyOption.COPY_ATTRIBUTES);
            return;
        }
        Files.createDirectories(to);
        try (Stream<Path> children = Files.list(from)) {
            for (Path child : children.toList()) {
                if (!Set.of("target", ".git").contains(child.getFileName().toString())) {
                    copy(child, to.resolve(child.getFileName()));
                }
            }
        }
    }
}
