package dev.braid.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A local Maven repository that shares what the real one has downloaded, and keeps Braid's artifacts to itself. Jars
 * that an earlier {@code mvn install} left cannot hide a fault, and a test leaves none behind.
 */
public final class PrivateRepository implements AutoCloseable {
    private final Path path;
    private final List<Path> links = new ArrayList<>();

    /** Creates the folder, with nothing of Braid's in it. */
    public PrivateRepository(Path path) throws IOException {
        this.path = path;
        linkAllBut("dev", Build.REPOSITORY, path);
        linkAllBut("braid", Build.REPOSITORY.resolve("dev"), path.resolve("dev"));
    }

    public Path path() {
        return path;
    }

    /** Adds the POMs and jars that the running build has made, as {@code mvn install} would. */
    public void installThisBuild() throws IOException {
        for (Path folder : children(Build.ROOT)) {
            String module = folder.getFileName().toString();
            Path pom = Build.target(module).resolve("published-pom.xml");
            if (Files.exists(pom)) {
                Path installed = Files.createDirectories(path.resolve(Path.of("dev", "braid", module, Build.VERSION)));
                Files.copy(pom, installed.resolve(module + "-" + Build.VERSION + ".pom"));
                for (Path jar : List.of(Build.jar(module, ""), Build.jar(module, "-tests"))) {
                    if (Files.exists(jar)) {
                        Files.copy(jar, installed.resolve(jar.getFileName()));
                    }
                }
            }
        }
    }

    /** Removes the links, so that whatever deletes the folder cannot follow them into the real repository. */
    @Override
    public void close() throws IOException {
        for (Path link : links) {
            Files.delete(link);
        }
    }

    private void linkAllBut(String name, Path real, Path ours) throws IOException {
        Files.createDirectory(ours);
        for (Path group : Files.isDirectory(real) ? children(real) : List.<Path>of()) {
            if (!group.endsWith(name)) {
                links.add(Files.createSymbolicLink(ours.resolve(group.getFileName()), group));
            }
        }
    }

    private static List<Path> children(Path parent) throws IOException {
        try (Stream<Path> children = Files.list(parent)) {
            return children.toList();
        }
    }
}
