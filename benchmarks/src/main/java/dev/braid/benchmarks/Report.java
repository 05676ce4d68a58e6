package dev.braid.benchmarks;

import static dev.braid.benchmarks.Table.format;

import com.sun.management.OperatingSystemMXBean;
import dev.braid.benchmarks.job.Delays;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Growth;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** The figures of a run, as Markdown. */
record Report(List<Comparison> comparisons, Map<Task.Fill, Filled> fills) {
    private static final String BEGIN = "<!-- Written by benchmarks/run, from here -->\n";
    private static final String END = "<!-- to here -->\n";
    private static final String CHART = "speed.svg";

    /** Checked before the run, so that its figures are not lost for want of a place. */
    static void requirePlaceIn(Path page) throws IOException {
        String text = Files.isRegularFile(page) ? Files.readString(page) : "";
        if (!text.contains(BEGIN) || text.indexOf(END) < text.indexOf(BEGIN)) {
            throw new IllegalArgumentException(page + " has no marked place for figures; name docs/performance.md");
        }
    }

    String text() throws IOException {
        return machine() + "\n\n" + ratios() + growth() + figures() + delays() + sizes();
    }

    void writeInto(Path page) throws IOException {
        String old = Files.readString(page);
        Files.writeString(page.resolveSibling(CHART), Chart.of(comparisons));
        Files.writeString(
                page,
                old.substring(0, old.indexOf(BEGIN)) + BEGIN + "\n![Braid's lead in each workload](" + CHART + ")\n\n"
                        + text() + old.substring(old.indexOf(END)));
    }

    private Table ratios() {
        Table table =
                new Table("Workload", "Peer", "Task threads", "First target", "Tuned target", "Process", "Its target");
        for (Comparison each : comparisons) {
            each.rival().ifPresent(peer -> {
                double threads = each.ratio(Measurement::taskThreadCpu);
                double process = each.ratio(Measurement::processCpu);
                table.add(
                        each.title(),
                        peer.toString(),
                        format("%.1fx", threads),
                        against(threads, each.target.first()),
                        against(threads, each.target.tuned()),
                        format("%.1fx", process),
                        against(process, Math.max(1, threads / 2)));
            });
        }
        List<Comparison> views = comparisons.stream()
                .filter(each ->
                        each.workload.startsWith("views-") && each.rival().isPresent())
                .toList();
        if (views.size() > 1) {
            double threads = geometricMean(views, Measurement::taskThreadCpu);
            double process = geometricMean(views, Measurement::processCpu);
            table.add(
                    "views, geometric mean of " + views.size(),
                    "sql",
                    format("%.1fx", threads),
                    against(threads, 1),
                    against(threads, 2),
                    format("%.1fx", process),
                    against(process, Math.max(1, threads / 2)));
        }
        return table;
    }

    private static double geometricMean(List<Comparison> all, ToDoubleFunction<Measurement> figure) {
        return Math.exp(all.stream()
                .mapToDouble(each -> Math.log(each.ratio(figure)))
                .average()
                .orElseThrow());
    }

    private Table growth() {
        Table table = new Table("Ten times the", "From", "To", "Braid's CPU for each row", "Limit");
        for (Growth growth : Growth.ALL) {
            double rise = replayCost(growth.to()) / replayCost(growth.from());
            if (!Double.isNaN(rise)) {
                String verdict = format("%.1fx %s", growth.limit(), rise <= growth.limit() ? "met" : "MISSED");
                table.add(growth.tenfold(), growth.from(), growth.to(), format("%.2fx", rise), verdict);
            }
        }
        return table;
    }

    /** Not a number if Braid did not run it. */
    private double replayCost(String workload) {
        return comparisons.stream()
                .filter(each ->
                        each.workload.equals(workload) && !each.target.paced() && each.target.parallelism() == 1)
                .filter(each -> each.engines().contains(Engine.BRAID))
                .mapToDouble(each -> each.median(Engine.BRAID, Measurement::taskThreadCpu))
                .findFirst()
                .orElse(Double.NaN);
    }

