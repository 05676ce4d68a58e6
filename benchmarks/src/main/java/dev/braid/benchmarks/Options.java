package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import dev.braid.benchmarks.workload.Workloads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command line. */
record Options(
        List<Workload> workloads,
        List<String> engines,
        int runs,
        Duration window,
        @Nullable Duration budget,
        @Nullable Path profiles,
        @Nullable Path keptFills,
        @Nullable Path page) {
    private static final String PEER = "peer";

    static final String USAGE = """
            usage: benchmarks/run [OPTION...] [WORKLOAD...]
                   benchmarks/run soak [CASE...]
              WORKLOAD        %s; all of them if left out
              --runs N        timed runs of each case (3)
              --minutes N     starts no repeat that would end later; every case still runs once
              --engines LIST  from braid, peer, datastream, sql, sql-multi and floor (braid,peer,floor)
              --seconds N     the length of a timed window (10); a replay checkpoints every 10 s, or at its end
              --jfr DIR       writes a flight recording of each timed window there
              --keep DIR      keeps the filled state there, and uses what an earlier run kept
              --fill-only     fills and checks the results, but times nothing
              --write FILE    replaces the figures in docs/performance.md, and draws speed.svg beside it
            """.formatted(
                    String.join(", ", Workloads.ALL.stream().map(Workload::name).toList()));

    static Options parse(List<String> args) {
        List<Workload> workloads = new ArrayList<>();
        List<String> engines = List.of("braid", PEER, "floor");
        int runs = 3;
        Duration window = Measurer.CHECKPOINT_INTERVAL;
        Duration budget = null;
        Path page = null;
        Path profiles = null;
        Path keptFills = null;
        for (Iterator<String> rest = args.iterator(); rest.hasNext(); ) {
            String arg = rest.next();
            switch (arg) {
                case "--runs" -> runs = positive(arg, value(arg, rest));
                case "--fill-only" -> runs = 0;
                case "--seconds" -> window = Duration.ofSeconds(positive(arg, value(arg, rest)));
                case "--minutes" -> budget = Duration.ofMinutes(positive(arg, value(arg, rest)));
                case "--write" -> page = Path.of(value(arg, rest)).toAbsolutePath();
                case "--engines" -> engines = List.of(value(arg, rest).split(",", -1));
                case "--jfr" -> profiles = Path.of(value(arg, rest)).toAbsolutePath();
                case "--keep" -> keptFills = Path.of(value(arg, rest)).toAbsolutePath();
                default -> {
                    if (arg.startsWith("-")) {
                        throw new IllegalArgumentException("there is no option " + arg);
                    }
                    workloads.add(Workloads.named(arg));
                }
            }
        }
        List<Workload> chosen = workloads.isEmpty() ? Workloads.ALL : workloads;
        Options options = new Options(
                chosen.stream().distinct().toList(), engines, runs, window, budget, profiles, keptFills, page);
        if (chosen.stream().allMatch(workload -> options.enginesOf(workload).isEmpty())) {
            throw new IllegalArgumentException("none of these workloads runs on " + String.join(" or ", engines));
        }
        return options;
    }

    List<Engine> enginesOf(Workload workload) {
        return engines.stream()
                .flatMap(name -> name.equals(PEER) ? workload.peers() : Stream.of(engine(name)))
                .filter(workload::runsOn)
                .distinct()
                .toList();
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
