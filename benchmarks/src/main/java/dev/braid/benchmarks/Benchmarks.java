package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Fills each engine's state, checks that their results agree, and then times them in turn. */
public final class Benchmarks {
    private final Options options;
    private final Path scratch;
    private final ProgressLog progress = new ProgressLog();
    private final Fills fills;

    private Benchmarks(Options options, Path scratch) {
        this.options = options;
        this.scratch = scratch;
        this.fills = new Fills(options, scratch, progress);
    }

    /** Exits with 1 if a job fails or results differ, and 2 on wrong usage. A missed target is only reported. */
    public static void main(String[] args) throws Exception {
        List<String> words = List.of(args);
        if (words.contains("--help")) {
            System.out.print(Options.USAGE);
            return;
        }
        try {
            if (words.indexOf("soak") == 0) {
                Soak.run(words.subList(1, words.size()));
            } else {
                new Benchmarks(Options.parse(words), Fork.scratch()).run();
            }
        } catch (IllegalArgumentException mistake) {
            System.err.print(mistake.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
        } catch (IOException | ExecutionException | IllegalStateException failure) {
            System.err.println(failure.getMessage());
            System.exit(1);
        }
    }

    private void run() throws Exception {
        if (options.profiles() != null) {
            Files.createDirectories(options.profiles());
        }
        if (options.page() != null) {
            Report.requirePlaceIn(options.page());
        }
        fills.fillAll();
        List<Comparison> comparisons = new ArrayList<>();
        for (Workload workload : options.workloads()) {
            if (options.runs() > 0 && !options.enginesOf(workload).isEmpty()) {
                workload.targets().forEach(target -> comparisons.add(new Comparison(workload.name(), target)));
            }
        }
        Map<Comparison, Duration> lastTook = new HashMap<>();
        for (int run = 1; run <= options.runs(); run++) {
            for (Comparison comparison : comparisons) {
                Duration start = progress.elapsed();
                if (run == 1 || fits(start.plus(lastTook.getOrDefault(comparison, Duration.ZERO)))) {
                    timeEachEngine(comparison, run);
                    lastTook.put(comparison, progress.elapsed().minus(start));
                }
            }
        }
        Report report = new Report(comparisons, fills.all());
        System.out.print(report.text());
        if (options.page() != null) {
            report.writeInto(options.page());
        }
    }

    private boolean fits(Duration end) {
        Duration budget = options.budget();
        return budget == null || end.compareTo(budget) <= 0;
    }

    private void timeEachEngine(Comparison comparison, int run) throws Exception {
        Workload workload = Workloads.named(comparison.workload);
        Target target = comparison.target;
        for (Engine engine : options.enginesOf(workload)) {
            if (engine == Engine.FLOOR
                    && (run > 1 || !target.equals(workload.targets().get(0)))) {
                continue;
            }
            String name = "%s-%s-%s-%d".formatted(workload.name(), target.mode().replaceAll("\\W+", "-"), engine, run);
            Task.Measure task = new Task.Measure(
                    workload.name(),
                    engine,
                    target,
                    options.window(),
                    fills.checkpoint(workload, engine),
                    profile(name));
            Path directory = Files.createDirectory(scratch.resolve(name));
            Measurement measurement = Fork.run(task, Measurement.class, directory);
            FileUtils.deleteDirectory(directory.toFile());
            progress.say(name + ": " + measurement);
            comparison.add(engine, measurement);
        }
    }

    private @Nullable String profile(String name) {
        Path profiles = options.profiles();
        return profiles == null ? null : profiles.resolve(name + ".jfr").toString();
    }
}
