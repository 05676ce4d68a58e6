package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Broker;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A savepoint finds a SQL operator by its uid, which is a digest of its plan. So every uid that an earlier Braid gave
 * to the scripts in {@code src/test/resources/uids} must still be there. Operators may be added.
 */
class StoredUidFormatsTest {
    private static final String UIDS = "sql-uids.txt";
    private static final Path SCRIPTS = Path.of("src/test/resources/uids");

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#folders")
    void everyEarlierUidIsStillThere(Path saved) throws IOException {
        List<String> missing = new ArrayList<>(Files.readAllLines(saved.resolve(UIDS)));
        assertThat(missing).isNotEmpty();
        missing.removeAll(uids());
        assertThat(missing).as("uids that are gone").isEmpty();
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws IOException {
        Path folder = Files.createDirectories(Path.of("savepoints", System.getProperty(Savepoints.WRITE)));
        Files.write(folder.resolve(UIDS), uids(), StandardOpenOption.CREATE_NEW);
    }

    /** Each is a script's name and a uid. */
    private static List<String> uids() throws IOException {
        List<String> uids = new ArrayList<>();
        try (Stream<Path> files = Files.list(SCRIPTS)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".sql"))
                    .sorted()
                    .toList()) {
                uids(SqlScript.parse(Files.readString(file))).forEach(uid -> uids.add(file.getFileName() + " " + uid));
            }
        }
        return uids;
    }

    private static Stream<String> uids(SqlScript script) {
        StreamExecutionEnvironment env = LocalFlink.environment(2);
        SqlJob job = script.in(env).kafka(KafkaCluster.at(Broker.shared().address()));
        for (SqlRelation relation : script.relations()) {
            if (relation.isStream()) {
                job.stream(relation.name()).sinkTo(new DiscardingSink<>());
            } else {
                job.view(relation.name()).stream().sinkTo(new DiscardingSink<>());
            }
        }
        job.writeTopics();
        return env.getStreamGraph().getStreamNodes().stream()
                .map(StreamNode::getTransformationUID)
                .filter(Objects::nonNull)
                .sorted();
    }
}
