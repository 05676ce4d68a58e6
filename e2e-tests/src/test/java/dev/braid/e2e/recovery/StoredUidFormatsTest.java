package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.e2e.Broker;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlRelation;
import dev.braid.view.sql.SqlScript;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A savepoint finds a SQL operator by its uid, which is a digest of its plan. So every uid that an earlier Braid gave
 * to the scripts in {@code src/test/resources/uids} must still be there when one is restored. Operators may be added.
 */
class StoredUidFormatsTest {
    private static final String UIDS = "sql-uids.txt";
    private static final Path SCRIPTS = Path.of("src/test/resources/uids");

    @TempDir
    Path scratch;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#folders")
    void everyEarlierUidIsStillThere(Path saved) throws IOException {
        List<String> missing = new ArrayList<>(Files.readAllLines(saved.resolve(UIDS)));
        assertThat(missing).isNotEmpty();
        Path savepoint = listing(missing.stream()
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .distinct());
        missing.removeAll(uids(new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint.toString())));
        assertThat(missing).as("uids that are gone").isEmpty();
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws IOException {
        Path folder = Files.createDirectories(Path.of("savepoints", System.getProperty(Savepoints.WRITE)));
        Files.write(folder.resolve(UIDS), uids(new Configuration()), StandardOpenOption.CREATE_NEW);
    }

    /** A savepoint that has these operators and no state, from which each query's plan is chosen. */
    private Path listing(Stream<String> uids) throws IOException {
        List<OperatorState> operators = uids.map(uid -> new OperatorState(null, uid, new OperatorID(), 1, 1))
                .toList();
        try (OutputStream out = Files.newOutputStream(scratch.resolve("_metadata"))) {
            Checkpoints.storeCheckpointMetadata(new CheckpointMetadata(1, operators, List.of()), out);
        }
        return scratch;
    }

    /** Each is a script's name and a uid. */
    private static List<String> uids(Configuration settings) throws IOException {
        List<String> uids = new ArrayList<>();
        try (Stream<Path> files = Files.list(SCRIPTS)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".sql"))
                    .sorted()
                    .toList()) {
                uids(SqlScript.parse(Files.readString(file)), settings)
                        .forEach(uid -> uids.add(file.getFileName() + " " + uid));
            }
        }
        return uids;
    }

    private static Stream<String> uids(SqlScript script, Configuration settings) {
        StreamExecutionEnvironment env = LocalFlink.environment(2, settings);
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
