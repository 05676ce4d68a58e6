package dev.braid.e2e.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Build;
import dev.braid.e2e.PrivateRepository;
import dev.braid.e2e.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A release as docs/releasing.md makes it: deployed to a folder, and signed here with a throwaway key. */
final class TrialRelease {
    static final String ADDRESS = "https://example.org/braid";

    /** Activates the release profile. The running build has already made the checks and run the tests. */
    static final List<String> OPTIONS = List.of("-Prelease,!checks", "-DskipTests", "-Dbraid.url=" + ADDRESS);

    /** A snapshot's files have a time in place of the word SNAPSHOT. */
    private static final String VERSION =
            Pattern.quote(Build.VERSION.replace("-SNAPSHOT", "")) + "(?:-\\d+\\.\\d+-\\d+)?";

    private final Path repository;
    private final Path keys;

    private TrialRelease(Path repository, Path keys) {
        this.repository = repository;
        this.keys = keys;
    }

    /** Builds in the checkout. The key and the logs go in the scratch folder. */
    static TrialRelease of(Path checkout, Path scratch) throws Exception {
        Path keys = Files.createDirectory(
                scratch.resolve("keys"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        TrialRelease release = new TrialRelease(checkout.resolve("target").resolve("repository"), keys);
        try (Programs programs = new Programs(scratch);
                PrivateRepository local = new PrivateRepository(scratch.resolve("repository"))) {
            try {
                release.run(programs, "gpg", "--batch", "--passphrase=", "--quick-generate-key", "Trial", "ed25519");
                ProcessBuilder deploy = Build.maven(checkout, local.path(), "deploy");
                deploy.command().addAll(OPTIONS);
                // A zip file holds local times, so a build is only reproducible if the zone makes no difference.
                deploy.environment().put("TZ", "Pacific/Chatham");
                programs.start("deploy", release.withKeys(deploy)).finish();
            } finally {
                release.run(programs, "gpgconf", "--kill", "gpg-agent");
            }
        }
        return release;
    }

    String url() {
        return repository.toUri().toString();
    }

    List<String> artifacts() throws IOException {
        try (Stream<Path> folders = Files.list(repository.resolve("dev/braid"))) {
            return folders.map(folder -> folder.getFileName().toString()).toList();
        }
    }

    /** An artifact's files without their signatures and checksums, each by its ending, such as {@code -sources.jar}. */
    Map<String, Path> files(String artifact) throws IOException {
        Pattern name = Pattern.compile(Pattern.quote(artifact) + "-" + VERSION + "(.*\\.(pom|jar|tar\\.gz))");
        Map<String, Path> files = new TreeMap<>();
        try (Stream<Path> all = Files.list(repository.resolve(Path.of("dev", "braid", artifact, Build.VERSION)))) {
            for (Path file : all.toList()) {
                Matcher matcher = name.matcher(file.getFileName().toString());
                if (matcher.matches()) {
                    files.put(matcher.group(1), file);
                }
            }
        }
        return files;
    }

    void assertSigned(Programs programs, Path file) throws Exception {
        assertThat(run(programs, "gpg", "--no-autostart", "--status-fd=1", "--verify", file + ".asc", file.toString()))
                .contains("GOODSIG");
        assertThat(Path.of(file + ".sha1")).exists();
        assertThat(Path.of(file + ".md5")).exists();
    }

    private String run(Programs programs, String... command) throws Exception {
        return programs.start(command[0], withKeys(new ProcessBuilder(command))).finish();
    }

    private ProcessBuilder withKeys(ProcessBuilder program) {
        program.environment().put("GNUPGHOME", keys.toString());
        return program;
    }
}
