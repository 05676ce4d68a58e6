package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.engine.FlinkRelease;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The folders of {@code e2e-tests/savepoints}: one for each time that the stored formats grew. */
public final class Savepoints {
    /** The system property under which the script {@code write-savepoints} names a new folder. */
    public static final String WRITE = "braid.savepoints.write";

    private static final Path ROOT = Path.of("savepoints");

    /** Holds what the tests that take {@link #alsoOfFlink120} write when they run on that version. */
    private static final Path OF_FLINK_1_20 = Path.of("savepoints-of-flink-1.20");

    private Savepoints() {}

    public static List<Path> folders() throws IOException {
        return foldersIn(ROOT);
    }

    public static List<Path> alsoOfFlink120() throws IOException {
        return Stream.concat(folders().stream(), foldersIn(OF_FLINK_1_20).stream())
                .toList();
    }

    private static List<Path> foldersIn(Path root) throws IOException {
        try (Stream<Path> folders = Files.list(root)) {
            return folders.filter(Files::isDirectory).sorted().toList();
        }
    }

    /** Returns the path to restore from. */
    public static String unpack(Path packed, Path scratch) throws IOException {
        Path savepoint = Files.createDirectory(scratch.resolve("savepoint"));
        try (InputStream in = new GZIPInputStream(Files.newInputStream(packed))) {
            Files.copy(in, savepoint.resolve("_metadata"));
        }
        return savepoint.toString();
    }

    /** Stores a savepoint in the new folder, and returns that folder. */
    public static Path pack(String savepointUri, String name) throws IOException {
        Path savepoint = Path.of(URI.create(savepointUri));
        assertThat(savepoint.toFile().list()).as("all state is inline").containsExactly("_metadata");
        Path folder = Files.createDirectories(
                (FlinkRelease.IS_1_20 ? OF_FLINK_1_20 : ROOT).resolve(System.getProperty(WRITE)));
        try (OutputStream out =
                new GZIPOutputStream(Files.newOutputStream(folder.resolve(name), StandardOpenOption.CREATE_NEW))) {
            Files.copy(savepoint.resolve("_metadata"), out);
        }
        return folder;
    }
}
