package dev.braid.cli.run;

import dev.braid.connect.file.FileInput;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps a run from overwriting its input, reading its own output, or writing two things to one place. */
public final class PathClashes {
    private static final int MOST_LINKS = 40;

    private PathClashes() {}

    /**
     * Both maps are from flag to path.
     *
     * @throws IllegalArgumentException naming the two flags that clash
     */
    public static void refuse(Map<String, String> read, Map<String, String> written) throws IOException {
        Map<Object, String> flagOfPlace = new HashMap<>();
        for (Map.Entry<String, String> output : written.entrySet()) {
            if (output.getValue().isBlank()) {
                throw new IllegalArgumentException("the path of " + output.getKey() + " is empty");
            }
            String other = flagOfPlace.put(identity(output.getValue()), output.getKey());
            if (other != null) {
                throw new IllegalArgumentException(other + " and " + output.getKey() + " need different paths");
            }
        }
        if (written.isEmpty()) {
            return;
        }
        for (Map.Entry<String, String> input : read.entrySet()) {
            InputPlaces places = new InputPlaces(input.getValue());
            for (Map.Entry<String, String> output : written.entrySet()) {
                if (places.includes(output.getValue())) {
                    throw new IllegalArgumentException(output.getKey() + " " + output.getValue()
                            + " would write into the input of " + input.getKey() + "; choose another path");
                }
            }
        }
    }

    /** The same for every name of one file, hard links too. */
    private static Object identity(String path) throws IOException {
        Optional<Path> file = Folders.local(path).filter(Files::isRegularFile);
        return file.isPresent() ? ProcessLock.identity(file.get()) : place(path);
    }

    /** One spelling for each place, through any symbolic links, with a final slash. */
    private static String place(String path) throws IOException {
        Optional<Path> local = Folders.local(path);
        if (local.isPresent()) {
            return place(local.get());
        }
        return withSlash(
                KafkaAddresses.names(path)
                        ? path
                        : FileInput.resolve(path).toUri().toString());
    }

    private static String place(Path path) throws IOException {
        Path target = path;
        // A canonical path does not follow a link to a file that has yet to be written.
        for (int links = 0; links < MOST_LINKS && Files.isSymbolicLink(target) && !Files.exists(target); links++) {
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return withSlash(target.toFile().getCanonicalPath());
    }

    private static String withSlash(String place) {
        return place.endsWith("/") ? place : place + "/";
    }

    /** All that reading an input would read: its own place, those that its links lead to, and its files. */
    private static final class InputPlaces extends SimpleFileVisitor<Path> {
        private final Set<String> places = new HashSet<>();
        private final Set<Object> files = new HashSet<>();

        InputPlaces(String input) throws IOException {
            places.add(place(input));
            Optional<Path> local = Folders.local(input);
            if (local.isPresent()) {
                Files.walkFileTree(local.get(), Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, this);
            }
        }

        boolean includes(String output) throws IOException {
            return places.stream().anyMatch(place(output)::startsWith) || files.contains(identity(output));
        }

        @Override
        public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) throws IOException {
            return visitFile(folder, attributes);
        }

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
            if (Files.isSymbolicLink(file)) {
                places.add(place(file));
            }
            if (attributes.isRegularFile()) {
                files.add(ProcessLock.identity(file));
            }
            return FileVisitResult.CONTINUE;
        }

        /** The reader of the input will say what is wrong with it. */
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException fault) {
            return FileVisitResult.CONTINUE;
        }
    }
}
