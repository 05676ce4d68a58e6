package dev.braid.e2e.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Build;
import dev.braid.e2e.Loopback;
import dev.braid.e2e.PrivateRepository;
import dev.braid.e2e.Programs;
import dev.braid.e2e.Programs.Program;
import dev.braid.e2e.cluster.SessionCluster;
import dev.braid.e2e.tutorial.TutorialStep.ChangeFile;
import dev.braid.e2e.tutorial.TutorialStep.RunScript;
import dev.braid.e2e.tutorial.TutorialStep.WriteFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/tutorial.md from top to bottom, with the page's own files and scripts, and compares what they print with
 * what the page shows. Only the scripts that install, download, or start and stop a server are replaced.
 */
@Tag("long")
class TutorialIT {
    private static final String KAFKA_PORT_ON_THE_PAGE = "9092";

    private final int kafkaPort = Loopback.freePort();
    private final Path checkout;
    private final Path clusterFolder;
    private final PrivateRepository repository;
    private final Programs programs;
    private final ReadersShell shell;
    private final List<Program> localRuns = new ArrayList<>();
    private String jobId = ShownOutput.JOB_ID;
    private List<String> lastRecordsShown = List.of();

    TutorialIT(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) throws IOException {
        checkout = Files.createDirectory(folder.resolve("braid"));
        clusterFolder = Files.createDirectory(folder.resolve("cluster"));
        repository = new PrivateRepository(folder.resolve("repository"));
        programs = new Programs(Files.createDirectory(folder.resolve("logs")));
        shell = new ReadersShell(programs, folder, checkout);
    }

    @AfterEach
    void stopEverything() throws IOException {
        programs.close();
        repository.close();
    }

    @Test
    void everyStepPrintsWhatThePageShows() throws Exception {
        String page = Files.readString(Build.ROOT.resolve("docs/tutorial.md"))
                .replace(KAFKA_PORT_ON_THE_PAGE, String.valueOf(kafkaPort));
        shell.define("mvn", Build.maven(checkout, repository.path()));
        ReadersShell.writeLauncher(checkout.resolve("braid"), Distributions.braid());

        for (TutorialStep step : TutorialStep.parse(page)) {
            if (step instanceof WriteFile write) {
                Path file = shell.folder().resolve(write.path());
                Files.createDirectories(file.getParent());
                Files.writeString(file, write.text());
            } else if (step instanceof ChangeFile change) {
                Path file = shell.folder().resolve(change.path());
                String text = Files.readString(file);
                assertThat(text).containsOnlyOnce(change.before());
                Files.writeString(file, text.replace(change.before(), change.after()));
            } else if (step instanceof RunScript run) {
                follow(run.script(), run.output());
            }
        }

        // The page reads only as many records as it expects, so it would miss one that came twice after those.
        assertThat(committed("sales")).isNotEmpty().containsExactlyInAnyOrderElementsOf(lastRecordsShown);
        assertThat(shell.folder().resolve("checkpoints")).isNotEmptyDirectory();
    }

    private void follow(String script, ShownOutput shown) throws Exception {
        if (script.startsWith("mvn -q install")) {
            repository.installThisBuild();
        } else if (script.startsWith("curl ")) {
            Distributions.unpack(script, programs, shell.folder(), clusterFolder);
        } else if (script.equals("./braid broker\n")) {
            Program broker = programs.start("broker", Distributions.braidBroker(kafkaPort));
            Await.until("the broker; see " + broker.log(), () -> shown.isShownIn(Files.readString(broker.log())));
        } else if (script.contains("exec:exec")) {
            localRuns.add(shell.start(script));
        } else if (script.contains("start-cluster.sh")) {
            assertThat(localRuns).singleElement().matches(run -> run.process().isAlive(), "still running");
            localRuns.forEach(Program::kill);
            SessionCluster.start(programs, clusterFolder);
        } else if (!script.contains("stop-cluster.sh")) {
            run(script, shown);
        }
    }

    private void run(String script, ShownOutput shown) throws Exception {
        String printed = shell.run(script.replace(ShownOutput.JOB_ID, jobId));
        shown.assertShownIn(printed);
        Matcher id = ShownOutput.ANY_JOB_ID.matcher(printed);
        if (script.contains("flink run") && id.find()) {
            jobId = id.group();
        }
        if (shown.isWhole()) {
            lastRecordsShown = shown.lines();
        }
    }

    private List<String> committed(String topic) throws Exception {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", Loopback.HOST + ":" + kafkaPort,
                "isolation.level", "read_committed",
                "auto.offset.reset", "earliest");
        List<String> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            Await.until("the end of " + topic, () -> {
                consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
                return ends.entrySet().stream().allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
        }
        return values;
    }
}
