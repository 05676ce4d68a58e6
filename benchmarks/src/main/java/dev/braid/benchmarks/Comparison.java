package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Target;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** The timed runs of one workload in one mode. */
final class Comparison {
    final String workload;
    final Target target;
    private final Map<Engine, List<Measurement>> runs = new EnumMap<>(Engine.class);

    Comparison(String workload, Target target) {
        this.workload = workload;
        this.target = target;
    }

    void add(Engine engine, Measurement measurement) {
        runs.computeIfAbsent(engine, absent -> new ArrayList<>()).add(measurement);
    }

    String title() {
        return workload + ", " + target.mode();
    }

    Set<Engine> engines() {
        return runs.keySet();
    }

    List<Measurement> runs(Engine engine) {
        return runs.getOrDefault(engine, List.of());
    }

    /** The fastest peer, if both it and Braid have run. */
    Optional<Engine> rival() {
        return runs.keySet().stream()
                .filter(engine -> engine.isPeer() && runs.containsKey(Engine.BRAID))
                .min(Comparator.comparingDouble(engine -> median(engine, Measurement::taskThreadCpu)));
    }

    /** The rival's median over Braid's. */
    double ratio(ToDoubleFunction<Measurement> figure) {
        return median(rival().orElseThrow(), figure) / median(Engine.BRAID, figure);
    }

    double median(Engine engine, ToDoubleFunction<Measurement> figure) {
        double[] sorted = sorted(engine, figure);
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double[] sorted(Engine engine, ToDoubleFunction<Measurement> figure) {
        return runs(engine).stream().mapToDouble(figure).sorted().toArray();
    }
}
