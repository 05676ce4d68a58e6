package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The timed runs of one workload in one mode, and their table. */
final class Comparison {
    private static final String ROW = "  %-11s %-25s %-25s %10s %14s%n";

    private final String workload;
    private final Target target;
    private final Map<Engine, List<Measurement>> runs = new EnumMap<>(Engine.class);

    Comparison(String workload, Target target) {
        this.workload = workload;
        this.target = target;
    }

    void add(Engine engine, Measurement measurement) {
        runs.computeIfAbsent(engine, absent -> new ArrayList<>()).add(measurement);
    }

    String table() {
        StringBuilder table = new StringBuilder(format("%s, %s%n", workload, target.mode()));
        table.append(format(ROW, "engine", "task thread, us/row", "process, us/row", "rows/s", "checkpoint, MB"));
        for (Engine engine : runs.keySet()) {
            table.append(format(
                    ROW,
                    engine,
                    withSpread(engine, Measurement::taskThreadCpu),
                    withSpread(engine, Measurement::processCpu),
                    format("%,.0f", median(engine, Measurement::rowsPerSecond)),
                    format("%.1f", median(engine, Measurement::checkpointMegabytes))));
        }
        Optional<Engine> fastestPeer = runs.keySet().stream()
                .filter(Engine::isPeer)
                .min(Comparator.comparingDouble(engine -> median(engine, Measurement::taskThreadCpu)));
        if (runs.containsKey(Engine.BRAID) && fastestPeer.isPresent()) {
            table.append(verdict(fastestPeer.get()));
        }
        return table.toString();
    }

    private String verdict(Engine peer) {
        double thread = median(peer, Measurement::taskThreadCpu) / median(Engine.BRAID, Measurement::taskThreadCpu);
        double process = median(peer, Measurement::processCpu) / median(Engine.BRAID, Measurement::processCpu);
        return format(
                "  task thread %.1fx against %s: first target %s, tuned target %s%n"
                        + "  process %.1fx: ahead, by half the task thread's ratio, %s%n",
                thread,
                peer,
                against(thread, target.first()),
                against(thread, target.tuned()),
                process,
                against(process, Math.max(1, thread / 2)));
    }

    private static String against(double ratio, double wanted) {
        return format("%.1fx %s", wanted, ratio >= wanted ? "met" : "MISSED");
    }

    private String withSpread(Engine engine, ToDoubleFunction<Measurement> figure) {
        double[] sorted = sorted(engine, figure);
        String spread = sorted.length == 1 ? "" : format(" (%.2f-%.2f)", sorted[0], sorted[sorted.length - 1]);
        return format("%.2f%s", median(engine, figure), spread);
    }

    private double median(Engine engine, ToDoubleFunction<Measurement> figure) {
        double[] sorted = sorted(engine, figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    private double[] sorted(Engine engine, ToDoubleFunction<Measurement> figure) {
        return runs.getOrDefault(engine, List.of()).stream()
                .mapToDouble(figure)
                .sorted()
                .toArray();
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
