package dev.braid.benchmarks;

import static dev.braid.benchmarks.Table.format;

import com.sun.management.OperatingSystemMXBean;
import dev.braid.benchmarks.Comparison.Cpu;
import dev.braid.benchmarks.job.Delays;
import dev.braid.benchmarks.workload.Engine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** The figures of a run, as Markdown. A cell is empty where its engine did not run. */
record Report(List<Comparison> comparisons, Map<Task.Fill, Filled> fills) {
    String text() throws IOException {
        return machine() + "\n\n"
                + leads().under("The fastest peer's CPU for each row, over Braid's:")
                + costs().under("Microseconds of CPU for each row, and rows a second by the clock:")
                + otherEngines().under("Microseconds for each row, and rows a second, on the other engines:")
                + states().under("After the same input, the checkpoint's size and the time to restore it:")
                + delays().under("The delay from input to result, at half of each engine's own top rate:");
    }

    private Table leads() {
        Table table = new Table("Workload", "Fastest peer", "Task threads", "Whole process");
        List<Comparison> compared = comparisons.stream()
                .filter(each -> each.lead(Cpu.PROCESS).isPresent())
                .toList();
        for (Comparison each : compared) {
            table.add(
                    each.workload.name(),
                    Arrays.stream(Cpu.values())
                            .flatMap(cpu -> each.fastestPeer(cpu).stream())
                            .distinct()
                            .map(each::label)
                            .collect(Collectors.joining("; ")),
                    each.lead(Cpu.TASK_THREADS).map(lead -> lead.text("×")).orElse(""),
                    each.lead(Cpu.PROCESS).orElseThrow().text("×"));
        }
        addMean(table, "views", "views-", compared);
        addMean(table, "nexmark-joins", "nexmark-", compared);
        return table;
    }

    private static void addMean(Table table, String group, String prefix, List<Comparison> compared) {
        List<Comparison> members = compared.stream()
                .filter(each -> each.workload.name().startsWith(prefix))
                .toList();
        if (members.size() > 1) {
            table.add(
                    group + ", geometric mean of " + members.size(),
                    "",
                    geometricMean(members, Cpu.TASK_THREADS),
                    geometricMean(members, Cpu.PROCESS));
        }
    }

    private static String geometricMean(List<Comparison> all, Cpu cpu) {
        double meanLog = all.stream()
                .mapToDouble(each -> Math.log(each.lead(cpu).orElseThrow().median()))
                .average()
                .orElseThrow();
        return format("%.1f×", Math.exp(meanLog));
    }

    private Table costs() {
        Table table = new Table(
                "Workload",
                "Runs",
                "Task threads: Braid",
                "Flink",
                "Whole process: Braid",
                "Flink",
                "Rows/s: Braid",
                "Flink");
        for (Comparison each : comparisons) {
            Engine peer = each.peer();
            int runs = Math.max(each.runs(Engine.BRAID).size(), each.runs(peer).size());
            if (runs > 0) {
                table.add(
                        each.workload.name(),
                        String.valueOf(runs),
                        cell(each, Engine.BRAID, Cpu.TASK_THREADS),
                        cell(each, peer, Cpu.TASK_THREADS),
                        cell(each, Engine.BRAID, Cpu.PROCESS),
                        cell(each, peer, Cpu.PROCESS),
                        count(each, Engine.BRAID, Measurement::rowsPerSecond),
                        count(each, peer, Measurement::rowsPerSecond));
            }
        }
        return table;
    }

    private Table otherEngines() {
        Table table = new Table("Workload", "Engine", "Runs", "Task threads", "Whole process", "Rows/s");
        for (Comparison each : comparisons) {
            for (Engine engine : each.engines()) {
                if (engine != Engine.BRAID && engine != each.peer()) {
                    table.add(
                            each.workload.name(),
                            each.label(engine),
                            String.valueOf(each.runs(engine).size()),
                            Cpu.TASK_THREADS.isFairTo(engine) ? cell(each, engine, Cpu.TASK_THREADS) : "",
                            cell(each, engine, Cpu.PROCESS),
                            count(each, engine, Measurement::rowsPerSecond));
                }
            }
        }
        return table;
    }

    /** Of the fills, since in a timed run the faster engine gets through more input. */
    private Table states() {
        Table table = new Table("Workload", "Peer", "Checkpoint, MB: Braid", "Flink", "Restore, s: Braid", "Flink");
        ToDoubleFunction<Measurement> restore = run -> run.restoreMillis() / 1e3;
        for (Comparison each : comparisons) {
            String name = each.workload.name();
            if (!name.equals(each.workload.stateOf())) {
                continue;
            }
            Filled braids = fills.get(Task.Fill.of(each.workload, Engine.BRAID));
            for (Engine peer : each.workload.peers()) {
                Filled peers = fills.get(Task.Fill.of(each.workload, peer));
                if (braids != null || peers != null) {
                    table.add(
                            name,
                            peer.label(),
                            braids == null ? "" : Table.megabytes(braids.checkpointBytes()),
                            peers == null ? "" : Table.megabytes(peers.checkpointBytes()),
                            cell(each, Engine.BRAID, restore),
                            cell(each, peer, restore));
                }
            }
        }
        return table;
    }

    private Table delays() {
        Table table = new Table(
                "Workload",
                "Engine",
                "Rows/s",
                "Median, ms",
                "99th percentile, ms",
                "Results a run",
                "Checkpoints a run");
        for (Comparison each : comparisons) {
            for (Engine engine : each.engines()) {
                if (each.runs(engine).get(0).delays() != null) {
                    table.add(
                            each.workload.name(),
                            each.label(engine),
                            count(each, engine, run -> delays(run).rowsPerSecond()),
                            cell(each, engine, run -> delays(run).median()),
                            cell(each, engine, run -> delays(run).p99()),
                            count(each, engine, run -> delays(run).results()),
                            count(each, engine, run -> delays(run).checkpoints()));
                }
            }
        }
        return table;
    }

    private static Delays delays(Measurement run) {
        return Objects.requireNonNull(run.delays());
    }

    private static String cell(Comparison runs, Engine engine, ToDoubleFunction<Measurement> figure) {
        return runs.spread(engine, figure).map(spread -> spread.text("")).orElse("");
    }

    private static String count(Comparison runs, Engine engine, ToDoubleFunction<Measurement> figure) {
        return runs.spread(engine, figure)
                .map(spread -> format("%,.0f", spread.median()))
                .orElse("");
    }

    private static String machine() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        String model = (Files.isReadable(cpuInfo) ? Files.readAllLines(cpuInfo) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        return format(
                "%d processors (%s), %d GB, %s, Java %s, Flink %s."
                        + " Medians, with the least and the greatest in brackets.",
                Runtime.getRuntime().availableProcessors(),
                model,
                memory >> 30,
                System.getProperty("os.name"),
                System.getProperty("java.version"),
                EnvironmentInformation.getVersion());
    }
}
