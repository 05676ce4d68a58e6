package dev.braid.cli.run;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A lock on a local file, which the operating system releases however its process ends. */
final class ProcessLock implements Closeable {
    /** Closing any channel of a file drops the process's lock on it, so a file that is held is not opened again. */
    private static final Set<Object> HELD = new HashSet<>();

    private final FileChannel channel;
    private final Object identity;

    private ProcessLock(FileChannel channel, Object identity) {
        this.channel = channel;
        this.identity = identity;
    }

    /** Creates the file if need be. {@code what} is the flag and the path that a refusal names. */
    static ProcessLock take(Path file, String what) throws IOException {
        if (!Files.exists(file)) {
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)
                    .close();
        }
        ProcessLock lock = tryTake(file);
        if (lock == null) {
            throw new Failure(what + " is in use by a run that is still going");
        }
        return lock;
    }

    /** Null if the file is held, or if its holder has just deleted it. */
    static @Nullable ProcessLock tryTake(Path file) throws IOException {
        synchronized (HELD) {
            FileChannel channel = null;
            ProcessLock lock = null;
            try {
                Object identity = identity(file);
                if (!HELD.contains(identity)) {
                    channel = FileChannel.open(file, StandardOpenOption.WRITE);
                    if (channel.tryLock() != null && identity.equals(identity(file))) {
                        HELD.add(identity);
                        lock = new ProcessLock(channel, identity);
                    }
                }
                return lock;
            } catch (NoSuchFileException gone) {
                return null;
            } finally {
                if (lock == null && channel != null) {
                    channel.close();
                }
            }
        }
    }

    /** The same for every name of one file. */
    static Object identity(Path file) throws IOException {
        return Objects.requireNonNullElse(
                Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file.toRealPath());
    }

    @Override
    public void close() throws IOException {
        synchronized (HELD) {
            if (channel.isOpen()) {
                HELD.remove(identity);
                channel.close();
            }
        }
    }
}
