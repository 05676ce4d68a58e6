package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** Fills each engine's state, checks that their results agree, and then times them in turn. */
public final class Benchmarks {
    private final Options options;
    private final Path scratch;
    private final ProgressLog progress = new ProgressLog();
    private final Fills fills;
    private final List<String> failedRuns = new ArrayList<>();

    /** The runs so far by their names, so that a job which two workloads share is timed once for both. */
    private final Map<String, Measurement> timed = new HashMap<>();

    private Benchmarks(Options options, Path scratch) {
        this.options = options;
        this.scratch = scratch;
        this.fills = new Fills(options, scratch, progress);
    }

    /** Exits with 1 if a job fails or results differ, and 2 on wrong usage. */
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
            options.page()
                    .requirePlaces(
                            options.choices().stream().map(Choice::workload).toList());
        }
        fills.fillAll();
        Report report = new Report(timeAll(), fills.all());
        System.out.print(report.text());
        if (options.page() != null) {
            options.page().write(report);
        }
        if (!failedRuns.isEmpty()) {
            throw new IllegalStateException("the figures lack these runs, which failed: " + failedRuns);
        }
    }

    /** Each round times every workload once, so a slow spell of the machine falls on few of any one's runs. */
    private List<Comparison> timeAll() throws Exception {
        Map<Choice, Comparison> comparisons = new LinkedHashMap<>();
        options.choices().forEach(choice -> comparisons.put(choice, new Comparison(choice.workload())));
        Map<Choice, Duration> lastTook = new HashMap<>();
        int rounds = options.choices().stream().mapToInt(Choice::runs).max().orElseThrow();
        for (int round = 1; round <= rounds; round++) {
            for (Map.Entry<Choice, Comparison> each : comparisons.entrySet()) {
                Choice choice = each.getKey();
                Duration start = progress.elapsed();
                boolean inTime = round == 1 || fits(start.plus(lastTook.getOrDefault(choice, Duration.ZERO)));
                if (round <= choice.runs() && inTime) {
                    timeEachEngine(choice, each.getValue(), round);
                    lastTook.put(choice, progress.elapsed().minus(start));
                }
            }
        }
        return List.copyOf(comparisons.values());
    }

    private boolean fits(Duration end) {
        Duration budget = options.budget();
        return budget == null || end.compareTo(budget) <= 0;
    }

    /** A peer that turns out the fastest in a later round, or at the end of one, makes up the runs it has missed. */
    private void timeEachEngine(Choice choice, Comparison comparison, int round) throws Exception {
        for (Engine engine : choice.engines()) {
            catchUp(comparison, engine, round);
        }
        for (Engine engine : choice.engines()) {
            if (engine.isPeer() && !comparison.runs(engine).isEmpty()) {
                catchUp(comparison, engine, round);
            }
        }
    }

    private void catchUp(Comparison comparison, Engine engine, int round) throws Exception {
        Workload.Original job = comparison.workload.original(engine);
        for (int run = comparison.runs(engine).size() + 1; run <= round; run++) {
            if (run == 1 || comparison.isWorthRepeating(engine)) {
                time(job.workload(), job.engine(), run).ifPresent(each -> comparison.add(engine, each));
            }
        }
    }

    /** A run that fails does not stop the others, whose figures may have taken an hour. */
    private Optional<Measurement> time(Workload workload, Engine engine, int run) throws Exception {
        String name = "%s-%s-%d".formatted(workload.name(), engine, run);
        if (timed.containsKey(name)) {
            return Optional.of(timed.get(name));
        }
        Task.Measure task = new Task.Measure(
                workload.name(), engine, options.window(), fills.checkpoint(workload, engine), profile(name));
        Path directory = Files.createDirectory(scratch.resolve(name));
        try {
            Measurement measurement = Fork.run(task, Measurement.class, directory);
            progress.say(name + ": " + measurement);
            timed.put(name, measurement);
            return Optional.of(measurement);
        } catch (IOException failure) {
            progress.say(name + ": " + failure.getMessage());
            failedRuns.add(name);
            return Optional.empty();
        } finally {
            FileUtils.deleteDirectory(directory.toFile());
        }
    }

    private @Nullable String profile(String name) {
        Path profiles = options.profiles();
        return profiles == null ? null : profiles.resolve(name + ".jfr").toString();
    }
}
