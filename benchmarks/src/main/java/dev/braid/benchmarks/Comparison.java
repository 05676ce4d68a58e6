package dev.braid.benchmarks;

import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** The timed runs of one workload. */
final class Comparison {
    final Workload workload;
    private final Map<Engine, List<Measurement>> runs = new EnumMap<>(Engine.class);

    /** Whose CPU time is counted. */
    enum Cpu implements ToDoubleFunction<Measurement> {
        TASK_THREADS,
        PROCESS;

        /** ForSt reads on threads of its own, so its task threads show only a part of its work. */
        boolean isFairTo(Engine engine) {
            return this == PROCESS || engine != Engine.FORST;
        }

        @Override
        public double applyAsDouble(Measurement run) {
            return this == PROCESS ? run.processCpu() : run.taskThreadCpu();
        }
    }

    Comparison(Workload workload) {
        this.workload = workload;
    }

    void add(Engine engine, Measurement measurement) {
        runs.computeIfAbsent(engine, absent -> new ArrayList<>()).add(measurement);
    }

    Set<Engine> engines() {
        return runs.keySet();
    }

    List<Measurement> runs(Engine engine) {
        return runs.getOrDefault(engine, List.of());
    }

    /** Empty if the engine has not run. */
    Optional<Spread> spread(Engine engine, ToDoubleFunction<Measurement> figure) {
        return Optional.ofNullable(runs.get(engine))
                .map(all -> Spread.of(all.stream().mapToDouble(figure)));
    }

    Optional<Engine> fastestPeer(Cpu cpu) {
        return engines().stream()
                .filter(engine -> engine.isPeer() && cpu.isFairTo(engine))
                .min(Comparator.comparingDouble(
                        engine -> spread(engine, cpu).orElseThrow().median()));
    }

    /** The fastest peer's CPU for each row over Braid's, if both have run. */
    Optional<Spread> lead(Cpu cpu) {
        return fastestPeer(cpu)
                .flatMap(peer -> spread(peer, cpu))
                .flatMap(peers -> spread(Engine.BRAID, cpu).map(peers::over));
    }

    /** The peer that stands beside Braid in the figures. Of several, it is the one whose process is the cheapest. */
    Engine peer() {
        return workload.peers().stream()
                .filter(runs::containsKey)
                .min(Comparator.comparingDouble(
                        engine -> spread(engine, Cpu.PROCESS).orElseThrow().median()))
                .orElse(workload.peer());
    }

    /** Any other engine enters no ratio, so one run of it is enough. */
    boolean isWorthRepeating(Engine engine) {
        return engine == Engine.BRAID
                || engine == peer()
                || Arrays.stream(Cpu.values()).anyMatch(cpu -> fastestPeer(cpu).equals(Optional.of(engine)));
    }

    /** The name for a reader of an engine that has run, with the version of Flink if that is not Braid's. */
    String label(Engine engine) {
        String way = (engine == Engine.NEWEST ? workload.peer() : engine).label();
        return engine.isOnNewestFlink() ? way + " " + runs(engine).get(0).flinkVersion() : way;
    }
}
