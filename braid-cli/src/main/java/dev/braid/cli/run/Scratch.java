package dev.braid.cli.run;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipal;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.slf4j.LoggerFactory;

/** A temporary folder. It is locked while its process lives, so a later one can tell it from those of the dead. */
public final class Scratch implements AutoCloseable {
    private static final String PREFIX = "braid-";
    private static final String LOCK = ".braid-scratch";

    private final Path path;
    private final ProcessLock lock;

    private Scratch(Path path, ProcessLock lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Also deletes the folders that this user's killed processes have left. */
    public static Scratch create() throws IOException {
        Path parent = Path.of(System.getProperty("java.io.tmpdir"));
        Path path = Files.createTempDirectory(parent, PREFIX);
        UserPrincipal user = Files.getOwner(path);
        try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "[0-9]*")) {
            others.forEach(other -> deleteIfDead(other, user));
        }
        // It gets its name only once it is held, or another process could take this folder for a dead one.
        Path unnamed = path.resolve(LOCK + "-new");
        ProcessLock lock = ProcessLock.take(unnamed, path.toString());
        Files.move(unnamed, path.resolve(LOCK));
        return new Scratch(path, lock);
    }

    private static void deleteIfDead(Path folder, UserPrincipal user) {
        try {
            if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
                    && Files.getOwner(folder).equals(user)) {
                try (ProcessLock dead = ProcessLock.tryTake(folder.resolve(LOCK))) {
                    if (dead != null) {
                        FileUtils.deleteDirectory(folder.toFile());
                    }
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Scratch.class).debug("Could not delete {}", folder, e);
        }
    }

    public Path path() {
        return path;
    }

    /** Deletes the folder. It may be called again. */
    @Override
    public void close() {
        FileUtils.deleteDirectoryQuietly(path.toFile());
        IOUtils.closeQuietly(lock);
    }
}
