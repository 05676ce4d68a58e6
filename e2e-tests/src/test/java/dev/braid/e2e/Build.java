package dev.braid.e2e;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** What the running build has packaged, and its Maven. Only tests named {@code *IT} run late enough to use it. */
public final class Build {
    public static final Path ROOT = Path.of(property("braid.root")).normalize();
    public static final String VERSION = property("braid.version");
    public static final Path REPOSITORY = Path.of(property("braid.repository"));
    public static final Path EXAMPLES_JAR = target("examples-jobs").resolve("braid-examples.jar");

    /** The jars of Flink itself, which a cluster would have. */
    public static final Path FLINK = target("examples-jobs").resolve("flink");

    public static final Path TEST_CLASSES = target("e2e-tests").resolve("test-classes");

    private Build() {}

    public static Path target(String module) {
        return ROOT.resolve(module).resolve("target");
    }

    /** The suffix is empty, or such as {@code -sources}. */
    public static Path jar(String module, String suffix) {
        return target(module).resolve(module + "-" + VERSION + suffix + ".jar");
    }

    public static ProcessBuilder maven(Path folder, Path repository, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(property("braid.maven"), "bin", "mvn").toString(),
                "--batch-mode",
                "--no-transfer-progress",
                "-Dmaven.repo.local=" + repository));
        command.addAll(List.of(arguments));
        ProcessBuilder maven = new ProcessBuilder(command).directory(folder.toFile());
        maven.environment().merge("MAVEN_OPTS", "-Xmx1g -XX:TieredStopAtLevel=1", (given, ours) -> ours + " " + given);
        return maven;
    }

    /** The jars that Maven resolves for a project among the test resources. The caller may change the list. */
    public static List<String> classPathOf(String project, Programs programs, Path scratch, String... arguments)
            throws Exception {
        Path resolved = Files.createTempFile(scratch, project, ".txt");
        ProcessBuilder maven = maven(TEST_CLASSES.resolve(project), REPOSITORY, arguments);
        maven.command()
                .addAll(List.of(
                        "dependency:build-classpath",
                        "-Djunit.version=" + Test.class.getPackage().getImplementationVersion(),
                        "-Dmdep.outputFile=" + resolved));
        programs.start("maven", maven).finish();
        return new ArrayList<>(List.of(Files.readString(resolved).split(File.pathSeparator)));
    }

    private static String property(String name) {
        return Objects.requireNonNull(System.getProperty(name), name + " is not set; run this test with mvn verify");
    }
}
