package dev.braid.e2e.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.file.FileInput;
import dev.braid.connect.file.FileRows;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.engine.operator.OrderedShuffles;
import dev.braid.join.IntervalJoin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A join of two files, stopped partway by an earlier Braid, goes on at the right rows. The savepoints hold checksums
 * of the files, so their contents may not change.
 */
class StoredFileFormatsTest {
    private static final int ROWS = 3_000;
    private static final int STORED = 400;
    private static final int OUTLIER = 50;
    private static final long STATED_SECONDS = 5;
    private static final long REACH_SECONDS = 10;
    private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
    private static final AtomicInteger READ = new AtomicInteger();

    enum Disorder {
        MEASURED,
        /** Less than the files have, so that some rows are late. */
        STATED,
        /** Measured, in a file with one row that is years ahead. That row was read before the savepoint. */
        OUTLIER;

        String savepoint() {
            return "files-" + name().toLowerCase(Locale.ROOT) + ".gz";
        }
    }

    private record Line(int id, int key, long second) {
        Instant at() {
            return START.plusSeconds(second);
        }
    }

    @TempDir
    Path folder;

    static Stream<Arguments> savepoints() throws IOException {
        return Savepoints.folders().stream()
                .flatMap(saved -> Stream.of(Disorder.values()).map(disorder -> Arguments.of(saved, disorder)));
    }

    @ParameterizedTest
    @MethodSource("savepoints")
    void anEarlierSavepointGoesOn(Path saved, Disorder disorder) throws Exception {
        String savepoint = Savepoints.unpack(saved.resolve(disorder.savepoint()), folder);
        try (Job job = Job.resume(job(disorder, 2, 0), savepoint)) {
            job.awaitEnd();
        }

        Map<String, String> expected = new TreeMap<>();
        List<Line> rights = onTime(right(), disorder, expected);
        for (Line left : onTime(left(disorder), disorder, expected)) {
            rights.stream()
                    .filter(right -> right.key == left.key && Math.abs(right.second - left.second) <= REACH_SECONDS)
                    .forEach(right -> expected.put(left.id + "+" + right.id, "1"));
        }
        // The first format knew no outliers, and had passed the row on before its savepoint.
        if (disorder == Disorder.OUTLIER && !saved.endsWith("1")) {
            expected.put("late " + OUTLIER, "1");
        }
        assertThat(new TreeMap<>(Controls.transcript)).isEqualTo(expected);
        assertThat(READ.get()).as("rows read after the restore").isBetween(ROWS / 2, 2 * ROWS - STORED);
    }

    @ParameterizedTest
    @EnumSource
    @EnabledIfSystemProperty(named = Savepoints.WRITE, matches = ".+")
    void write(Disorder disorder) throws Exception {
        try (Job job = Job.start(job(disorder, 1, 3))) {
            job.await("the first rows", () -> READ.get() >= STORED);
            Savepoints.pack(job.stop(folder), disorder.savepoint());
        }
    }

    private StreamExecutionEnvironment job(Disorder disorder, int parallelism, long pauseMillis) throws IOException {
        Controls.reset();
        READ.set(0);
        Path csv = Files.write(
                folder.resolve("left.csv"),
                Stream.concat(
                                Stream.of("id,key,at"),
                                left(disorder).stream().map(line -> line.id + "," + line.key + "," + line.at()))
                        .toList());
        Path json = Files.write(
                folder.resolve("right.jsonl"),
                right().stream()
                        .map(line -> "{\"id\":" + line.id + ",\"key\":" + line.key + ",\"at\":"
                                + line.at().toEpochMilli() + "}")
                        .toList());
        FileInput<JsonRecord> left = FileInput.of(csv.toString()).time("at");
        FileInput<JsonRecord> right = FileInput.of(json.toString()).time("at");
        if (disorder == Disorder.STATED) {
            left.disorder(Duration.ofSeconds(STATED_SECONDS));
            right.disorder(Duration.ofSeconds(STATED_SECONDS));
        }

        StreamExecutionEnvironment env = LocalFlink.environment(
                parallelism, Configuration.fromMap(Map.of("execution.checkpointing.data-inline-threshold", "1mb")));
        FileRows files = FileRows.read(env, "files", left, right);
        DataStream<String> pairs = IntervalJoin.of(
                        counted(files.rows(left), pauseMillis), counted(files.rows(right), pauseMillis))
                .on(row -> row.text("key"), row -> row.text("key"), Types.STRING)
                .between(Duration.ofSeconds(-REACH_SECONDS), Duration.ofSeconds(REACH_SECONDS))
                .uid("pairs")
                .inner((one, other) -> one.text("id") + "+" + other.text("id"))
                .output();
        OrderedShuffles.toOneSubtask(pairs.union(files.late().map(report -> "late " + report.text("row.id")))
                        .map(text -> new Transcript.Line(text, null, 1), Pipeline.LINE))
                .transform("transcript", Types.VOID, new Transcript())
                .uid("transcript")
                .setParallelism(1);
        return env;
    }

    private static DataStream<JsonRecord> counted(DataStream<JsonRecord> rows, long pauseMillis) {
        return rows.filter(row -> {
                    Thread.sleep(pauseMillis);
                    return READ.incrementAndGet() > 0;
                })
                .setParallelism(1);
    }

    /** Notes the late rows among the expected results, and returns the others. */
    private static List<Line> onTime(List<Line> lines, Disorder disorder, Map<String, String> expected) {
        List<Line> kept = new ArrayList<>();
        long greatest = lines.get(0).second;
        for (Line line : lines) {
            if (disorder == Disorder.STATED && line.second < greatest - STATED_SECONDS) {
                expected.put("late " + line.id, "1");
            } else {
                kept.add(line);
                greatest = Math.max(greatest, line.second);
            }
        }
        return kept;
    }

    private static List<Line> left(Disorder disorder) {
        return IntStream.range(0, ROWS)
                .mapToObj(n -> new Line(
                        n, n % 17, disorder == Disorder.OUTLIER && n == OUTLIER ? 2_000_000_000L : n - n * 7 % 11))
                .toList();
    }

    private static List<Line> right() {
        return IntStream.range(0, ROWS)
                .mapToObj(n -> new Line(ROWS + n, n % 19, n - n * 5 % 13))
                .toList();
    }
}
