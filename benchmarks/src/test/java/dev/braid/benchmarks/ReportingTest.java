package dev.braid.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Delays;
import dev.braid.benchmarks.job.Usage;
import dev.braid.benchmarks.workload.Engine;
import dev.braid.benchmarks.workload.Workloads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportingTest {
    @Test
    void ratiosAreOfMediansAgainstTheFastestPeer() throws IOException {
        assertThat(text(List.of(orders()), Map.of()))
                .contains(
                        "| orders | DataStream | 4.0× (1.3-4.4) | 1.8× |",
                        "| orders | 3 | 10.0 (9.0-30.0) | 40.0 | 25.0 | 45.0 |",
                        "| orders | SQL | 1 | 90.0 | 95.0 |",
                        "| orders | The floor | 1 | 1.0 | 2.0 |");
    }

    @Test
    void forStIsJudgedByItsWholeProcessAlone() throws IOException {
        Comparison orders = orders();
        orders.add(Engine.FORST, run(5, 35));
        orders.add(Engine.NEWEST, run(30, 50));

        assertThat(text(List.of(orders), Map.of()))
                .contains(
                        "| orders | DataStream 9.9; ForSt 9.9 | 3.0× (1.0-3.3) | 1.4× |",
                        "| orders | ForSt 9.9 | 1 | | 35.0 |");
    }

    @Test
    void anotherPeerIsRepeatedOnlyWhileItIsTheFastest() {
        Comparison orders = orders();
        orders.add(Engine.FORST, run(5, 60));
        orders.add(Engine.NEWEST, run(39, 50));
        assertThat(orders.engines().stream().filter(orders::isWorthRepeating))
                .containsExactly(Engine.BRAID, Engine.DATASTREAM, Engine.NEWEST);

        orders.add(Engine.NEWEST, run(45, 50));
        assertThat(orders.isWorthRepeating(Engine.NEWEST)).isFalse();
    }

    @Test
    void checkpointsAreThoseOfTheFillsAndStandBesideTheirRestores() throws IOException {
        var fills = Map.of(
                new Task.Fill("orders", Engine.BRAID), new Filled("", Checksum.EMPTY, 2 << 20),
                new Task.Fill("orders", Engine.DATASTREAM), new Filled("", Checksum.EMPTY, 3 << 20));

        assertThat(text(List.of(orders()), fills))
                .contains("| orders | DataStream | 2.0 | 3.0 | 1.0 (0.9-3.0) | 4.0 |");
    }

    @Test
    void delaysSayHowManyResultsAndCheckpointsTheyRestOn() throws IOException {
        long[] nanos =
                LongStream.range(0, 2_000).map(at -> (1_999 - at) * 100_000).toArray();
        Comparison orders = new Comparison(Workloads.named("orders"));
        orders.add(Engine.BRAID, run(1, 2).with(Delays.of(5_000, 3, nanos)));

        assertThat(text(List.of(orders), Map.of())).contains("| orders | Braid | 5,000 | 100.0 | 198.0 | 2,000 | 3 |");
    }

    @Test
    void growthIsDrawnByLiveRowsAndOnlyForTheFormsOfOrders() {
        String svg = GrowthChart.of(List.of(
                        braid("huge-state", 30),
                        braid("temporal", 50),
                        braid("small-state", 10),
                        braid("big-state", 20)))
                .orElseThrow();
        List<int[]> points = Pattern.compile("<rect x='(\\d+)' y='(\\d+)' width='6'")
                .matcher(svg)
                .results()
                .map(found -> new int[] {Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))})
                .toList();

        assertThat(points).as("three sizes, by two measures").hasSize(6);
        assertThat((double) (points.get(1)[0] - points.get(0)[0]) / (points.get(2)[0] - points.get(0)[0]))
                .as("1.56 million, on a logarithmic scale from 0.1 to 10.4")
                .isBetween(0.58, 0.60);
        assertThat(points.get(0)[1] - points.get(1)[1]).isPositive().isEqualTo(points.get(1)[1] - points.get(2)[1]);
        assertThat(GrowthChart.of(List.of(orders(), braid("temporal", 50)))).isEmpty();
    }

    @Test
    void figuresReplaceThoseInThePageAndNothingElse(@TempDir Path docs) throws IOException {
        FiguresPage page =
                new FiguresPage(Files.copy(Path.of("../docs/performance.md"), docs.resolve("performance.md")));
        Report report = new Report(List.of(orders(), braid("huge-state", 77)), Map.of());
        page.requirePlaces(List.of(Workloads.named("orders")));

        page.write(report);
        page.write(report);

        assertThat(page.file())
                .content()
                .startsWith("# Performance")
                .contains("## Method")
                .containsOnlyOnce("10.0 (9.0-30.0)")
                .containsOnlyOnce("(growth.svg)");
        assertThat(docs.resolve("speed.svg")).content().contains(">orders<", ">4.0×<");
        assertThat(docs.resolve("growth.svg")).content().contains(">77.0<");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new FiguresPage(docs.resolve("speed.svg")).requirePlaces(Workloads.ALL));
    }

    @Test
    void theFiguresOfFlinkSqlHaveASectionAndAChartOfTheirOwn(@TempDir Path docs) throws IOException {
        String others = "<!-- Written by benchmarks/run, from here -->\nkept\n<!-- to here -->\n";
        String own = "<!-- Written by benchmarks/run for Flink SQL, from here -->\nstale\n<!-- to here -->\n";
        FiguresPage page = new FiguresPage(Files.writeString(docs.resolve("page.md"), others));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> page.requirePlaces(Workloads.matching("flink-sql")))
                .withMessageContaining("for Flink SQL, from here");
        Files.writeString(page.file(), others + own + "end");

        page.write(new Report(List.of(inFlinkSql("sql-regular", 40, 20)), Map.of()));

        assertThat(page.file())
                .content()
                .startsWith(others)
                .contains("(speed-flink-sql.svg)", "| sql-regular ")
                .doesNotContain("stale")
                .endsWith("<!-- to here -->\nend");
        assertThat(docs.resolve("speed-flink-sql.svg")).content().contains(">sql-regular<", ">2.0×<");
        assertThat(docs.resolve("speed.svg")).doesNotExist();
    }

    @Test
    void flinkSqlIsJudgedAndRepeatedWithTheFasterOfItsTwoSettings() throws IOException {
        Comparison plain = inFlinkSql("nexmark-q3", 20, 50);
        Comparison batched = inFlinkSql("nexmark-q7", 90, 80);

        assertThat(plain.engines().stream().filter(plain::isWorthRepeating)).containsExactly(Engine.BRAID, Engine.SQL);
        assertThat(batched.engines().stream().filter(batched::isWorthRepeating))
                .containsExactly(Engine.BRAID, Engine.SQL_MINI_BATCH);
        assertThat(text(List.of(plain, batched), Map.of()))
                .contains(
                        "| nexmark-q3 | SQL | 2.0× | 2.0× |",
                        "| nexmark-q7 | SQL mini-batch | 8.0× | 8.0× |",
                        "| nexmark-joins, geometric mean of 2 | | 4.0× | 4.0× |",
                        "| nexmark-q7 | 1 | 10.0 | 80.0 |",
                        "| nexmark-q7 | SQL | 1 | 90.0 |");
    }

    @Test
    void aPeerThatIsTheSameJobAsAnothersSharesItsFill() {
        assertThat(Task.Fill.of(Workloads.named("sql-interval"), Engine.SQL))
                .isEqualTo(new Task.Fill("orders-left", Engine.SQL));
        assertThat(Task.Fill.of(Workloads.named("sql-regular"), Engine.SQL_MINI_BATCH))
                .isEqualTo(new Task.Fill("foreign-key", Engine.SQL));
        assertThat(Task.Fill.of(Workloads.named("sql-regular"), Engine.SQL))
                .isEqualTo(new Task.Fill("sql-regular", Engine.SQL));
    }

    private static Comparison inFlinkSql(String workload, long plainMicros, long batchedMicros) {
        Comparison comparison = braid(workload, 10);
        comparison.add(Engine.SQL, run(plainMicros, plainMicros));
        comparison.add(Engine.SQL_MINI_BATCH, run(batchedMicros, batchedMicros));
        return comparison;
    }

    private static String text(List<Comparison> comparisons, Map<Task.Fill, Filled> fills) throws IOException {
        return new Report(comparisons, fills).text().replaceAll(" +", " ");
    }

    private static Comparison orders() {
        Comparison comparison = new Comparison(Workloads.named("orders"));
        List.of(30, 9, 10).forEach(micros -> comparison.add(Engine.BRAID, run(micros, 25)));
        comparison.add(Engine.SQL, run(90, 95));
        comparison.add(Engine.DATASTREAM, run(40, 45));
        comparison.add(Engine.FLOOR, run(1, 2));
        return comparison;
    }

    private static Comparison braid(String workload, long micros) {
        Comparison comparison = new Comparison(Workloads.named(workload));
        comparison.add(Engine.BRAID, run(micros, micros));
        return comparison;
    }

    private static Measurement run(long threadMicros, long processMicros) {
        Usage usage = new Usage(threadMicros * 1_000, processMicros * 1_000, 0, 1_000_000);
        return new Measurement("9.9", 1, 1, usage, 0, threadMicros * 100, List.of(), null);
    }
}