    private Table figures() {
        Table table = new Table(
                "Workload",
                "Engine",
                "Runs",
                "Task threads, us/row",
                "Process, us/row",
                "Rows/s",
                "Checkpoint, MB",
                "Restore, s",
                "Flush, ms");
        for (Comparison each : comparisons) {
            for (Engine engine : each.engines()) {
                boolean hasState = engine != Engine.FLOOR;
                table.add(
                        each.title(),
                        engine.toString(),
                        String.valueOf(each.runs(engine).size()),
                        withSpread(each, engine, Measurement::taskThreadCpu),
                        withSpread(each, engine, Measurement::processCpu),
                        format("%,.0f", each.median(engine, Measurement::rowsPerSecond)),
                        hasState ? Table.megabytes((long) each.median(engine, Measurement::checkpointBytes)) : "",
                        hasState ? format("%.1f", each.median(engine, Measurement::restoreMillis) / 1000) : "",
                        flushes(each.runs(engine)));
            }
        }
        return table;
    }

    private Table delays() {
        Table table = new Table("At half load", "Engine", "Rows/s", "Median delay, ms", "99th percentile, ms");
        for (Comparison each : comparisons) {
            for (Engine engine : each.engines()) {
                if (each.runs(engine).get(0).delays() != null) {
                    table.add(
                            each.workload,
                            engine.toString(),
                            format(
                                    "%,.0f",
                                    each.median(engine, run -> delays(run).rowsPerSecond())),
                            withSpread(each, engine, run -> delays(run).median()),
                            withSpread(each, engine, run -> delays(run).p99()));
                }
            }
        }
        return table;
    }

    private static Delays delays(Measurement run) {
        return Objects.requireNonNull(run.delays());
    }

    /** After the same input, where the checkpoints of timed runs follow as much as each engine got through. */
    private Table sizes() {
        Table table = new Table("Checkpoint after the fill", "Peer", "Peer's, MB", "Braid's, MB");
        fills.forEach((fill, peers) -> {
            Filled braids = fills.get(new Task.Fill(fill.workload(), Engine.BRAID));
            if (fill.engine().isPeer() && braids != null) {
                table.add(
                        fill.workload(),
                        fill.engine().toString(),
                        Table.megabytes(peers.checkpointBytes()),
                        Table.megabytes(braids.checkpointBytes()));
            }
        });
        return table;
    }

    /** The 99th percentile, which of fewer than a hundred is the longest. */
    private static String flushes(List<Measurement> runs) {
        List<Long> all = runs.stream()
                .flatMap(run -> run.flushMillis().stream())
                .sorted()
                .toList();
        return all.isEmpty() ? "" : all.get((int) (all.size() * 0.99)) + " (of " + all.size() + ")";
    }

    private static String against(double ratio, double wanted) {
        if (wanted == 0) {
            return "";
        }
        String target = format("%.1fx", wanted);
        if (ratio >= wanted) {
            return target + " met";
        }
        boolean roundingHidesMiss = format("%.1fx", ratio).equals(target);
        return target + (roundingHidesMiss ? " MISSED narrowly" : " MISSED");
    }

    private static String withSpread(Comparison runs, Engine engine, ToDoubleFunction<Measurement> figure) {
        double[] sorted = runs.sorted(engine, figure);
        String spread = sorted.length == 1 ? "" : format(" (%.1f-%.1f)", sorted[0], sorted[sorted.length - 1]);
        return format("%.1f%s", runs.median(engine, figure), spread);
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
                "%d processors (%s), %d GB, %s, Java %s. Medians, with the least and the greatest in brackets.",
                Runtime.getRuntime().availableProcessors(),
                model,
                memory >> 30,
                System.getProperty("os.name"),
                System.getProperty("java.version"));
    }
}
