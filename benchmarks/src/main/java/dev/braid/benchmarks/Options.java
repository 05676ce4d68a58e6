package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Mode;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command line. */
record Options(
        List<Choice> choices,
        Duration window,
        @Nullable Duration budget,
        @Nullable Path profiles,
        @Nullable Path keptFills,
        @Nullable FiguresPage page) {
    private static final String PEER = "peer";

    static final String USAGE = """
            usage: benchmarks/run [OPTION...] [WORKLOAD[+ENGINE...][:RUNS]...]
                   benchmarks/run soak [CASE...]
              WORKLOAD        %s; all of them if left out
                              nexmark-joins stands for every nexmark-*, and flink-sql for those and every sql-*
              +ENGINE, :RUNS  more engines and another number of runs, for that workload: orders+newest+forst:1
              --runs N        timed runs of each workload (3)
              --minutes N     starts no repeat that would end later; every workload still runs once
              --engines LIST  from %s (braid,peer)
              --seconds N     the length of a timed window (10); a replay checkpoints every 10 s, or at its end
              --jfr DIR       writes a flight recording of each timed window there
              --keep DIR      keeps the filled state there, and uses what an earlier run kept
              --fill-only     fills and checks the results, but times nothing
              --write FILE    replaces each section of docs/performance.md that a workload is in, and its charts
            """.formatted(
            Workloads.ALL.stream().map(Workload::name).collect(Collectors.joining(", ")),
            Arrays.stream(Engine.values()).map(Engine::toString).collect(Collectors.joining(", ", "peer, ", "")));

    static Options parse(List<String> args) {
        List<String> workloads = new ArrayList<>();
        List<String> engines = List.of("braid", PEER);
        int runs = 3;
        boolean fillOnly = false;
        Duration window = Measurer.CHECKPOINT_INTERVAL;
        Duration budget = null;
        FiguresPage page = null;
        Path profiles = null;
        Path keptFills = null;
        for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
            String arg = rest.next();
            switch (arg) {
                case "--runs" -> runs = positive(arg, value(arg, rest));
                case "--fill-only" -> fillOnly = true;
                case "--seconds" -> window = Duration.ofSeconds(positive(arg, value(arg, rest)));
                case "--minutes" -> budget = Duration.ofMinutes(positive(arg, value(arg, rest)));
                case "--write" ->
                    page = new FiguresPage(Path.of(value(arg, rest)).toAbsolutePath());
                case "--engines" -> engines = List.of(value(arg, rest).split(",", -1));
                case "--jfr" -> profiles = Path.of(value(arg, rest)).toAbsolutePath();
                case "--keep" -> keptFills = Path.of(value(arg, rest)).toAbsolutePath();
                default -> {
                    if (arg.startsWith("-")) {
                        throw new IllegalArgumentException("there is no option " + arg);
                    }
                    workloads.add(arg);
                }
            }
        }
        if (workloads.isEmpty()) {
            Workloads.ALL.forEach(workload -> workloads.add(workload.name()));
        }
        Map<String, Choice> choices = new LinkedHashMap<>();
        for (String word : workloads) {
            for (Workload workload : Workloads.matching(word.split("[+:]", 2)[0])) {
                if (choices.put(workload.name(), choice(workload, word, engines, runs, fillOnly)) != null) {
                    throw new IllegalArgumentException(workload.name() + " is named twice");
                }
            }
        }
        if (choices.values().stream().allMatch(choice -> choice.engines().isEmpty())) {
            throw new IllegalArgumentException("none of these workloads runs on " + String.join(" or ", engines));
        }
        return new Options(List.copyOf(choices.values()), window, budget, profiles, keptFills, page);
    }

    /** An engine asked for everywhere is left out where it does not run. One named for this workload must run. */
    private static Choice choice(
            Workload workload, String word, List<String> everywhere, int usualRuns, boolean fillOnly) {
        List<String> namesAndRuns = List.of(word.split(":", 2));
        List<String> names = List.of(namesAndRuns.get(0).split("\\+", -1));
        List<Engine> more = names.stream().skip(1).map(Options::engine).toList();
        for (Engine engine : more) {
            if (!workload.runsOn(engine)) {
                throw new IllegalArgumentException(workload.name() + " does not run on " + engine);
            }
        }
        Stream<Engine> usual = everywhere.stream()
                .flatMap(name -> name.equals(PEER) ? workload.peers().stream() : Stream.of(engine(name)))
                .filter(workload::runsOn);
        int runs = namesAndRuns.size() == 1 ? usualRuns : positive(names.get(0) + ":", namesAndRuns.get(1));
        return new Choice(
                workload,
                Stream.concat(usual, more.stream()).distinct().toList(),
                fillOnly || workload.mode().kind() == Mode.Kind.UNTIMED ? 0 : runs);
    }

    private static Engine engine(String name) {
        return Arrays.stream(Engine.values())
                .filter(engine -> engine.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("there is no engine '" + name + "'"));
    }

    private static String value(String option, Iterator<String> rest) {
        if (!rest.hasNext()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return rest.next();
    }

    private static int positive(String option, String value) {
        if (!value.matches("[1-9][0-9]{0,5}")) {
            throw new IllegalArgumentException(option + " takes a whole number from 1 up, not '" + value + "'");
        }
        return Integer.parseInt(value);
    }
}
