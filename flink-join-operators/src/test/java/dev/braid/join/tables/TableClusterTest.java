package dev.braid.join.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.TableJoin;
import dev.braid.table.Change;
import dev.braid.table.ChangelogTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What only a running Flink can show of tables. */
@Timeout(600)
class TableClusterTest {
    static Configuration onLoopback() {
        String loopback = "127.0.0.1";
        return new Configuration()
                .set(JobManagerOptions.ADDRESS, loopback)
                .set(JobManagerOptions.BIND_HOST, loopback)
                .set(TaskManagerOptions.HOST, loopback)
                .set(TaskManagerOptions.BIND_HOST, loopback)
                .set(RestOptions.ADDRESS, loopback)
                .set(RestOptions.BIND_ADDRESS, loopback)
                .set(RestOptions.BIND_PORT, "0");
    }

    @Test
    void aKeysChangesKeepTheirOrderFromNarrowSourcesAndUnionsIntoAWideJob() throws Exception {
        var env = StreamExecutionEnvironment.createLocalEnvironment(
                3, onLoopback().set(PipelineOptions.GENERIC_TYPES, false));
        ChangelogTable<Integer, Item> items = ChangelogTable.fromUpserts(
                        updates(env, 0).union(updates(env, 10)), Item::id)
                .keepForever()
                .uid("items")
                .filter(item -> item.value() >= 0)
                .uid("kept");
        var joined = TableJoin.of(items, items).onPrimaryKey().semi().uid("self");

        Map<Integer, List<Integer>> seen = new HashMap<>();
        try (CloseableIterator<Change<Integer, Item>> changes = joined.changes().executeAndCollect()) {
            changes.forEachRemaining(change -> seen.computeIfAbsent(change.key(), key -> new ArrayList<>())
                    .add(change.value().value()));
        }

        assertThat(seen)
                .hasSize(20)
                .allSatisfy((key, values) -> assertThat(values).isSorted().endsWith(1_999));
    }

    @Test
    @Tag("long")
    void aMillionDependantsAreRenamedTwiceInAHeapSmallerThanTheirRows(@TempDir Path folder) throws Exception {
        Path log = folder.resolve("log");
        Process job = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx160m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "--add-opens=java.base/java.util=ALL-UNNAMED",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        System.getProperty("java.class.path"),
                        RenameJob.class.getName(),
                        "1000000",
                        folder.resolve("checkpoints").toUri().toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            assertThat(job.waitFor(9, TimeUnit.MINUTES)).isTrue();
            assertThat(log).content().containsPattern("all renamed; checkpoints meanwhile: ([3-9]|\\d\\d+)\\s");
        } finally {
            job.destroyForcibly();
        }
    }

    private static DataStream<Item> updates(StreamExecutionEnvironment env, int firstId) {
        return env.fromSequence(0, 19_999)
                .setParallelism(1)
                .map(n -> new Item(firstId + (int) (n % 10), null, (int) (n / 10)))
                .setParallelism(1);
    }
}
