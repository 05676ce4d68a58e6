package dev.braid.benchmarks;

import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Each engine's filled state, which the timed runs start from. */
final class Fills {
    private final Options options;
    private final Path scratch;
    private final ProgressLog progress;
    private final Map<Task.Fill, Filled> filled = new LinkedHashMap<>();

    Fills(Options options, Path scratch, ProgressLog progress) {
        this.options = options;
        this.scratch = scratch;
        this.progress = progress;
    }

    /** Filling is not timed, so several run at once, the longest first. It fails unless the engines agree. */
    void fillAll() throws InterruptedException, ExecutionException, IOException {
        String build = build();
        ExecutorService pool =
                Executors.newFixedThreadPool(Math.min(4, Runtime.getRuntime().availableProcessors()));
        Map<Task.Fill, Future<Filled>> running = new LinkedHashMap<>();
        try {
            for (Choice choice : options.choices().stream()
                    .sorted(Comparator.comparing(each -> each.workload().fill(), Comparator.reverseOrder()))
                    .toList()) {
                for (Engine engine : choice.engines()) {
                    if (choice.workload().needsFill(engine)) {
                        running.computeIfAbsent(
                                Task.Fill.of(choice.workload(), engine), fill -> pool.submit(() -> fill(fill, build)));
                    }
                }
            }
            for (Map.Entry<Task.Fill, Future<Filled>> fill : running.entrySet()) {
                filled.put(fill.getKey(), fill.getValue().get());
            }
        } finally {
            pool.shutdownNow();
        }
        checksums().forEach(this::requireAgreement);
    }

    /** Null for the floor and for a load, which start without state. */
    @Nullable
    String checkpoint(Workload workload, Engine engine) {
        Filled from = filled.get(Task.Fill.of(workload, engine));
        return from == null ? null : from.checkpoint();
    }

    Map<Task.Fill, Filled> all() {
        return filled;
    }

    private Filled fill(Task.Fill fill, String build) throws Exception {
        Path kept = options.keptFills();
        String name =
                "fill-" + fill.workload() + "-" + fill.engine() + (fill.engine().isPeer() ? "" : "-" + build);
        Path directory = (kept == null ? scratch : kept).resolve(name);
        if (!Fork.hasFinished(directory)) {
            progress.say("filling " + fill.workload() + " on " + fill.engine());
            Fork.run(fill, Filled.class, Files.createDirectories(directory));
        }
        return Fork.result(Filled.class, directory);
    }

    /** A checksum of Braid's classes, so that state is never taken over from other code. */
    private static String build() throws IOException {
        CRC32 checksum = new CRC32();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (Files.isDirectory(Path.of(entry))) {
                try (Stream<Path> files = Files.walk(Path.of(entry))) {
                    for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                        checksum.update(Files.readAllBytes(file));
                    }
                }
            }
        }
        return Long.toHexString(checksum.getValue());
    }

    /** By the name of the filled state, which the variants of a workload have in common. */
    private Map<String, Map<Engine, Checksum>> checksums() {
        Map<String, Map<Engine, Checksum>> checksums = new LinkedHashMap<>();
        for (Choice choice : options.choices()) {
            for (Engine engine : choice.engines()) {
                Filled result = filled.get(Task.Fill.of(choice.workload(), engine));
                if (result != null) {
                    checksums
                            .computeIfAbsent(choice.workload().stateOf(), absent -> new EnumMap<>(Engine.class))
                            .put(engine, result.checksum());
                }
            }
        }
        return checksums;
    }

    private void requireAgreement(String workload, Map<Engine, Checksum> checksums) {
        Set<Checksum> distinct = Set.copyOf(checksums.values());
        if (distinct.size() > 1) {
            throw new IllegalStateException("the engines disagree on " + workload + ": " + checksums);
        }
        distinct.forEach(checksum -> progress.say(workload + ": " + checksum + " on " + checksums.keySet()));
    }
}
