package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.cli.run.Console;
import dev.braid.cli.run.Flink;
import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileOutput;
import dev.braid.connect.file.FileRows;
import dev.braid.view.Weighted;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the README, docs/ and the Javadoc from drifting away from the code. */
public class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Pattern JAVADOC = Pattern.compile("(?ms)^ */\\*\\*.*?\\*/");
    private static final Pattern NOT_FOR_USERS = Pattern.compile("/(internal|spi|engine|cli|examples|benchmarks)/");

    public record Flight(long flightId, Instant scheduledAt) {}

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(
                                    ROOT.resolve("README.md"),
                                    ROOT.resolve("CONTRIBUTING.md"),
                                    ROOT.resolve("CHANGELOG.md")),
                            docs.filter(page -> page.toString().endsWith(".md")))
                    .toList();
        }
    }

    /** Each paragraph of an example is in a test or a template, but for its layout and comments. */
    @Test
    void everyJavaExampleIsCompiled() throws IOException {
        StringBuilder compiled = new StringBuilder();
        List<String> examples = new ArrayList<>();
        try (Stream<Path> modules = Files.list(ROOT)) {
            for (Path source : modules.map(module -> module.resolve("src"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(source)) {
                    for (Path file : files.filter(path -> path.toString().endsWith(".java"))
                            .toList()) {
                        String code = Files.readString(file);
                        compiled.append(bare(JAVADOC.matcher(code).replaceAll("")));
                        if (!NOT_FOR_USERS
                                .matcher(ROOT.relativize(file).toString())
                                .find()) {
                            javadocExamples(code).forEach(block -> examples.addAll(List.of(block.split("\n\n"))));
                        }
                    }
                }
            }
        }
        for (Path page : pages()) {
            // TutorialIT builds the tutorial's files straight from the page.
            if (!page.endsWith("tutorial.md")) {
                blocks(page, "java").forEach(block -> examples.addAll(List.of(block.split("\n\n"))));
            }
        }
        assertThat(examples)
                .hasSizeGreaterThan(20)
                .filteredOn(example -> compiled.indexOf(bare(example)) < 0)
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        for (MatchResult link : Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)")
                .matcher(Files.readString(page))
                .results()
                .toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target).stream()
                                .filter(line -> line.startsWith("#"))
                                .map(heading -> heading.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')))
                        .as("the headings of %s", target)
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void theReadmesJoinRunsAsTyped() throws IOException {
        String[] lines = blocks(ROOT.resolve("README.md"), "sh")
                .get(1)
                .replace("\\\n", "")
                .strip()
                .split("\n");
        String command = lines[1].replace("./braid ", "").replace("$samples", "@" + lines[0].replace("samples=", ""));

        assertThat(Outcome.of(ROOT, command).results())
                .isNotEmpty()
                .allMatch(row -> row.has("left.id") && row.get("right") == null);
    }

    @Test
    void theScriptOfTheSqlPageRunsInAJob() throws Exception {
        Path capture = ROOT.resolve("flink-changelog-connectors/src/test/resources/debezium/schemas_true.jsonl");
        String script = blocks(ROOT.resolve("docs/sql.md"), "sql").stream()
                .filter(block -> block.contains("shop.jsonl"))
                .findFirst()
                .orElseThrow()
                .replace("shop.jsonl", capture.toString());
        try (Flink flink = quietFlink()) {
            StreamExecutionEnvironment env = flink.env();
            SqlJob job = SqlScript.parse(script).in(env);
            ZStream<SqlRow> spend = job.view("spend");

            assertThat(spend.stream().executeAndCollect(100))
                    .contains(Weighted.of(SqlRow.of(1, new BigDecimal("1269.99")), 1));
        }
    }

    @Test
    void theExampleOfTheFilesPageReadsTheFlights(@TempDir Path scratch) throws Exception {
        String folder = "src/main/resources/flights";
        String lateFile = scratch.resolve("late.jsonl").toString();
        try (Flink flink = quietFlink()) {
            StreamExecutionEnvironment env = flink.env();
            FileInput<Flight> schedule =
                    FileInput.of(folder + "/scheduled.csv.gz", Flight.class).time("scheduled_at");
            FileInput<JsonRecord> weather =
                    FileInput.of(folder + "/weather.csv.gz").time("observed_at").disorder(Duration.ofMinutes(5));
            FileRows files = FileRows.read(env, "flight-files", schedule, weather);
            DataStream<Flight> flights = files.rows(schedule);
            FileOutput.toFile(files.late(), lateFile, "late-rows");

            assertThat(flights.executeAndCollect(30_000))
                    .hasSize(24_951)
                    .contains(new Flight(111_297, Instant.parse("2013-02-01T10:00:00Z")));
        }
    }

    private static Flink quietFlink() throws IOException {
        return new Flink(new Console(OutputStream.nullOutputStream(), OutputStream.nullOutputStream()));
    }

    private static List<String> blocks(Path page, String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    private static List<String> javadocExamples(String code) {
        return Pattern.compile("<pre>\\{@code\n(.*?)}</pre>", Pattern.DOTALL)
                .matcher(code)
                .results()
                .map(block -> block.group(1).replaceAll("(?m)^ *\\* ?", ""))
                .toList();
    }

    private static String bare(String code) {
        return code.replaceAll("(?m)(?<=\\s)//.*", "").replaceAll("\\s+", "");
    }
}
