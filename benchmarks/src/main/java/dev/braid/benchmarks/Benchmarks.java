package dev.braid.benchmarks;

import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import dev.braid.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Fills each engine's state, checks that their results agree, and then times them in turn. */
public final class Benchmarks {
    private final Options options;
    private final Path scratch;
    private final long start = System.nanoTime();
    private final Map<Task.Fill, Filled> filled = new LinkedHashMap<>();

    private Benchmarks(Options options, Path scratch) {
        this.options = options;
        this.scratch = scratch;
    }

    /** Exits with 1 if a job fails or results differ, and 2 on wrong usage. A missed target is only reported. */
    public static void main(String[] args) throws Exception {
        if (List.of(args).contains("--help")) {
            System.out.print(Options.USAGE);
            return;
        }
        Options options;
        try {
            options = Options.parse(List.of(args));
        } catch (IllegalArgumentException mistake) {
            System.err.print(mistake.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        Path scratch = Files.createTempDirectory("braid-benchmarks");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            Fork.stopAll();
            FileUtils.deleteDirectoryQuietly(scratch.toFile());
        }));
        try {
            new Benchmarks(options, scratch).run();
        } catch (IOException | ExecutionException | IllegalStateException failure) {
            System.err.println(failure.getMessage());
            System.exit(1);
        }
    }

    private void run() throws Exception {
        if (options.profiles() != null) {
            Files.createDirectories(options.profiles());
        }
        System.out.printf(
                "Java %s, %s %s, %d processors. Medians of %d run(s), with the least and the greatest.%n%n",
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors(),
                options.runs());
        fillAll();
        options.workloads().forEach(this::requireAgreement);
        for (Workload workload : options.workloads()) {
            for (Target target : workload.targets()) {
                if (options.runs() > 0 && !options.enginesOf(workload).isEmpty()) {
                    System.out.print("\n" + compare(workload, target).table());
                }
            }
        }
    }

    /** Filling is not timed, so several run at once, the longest first. */
    private void fillAll() throws InterruptedException, ExecutionException {
        ExecutorService pool =
                Executors.newFixedThreadPool(Math.min(4, Runtime.getRuntime().availableProcessors()));
        Map<Task.Fill, Future<Filled>> running = new LinkedHashMap<>();
        try {
            for (Workload workload : options.workloads().stream()
                    .sorted(Comparator.comparing(Workload::fill).reversed())
                    .toList()) {
                for (Engine engine : options.enginesOf(workload)) {
                    if (engine != Engine.FLOOR) {
                        Task.Fill fill = new Task.Fill(workload.name(), engine);
                        running.put(fill, pool.submit(() -> fill(fill)));
                    }
                }
            }
            for (Map.Entry<Task.Fill, Future<Filled>> fill : running.entrySet()) {
                filled.put(fill.getKey(), fill.getValue().get());
            }
        } finally {
            pool.shutdownNow();
        }
    }

    /** Braid always fills afresh, since its code is what changes between runs. */
    private Filled fill(Task.Fill fill) throws Exception {
        Path kept = fill.engine().isPeer() ? options.keptFills() : null;
        Path directory = (kept == null ? scratch : kept).resolve("fill-" + fill.workload() + "-" + fill.engine());
        if (!Fork.hasFinished(directory)) {
            progress("filling " + fill.workload() + " on " + fill.engine());
            Fork.run(fill, Filled.class, Files.createDirectories(directory));
        }
        progress("filled " + fill.workload() + " on " + fill.engine());
        return Fork.result(Filled.class, directory);
    }

    private void requireAgreement(Workload workload) {
        Map<Engine, Checksum> checksums = new EnumMap<>(Engine.class);
        filled.forEach((fill, result) -> {
            if (fill.workload().equals(workload.name())) {
                checksums.put(fill.engine(), result.checksum());
            }
        });
        Set<Checksum> distinct = Set.copyOf(checksums.values());
        if (distinct.size() > 1) {
            throw new IllegalStateException("the engines disagree on " + workload.name() + ": " + checksums);
        }
        distinct.forEach(
                checksum -> System.out.printf("%s: %s on %s%n", workload.name(), checksum, checksums.keySet()));
    }

    private Comparison compare(Workload workload, Target target) throws Exception {
        Comparison comparison = new Comparison(workload.name(), target);
        for (int run = 1; run <= options.runs(); run++) {
            for (Engine engine : options.enginesOf(workload)) {
                if (engine == Engine.FLOOR && run > 1) {
                    continue;
                }
                String name = "%s-%s-%s-%d".formatted(workload.name(), target.mode(), engine, run);
                Filled from = filled.get(new Task.Fill(workload.name(), engine));
                Task.Measure task = new Task.Measure(
                        workload.name(),
                        engine,
                        target.paced(),
                        options.window(),
                        from == null ? null : from.checkpoint(),
                        profile(name));
                Path directory = Files.createDirectory(scratch.resolve(name));
                Measurement measurement = Fork.run(task, Measurement.class, directory);
                FileUtils.deleteDirectory(directory.toFile());
                progress(name + ": " + measurement);
                comparison.add(engine, measurement);
            }
        }
        return comparison;
    }

    private @Nullable String profile(String name) {
        Path profiles = options.profiles();
        return profiles == null ? null : profiles.resolve(name + ".jfr").toString();
    }

    private void progress(String message) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        System.err.printf("[%d:%02d] %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), message);
    }
}
