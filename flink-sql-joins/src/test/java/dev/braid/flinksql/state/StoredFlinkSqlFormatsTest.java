package dev.braid.flinksql.state;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.FlinkRelease;
import dev.braid.flinksql.state.HeldSqlJob.Stopped;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A compiled plan goes on from the savepoint that an earlier Braid took of it. Beside the two lie the changes that were
 * still to come, by a run on Flink's own operators. Some of the savepoints were taken on Flink 1.20, from a plan that
 * it compiled.
 */
@Tag("long")
@Timeout(300)
class StoredFlinkSqlFormatsTest {
    @RegisterExtension
    static final MiniClusterExtension CLUSTER = HeldSqlJob.cluster();

    static final int POSITION = 40;

    private static final Path ROOT = Path.of("../e2e-tests/savepoints");
    private static final Path ROOT_OF_1_20 = Path.of("savepoints-of-flink-1.20");
    private static final String WRITE = "braid.savepoints.write";
    private static final String FOLDER = "flink-sql";
    private static final String PLAN = "plan.json";
    private static final String SAVEPOINT = "savepoint.gz";
    private static final String REST = "rest.txt";

    @TempDir
    Path scratch;

    static List<Path> folders() throws IOException {
        try (Stream<Path> all = Stream.concat(Files.list(ROOT), Files.list(ROOT_OF_1_20))) {
            return all.map(each -> each.resolve(FOLDER))
                    .filter(Files::isDirectory)
                    .sorted()
                    .toList();
        }
    }

    /** Returns the path to restore from. */
    static String unpack(Path saved, Path scratch) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(saved.resolve(SAVEPOINT)))) {
            Files.copy(in, scratch.resolve("_metadata"));
        }
        return scratch.toString();
    }

    @ParameterizedTest
    @MethodSource("folders")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        HeldSqlJob job = new HeldSqlJob(1, HeldSqlJob.CENTURY_TTL).set(HeldSqlJob.FROM, unpack(saved, scratch));

        assertThat(lines(job.finish(job.plan(Files.readString(saved.resolve(PLAN))))))
                .isEqualTo(Files.readAllLines(saved.resolve(REST)));
    }

    @Test
    @EnabledIfSystemProperty(named = WRITE, matches = ".+")
    void write(@InjectMiniCluster MiniCluster cluster) throws Exception {
        List<String> queries = new ArrayList<>(HeldSqlJob.EVERY_JOIN);
        queries.add(HeldSqlJob.pairs("lasting", "clicks l LEFT JOIN devices r ON l.k = r.k")
                .replace("SELECT", "SELECT /*+ STATE_TTL('l' = '0 s', 'r' = '0 s') */"));
        HeldSqlJob job = new HeldSqlJob(2, HeldSqlJob.CENTURY_TTL);
        String plan = job.compile(queries);
        Stopped stopped = job.stopAt(POSITION, job.plan(plan), cluster, scratch);
        Map<String, Long> rest = HeldSqlJob.uninterrupted(queries);
        stopped.results().forEach((row, copies) -> HeldRun.add(rest, row, -copies));

        Path savepoint = Path.of(URI.create(stopped.savepoint()));
        assertThat(savepoint.toFile().list()).as("all state is inline").containsExactly("_metadata");
        Path root = FlinkRelease.IS_1_20 ? ROOT_OF_1_20 : ROOT;
        Path folder =
                Files.createDirectories(root.resolve(System.getProperty(WRITE)).resolve(FOLDER));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve(SAVEPOINT), CREATE_NEW))) {
            Files.copy(savepoint.resolve("_metadata"), out);
        }
        Files.writeString(folder.resolve(PLAN), plan + "\n", CREATE_NEW);
        Files.write(folder.resolve(REST), lines(rest), CREATE_NEW);
    }

    private static List<String> lines(Map<String, Long> results) {
        return results.entrySet().stream()
                .map(row -> row.getKey() + ": " + row.getValue())
                .toList();
    }
}
