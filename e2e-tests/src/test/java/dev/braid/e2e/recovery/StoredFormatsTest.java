package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * From each savepoint that an earlier Braid took of the pipelines it had, today's code goes on to the right results.
 */
class StoredFormatsTest {
    private static final String SAVEPOINT = "pipelines.gz";
    private static final String NAMES = "pipelines.txt";
    private static final int ROWS = 900;

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.braid.e2e.recovery.Savepoints#alsoOfFlink120")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        List<String> names = Files.readAllLines(saved.resolve(NAMES));
        List<Pipeline> pipelines = Pipeline.ALL.stream()
                .filter(pipeline -> names.contains(pipeline.name()))
                .toList();
        assertThat(pipelines).hasSameSizeAs(names);

        new Relay(pipelines, folder, Savepoints.unpack(saved.resolve(SAVEPOINT), folder))
                .finish(2, "rocksdb explicit-uids");
    }

    @Test
    void everyPipelineIsInSomeSavepoint() throws IOException {
        Set<String> names = new HashSet<>();
        for (Path saved : Savepoints.folders()) {
            names.addAll(Files.readAllLines(saved.resolve(NAMES)));
        }
        assertThat(names).containsAll(Pipeline.ALL.stream().map(Pipeline::name).toList());
    }

    @Test
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write() throws Exception {
        String savepoint = new Relay(Pipeline.ALL, folder, null).run(ROWS, 1, "rocksdb", Relay.Handover.CANONICAL);
        Files.write(
                Savepoints.pack(savepoint, SAVEPOINT).resolve(NAMES),
                Pipeline.ALL.stream().map(Pipeline::name).toList());
    }
}
