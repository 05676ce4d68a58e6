package dev.braid.cli.run;

import dev.braid.connect.file.FileInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** Small operations on any of Flink's file systems. */
final class Folders {
    private Folders() {}

    /** The path on this machine, unless it is a topic or on another file system. */
    static Optional<java.nio.file.Path> local(String name) {
        if (KafkaAddresses.names(name)) {
            return Optional.empty();
        }
        Path path = FileInput.resolve(name);
        return "file".equals(path.toUri().getScheme()) ? Optional.of(Paths.get(path.getPath())) : Optional.empty();
    }

    /** {@code label} names the folder in an error. */
    static void create(Path folder, String label) {
        try {
            if (!folder.getFileSystem().mkdirs(folder)) {
                throw new Failure(label + " cannot be created");
            }
        } catch (IOException e) {
            throw new Failure(label + " cannot be used as a folder: " + Failure.sentence(e), e);
        }
    }

    /** The entries whose names match, or none if the folder does not exist. */
    static List<Path> list(Path folder, String namePattern) throws IOException {
        FileStatus[] entries =
                folder.getFileSystem().exists(folder) ? folder.getFileSystem().listStatus(folder) : null;
        return entries == null
                ? List.of()
                : Arrays.stream(entries)
                        .map(FileStatus::getPath)
                        .filter(path -> path.getName().matches(namePattern))
                        .toList();
    }

    static boolean exists(Path path) throws IOException {
        return path.getFileSystem().exists(path);
    }

    static byte[] read(Path file) throws IOException {
        try (InputStream in = file.getFileSystem().open(file)) {
            return in.readAllBytes();
        }
    }

    static void write(Path file, byte[] contents) {
        try (OutputStream out = file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE)) {
            out.write(contents);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write to " + file.getPath() + ": " + e.getMessage(), e);
        }
    }

    static void delete(Path path) throws IOException {
        path.getFileSystem().delete(path, true);
    }
}
