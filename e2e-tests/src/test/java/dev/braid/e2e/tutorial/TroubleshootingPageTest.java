package dev.braid.e2e.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A reader searches docs/troubleshooting.md for the words on their screen, so what it quotes must be in the source. */
class TroubleshootingPageTest {
    private static final Path ROOT = Path.of("..");
    private static final Pattern METRIC = Pattern.compile("[a-z]+([A-Z][a-z]+)*(\\.[a-z]+([A-Z][a-z]+)*)?");

    /** The words of Flink, Kafka and the JVM. */
    private static final Set<String> NOT_BRAIDS = Set.of(
            "--allowNonRestoredState",
            "Cannot map checkpoint/savepoint state",
            "Caused by",
            "InaccessibleObjectException",
            "Max parallelism mismatch",
            "No ExecutorFactory found",
            "NoClassDefFoundError",
            "NoSuchMethodError",
            "OutOfMemoryError",
            "Size of the state is larger than the maximum permitted memory-backed state",
            "can't get field offset on a record class",
            "flink run",
            "isolation.level=read_committed",
            "main");

    private static String source = "";
    private static List<String> quotes = List.of();

    @BeforeAll
    static void readThePageAndTheSource() throws IOException {
        quotes = Pattern.compile("```text\n(.*?)```|`(.+?)`", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve("docs/troubleshooting.md")))
                .results()
                .map(quote -> quote.group(1) == null ? quote.group(2) : quote.group(1))
                .filter(quote -> !NOT_BRAIDS.contains(quote))
                .toList();
        StringBuilder all = new StringBuilder();
        try (Stream<Path> modules = Files.list(ROOT)) {
            for (Path main : modules.map(module -> module.resolve("src/main/java"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(main)) {
                    for (Path file : files.filter(Files::isRegularFile).toList()) {
                        all.append(Files.readString(file));
                    }
                }
            }
        }
        source = withLiteralsJoined(withoutComments(all.toString()));
    }

    @Test
    void everyQuotedMessageIsInTheSource() {
        assertThat(quotes.stream()
                        .filter(METRIC.asMatchPredicate().negate())
                        .flatMap(quote -> Arrays.stream(quote.split("…", -1)))
                        .map(fragment -> fragment.strip().replace("\"", "\\\"")))
                .hasSizeGreaterThan(50)
                .filteredOn(fragment -> !source.contains(fragment))
                .isEmpty();
    }

    /** A metric's group and its name are separate strings in the source. */
    @Test
    void everyQuotedMetricIsInTheSource() {
        assertThat(quotes.stream()
                        .filter(METRIC.asMatchPredicate())
                        .flatMap(metric -> Arrays.stream(metric.split("\\.", -1))))
                .contains("rowsLate")
                .filteredOn(name -> !source.contains('"' + name + '"') && !source.contains('"' + name + '.'))
                .isEmpty();
    }

    private static String withoutComments(String java) {
        return java.replaceAll("(?m)^ *(/\\*|\\*|//).*", "");
    }

    /** A long message is written as a sum of literals, which may break anywhere. */
    private static String withLiteralsJoined(String java) {
        return java.replaceAll("\"\\s*\\+\\s*\"", "");
    }
}
