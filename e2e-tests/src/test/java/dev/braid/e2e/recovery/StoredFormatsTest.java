package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder of {@code savepoints} holds a savepoint that an earlier Braid took of every operator that it had, and the
 * names of those pipelines. Today's code must go on from each to the right results.
 */
class StoredFormatsTest {
    private static final Path STORED = Path.of("savepoints");
    private static final String WRITE = "braid.savepoints.write";
    private static final int ROWS = 900;

    @TempDir
    Path folder;

    static List<Path> stored() throws IOException {
        try (Stream<Path> folders = Files.list(STORED)) {
            return folders.filter(Files::isDirectory).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("stored")
    void anEarlierSavepointRestores(Path saved) throws Exception {
        List<String> names = Files.readAllLines(saved.resolve("pipelines.txt"));
        List<Pipeline> pipelines = Pipeline.ALL.stream()
                .filter(pipeline -> names.contains(pipeline.name()))
                .toList();
        assertThat(pipelines).hasSameSizeAs(names);
        Path savepoint = Files.createDirectory(folder.resolve("savepoint"));
        try (InputStream in = new GZIPInputStream(Files.newInputStream(saved.resolve("_metadata.gz")))) {
            Files.copy(in, savepoint.resolve("_metadata"));
        }

        new Relay(pipelines, folder, savepoint.toString()).finish(2, "rocksdb");
    }

    @Test
    void everyPipelineIsInSomeSavepoint() throws IOException {
        Set<String> names = new HashSet<>();
        for (Path saved : stored()) {
            names.addAll(Files.readAllLines(saved.resolve("pipelines.txt")));
        }
        assertThat(names).containsAll(Pipeline.ALL.stream().map(Pipeline::name).toList());
    }

    /** The script {@code write-savepoints} runs this. */
    @Test
    @EnabledIfSystemProperty(named = WRITE, matches = ".+")
    void write() throws Exception {
        Path savepoint = Path.of(
                URI.create(new Relay(Pipeline.ALL, folder, null).run(ROWS, 1, "rocksdb", Relay.Handover.CANONICAL)));
        assertThat(savepoint.toFile().list()).as("all state is inline").containsExactly("_metadata");
        Path saved = Files.createDirectory(Files.createDirectories(STORED).resolve(System.getProperty(WRITE)));
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(saved.resolve("_metadata.gz")))) {
            Files.copy(savepoint.resolve("_metadata"), out);
        }
        Files.write(
                saved.resolve("pipelines.txt"),
                Pipeline.ALL.stream().map(Pipeline::name).toList());
    }
}
