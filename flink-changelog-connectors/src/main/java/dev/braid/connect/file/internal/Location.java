package dev.braid.connect.file.internal;

import dev.braid.connect.InputException;
import java.io.BufferedInputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/**
 * A file on any of Flink's file systems, or in the job's jar.
 *
 * @param name what messages call it: the path as the user wrote it
 * @param length its stored length when it was found
 */
public record Location(String name, Path path, long length) implements Serializable {
    private static final String IN_JAR = "classpath";
    private static final int BUFFER = 16 * 1024;

    /** A URI as it is, and anything else as a local path, made absolute so that every process finds the same file. */
    public static Path resolve(String name) {
        if (name.matches("(?s)(?:[a-zA-Z][\\w+.-]+://|file:/|" + IN_JAR + ":/).*")) {
            return new Path(name);
        }
        try {
            // Not File.toURI(), whose final slash depends on whether a folder exists yet.
            return new Path(new URI("file", null, new File(name).getAbsolutePath(), null).normalize());
        } catch (URISyntaxException e) {
            throw new InputException(name + " is not a valid path", e);
        }
    }

    /** The file itself, or the files under a folder in order of name, without those starting with . or _. */
    static List<Location> find(String name) throws IOException {
        Path path = resolve(name);
        if (IN_JAR.equals(path.toUri().getScheme())) {
            return List.of(new Location(name, path, 0));
        }
        List<Location> found = new ArrayList<>();
        collect(name, path, found);
        found.sort(Comparator.comparing(Location::name));
        return found;
    }

    private static void collect(String name, Path path, List<Location> found) throws IOException {
        FileStatus status = path.getFileSystem().getFileStatus(path);
        boolean local = "file".equals(path.toUri().getScheme());
        if (!status.isDir()) {
            if (local && !new File(path.getPath()).isFile()) {
                throw new InputException(name + " is a pipe or a device, which cannot be read twice; save it first");
            }
            found.add(new Location(name, path, status.getLen()));
            return;
        }
        for (Path child : local ? localChildren(path) : children(path)) {
            if (!child.getName().startsWith(".") && !child.getName().startsWith("_")) {
                collect(name + (name.endsWith("/") ? "" : "/") + child.getName(), child, found);
            }
        }
    }

    private static List<Path> children(Path folder) throws IOException {
        return List.of(folder.getFileSystem().listStatus(folder)).stream()
                .map(FileStatus::getPath)
                .toList();
    }

    /** Flink's own listing fails on a name with a colon, such as a time of day. */
    private static List<Path> localChildren(Path folder) throws IOException {
        File[] files = new File(folder.getPath()).listFiles();
        if (files == null) {
            throw new IOException("the folder cannot be listed");
        }
        return List.of(files).stream().map(Path::fromLocalFile).toList();
    }

    /** The contents, unzipped if they are gzip, whatever the name says. */
    InputStream open() throws IOException {
        requireUnchanged();
        InputStream in = new BufferedInputStream(openStored(), BUFFER);
        try {
            in.mark(2);
            boolean gzip = in.read() == 0x1f && in.read() == 0x8b;
            in.reset();
            return gzip ? new GZIPInputStream(in, BUFFER) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    void requireUnchanged() throws IOException {
        if (!inJar() && path.getFileSystem().getFileStatus(path).getLen() != length) {
            throw new InputException(name + " changed while it was being read");
        }
    }

    private boolean inJar() {
        return IN_JAR.equals(path.toUri().getScheme());
    }

    private InputStream openStored() throws IOException {
        if (!inJar()) {
            return path.getFileSystem().open(path);
        }
        URL resource = Thread.currentThread()
                .getContextClassLoader()
                .getResource(path.getPath().substring(1));
        if (resource == null) {
            throw new FileNotFoundException(name);
        }
        return resource.openStream();
    }
}
