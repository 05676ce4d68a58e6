package dev.braid.e2e.inspect;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.e2e.inspect.KnownJob.Event;
import dev.braid.inspect.KeySummary;
import dev.braid.inspect.OperatorSummary;
import dev.braid.inspect.SideSummary;
import dev.braid.inspect.StateReader;
import dev.braid.inspect.StoredOperator;
import dev.braid.inspect.StoredRow;
import dev.braid.inspect.UnreadableStateException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every form of snapshot gives the rows that the job was sent. */
@Tag("long")
class KnownStateTest {
    private static final int ALL = StoredOperator.MOST_RESULTS;

    private static final ClassLoader WITHOUT_THE_JOB = new ClassLoader(KnownJob.class.getClassLoader()) {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("dev.braid.e2e")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    };

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"rocksdb, 3, 200, false", "rocksdb, 1, 8, true", "hashmap, 2, 128, true", "hashmap, 1, 4, false"})
    void readsCheckpointsAndSavepoints(String backend, int parallelism, int groups, boolean compressed)
            throws Exception {
        List<String> snapshots = run(backend, parallelism, groups, compressed);
        Map<Path, Integer> before = contents();

        for (String snapshot : snapshots) {
            StateReader reader = StateReader.open(snapshot);
            checkCounts(reader.withClasses(WITHOUT_THE_JOB), parallelism);
            checkRows(reader);
            holds(reader.operator("rich").summary(ALL).side("left"), KnownJob.LEFT);
            checkMissingClasses(reader.withClasses(WITHOUT_THE_JOB));
        }
        assertThat(theManualsExample(snapshots.get(0))).hasSize(200);
        assertThat(contents()).as("nothing is written").isEqualTo(before);
        for (String savepoint : snapshots.subList(1, 3)) {
            checkDamage(Path.of(URI.create(savepoint)));
        }
    }

    private static List<StoredRow> theManualsExample(String savepoint) throws IOException {
        StoredOperator join = StateReader.open(savepoint).operator("interval");
        SideSummary left = join.summary(5).side("left");
        List<StoredRow> rows = join.rowsOf(left.heaviestKeys().get(0).key(), 100);
        return rows;
    }

    private List<String> run(String backend, int parallelism, int groups, boolean compressed) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(
                parallelism,
                Configuration.fromMap(Map.of(
                        "state.backend.type",
                        backend,
                        "execution.checkpointing.interval",
                        "1h",
                        "execution.checkpointing.incremental",
                        String.valueOf(!compressed),
                        "execution.checkpointing.snapshot-compression",
                        String.valueOf(compressed),
                        "execution.checkpointing.dir",
                        folder.toUri().toString(),
                        "execution.checkpointing.externalized-checkpoint-retention",
                        "RETAIN_ON_CANCELLATION",
                        "execution.checkpointing.data-inline-threshold",
                        "1kb",
                        "pipeline.max-parallelism",
                        String.valueOf(groups),
                        "pipeline.generic-types",
                        "true",
                        "braid.cache.page-size",
                        "256b")));
        KnownJob.build(env);
        KnownJob.released = 0;
        KnownJob.SENT.set(0, 0);
        KnownJob.SENT.set(1, 0);
        try (Job job = Job.start(env)) {
            job.awaitRunning();
            // Rows that change after a checkpoint leave dead entries in a table's log.
            KnownJob.released = 1_500;
            job.await("the first rows", () -> KnownJob.SENT.get(0) + KnownJob.SENT.get(1) == 3_000);
            job.checkpoint();
            KnownJob.released = Integer.MAX_VALUE;
            job.await("all rows", () -> KnownJob.SENT.get(0) + KnownJob.SENT.get(1) == 5_000);
            List<String> snapshots = new ArrayList<>(List.of(job.checkpoint()));
            for (SavepointFormatType format : SavepointFormatType.values()) {
                snapshots.add(job.client()
                        .triggerSavepoint(folder.toUri().toString(), format)
                        .get());
            }
            return snapshots;
        }
    }

    private static void checkCounts(StateReader reader, int parallelism) throws IOException {
        OperatorSummary interval = reader.operator("interval").summary(ALL);
        assertThat(reader.operator("interval").parallelism()).isEqualTo(parallelism);
        assertThat(interval.kind()).isEqualTo("interval join");
        assertThat(interval.format()).isEqualTo(1);
        assertThat(interval.closedThrough()).hasValue(KnownJob.WATERMARK - 1);
        holds(interval.side("left"), KnownJob.LEFT);
        holds(interval.side("right"), KnownJob.RIGHT);
        assertThat(interval.side("left").oldest()).hasValue(KnownJob.LEFT.get(0).time());
        assertThat(interval.side("right").oldest())
                .hasValue(KnownJob.RIGHT.get(0).time());
        assertThat(reader.operator("interval").summary(3).side("left").heaviestKeys())
                .isEqualTo(interval.side("left").heaviestKeys().subList(0, 3));

        holds(reader.operator("lookup").summary(ALL).side("table"), table().values());
        holds(reader.operator("broadcast").summary(ALL).side("table"), table().values());
        OperatorSummary temporal = reader.operator("temporal").summary(ALL);
        holds(temporal.side("fact"), KnownJob.LEFT);
        assertThat(temporal.side("fact").oldest()).hasValue(KnownJob.LEFT.get(0).time());
        holds(
                temporal.side("table"),
                KnownJob.RIGHT.stream().filter(event -> !event.deletes()).toList());
        assertThat(temporal.side("table").oldest())
                .hasValue(KnownJob.RIGHT.get(1).time());

        SideSummary picking = reader.operator("pick").summary(ALL).side("left");
        holds(picking, KnownJob.LEFT);
        assertThat(picking.oldest()).hasValue(KnownJob.LEFT.get(0).time());
        assertThat(reader.operator("broadcast-ranges").summary(1).side("table").rows())
                .isEqualTo(table().size());
        SideSummary byColumn = reader.operator("column").summary(ALL).side("table");
        assertThat(byColumn.rows()).isEqualTo(table().size());
        assertThat(byColumn.oldest())
                .hasValue(table().values().stream().mapToLong(Event::time).min().orElseThrow());

        assertThat(reader.operator("classes").summary(0).sides())
                .extracting(SideSummary::rows)
                .containsExactly(3_000L, 2_000L);
        assertThat(reader.operator("flinks-own").isBraid()).isFalse();
        assertThat(reader.operator("flinks-own").storedBytes()).isPositive();
    }

    private static void holds(SideSummary side, Collection<Event> rows) {
        assertThat(side.rows()).isEqualTo(rows.size());
        assertThat(side.heaviestKeys().stream().collect(toMap(KeySummary::key, KeySummary::rows)))
                .isEqualTo(rows.stream().collect(groupingBy(Event::key, counting())));
        assertThat(side.heaviestKeys())
                .isSortedAccordingTo(Comparator.comparingLong(KeySummary::rows).reversed());
        assertThat(side.bytes())
                .isGreaterThanOrEqualTo(side.heaviestKeys().stream()
                        .mapToLong(KeySummary::bytes)
                        .sum())
                .isGreaterThan(12L * rows.size());
    }

    private static void checkRows(StateReader reader) throws IOException {
        for (String key : List.of("k0", "k3", "k17", "k444", "absent")) {
            List<Event> both = new ArrayList<>(ofKey(KnownJob.LEFT, key));
            both.addAll(ofKey(KnownJob.RIGHT, key));
            List<StoredRow> rows = reader.operator("interval").rowsOf(key, ALL);
            assertThat(rows.stream().map(StoredRow::value).toList()).isEqualTo(both);
            assertThat(rows.stream().map(row -> row.time().getAsLong()))
                    .isEqualTo(both.stream().map(Event::time).toList());
            for (String lookup : List.of("lookup", "broadcast")) {
                assertThat(reader.operator(lookup).rowsOf(key, ALL).stream()
                                .filter(row -> row.side().equals("table"))
                                .map(StoredRow::value)
                                .filter(Objects::nonNull)
                                .toList())
                        .isEqualTo(Stream.ofNullable(table().get(key)).toList());
            }
        }
        assertThat(reader.operator("temporal").rowsOf("k0", ALL).stream()
                        .filter(row -> row.side().equals("table"))
                        .map(StoredRow::value)
                        .toList())
                .isEqualTo(ofKey(KnownJob.RIGHT, "k0").stream()
                        .map(event -> event.deletes() ? null : event)
                        .toList());
        assertThat(reader.operator("interval").rowsOf("k0", 2).stream()
                        .map(StoredRow::value)
                        .toList())
                .isEqualTo(Stream.of(KnownJob.LEFT, KnownJob.RIGHT)
                        .flatMap(side -> ofKey(side, "k0").stream().limit(2))
                        .toList());
        assertThat(reader.operator("classes").rowsOf(KnownJob.Account.of(new Event("k0", 0, 0)), 1))
                .extracting(StoredRow::text)
                .containsExactly(ofKey(KnownJob.LEFT, "k0").get(0).toString(), "Account[name=k0]");
    }

    private static void checkMissingClasses(StateReader reader) {
        assertThatThrownBy(() -> reader.operator("interval").rowsOf("k0", 1))
                .hasMessageContainingAll("the rows of \"interval\"", Event.class.getName() + " is missing")
                .isInstanceOfSatisfying(
                        UnreadableStateException.class,
                        fault -> assertThat(fault.needsClasses()).isTrue());
        assertThatThrownBy(() -> reader.operator("classes").rowsOf("Account[name=k0]", 1))
                .hasMessageContainingAll("the keys of \"classes\"", "Account is missing");
    }

    /** The savepoint is moved first, which it must survive. */
    private void checkDamage(Path written) throws IOException {
        Path savepoint = Files.move(written, folder.resolve("moved " + written.getFileName()));
        assertThat(StateReader.open(savepoint.toString())
                        .operator("interval")
                        .summary(0)
                        .side("left")
                        .rows())
                .isEqualTo(3_000);
        List<Path> files;
        try (Stream<Path> all = Files.list(savepoint)) {
            files = all.filter(file -> !file.endsWith("_metadata")).toList();
        }
        for (Path file : files) {
            byte[] bytes = Files.readAllBytes(file);
            Arrays.fill(bytes, bytes.length / 2, bytes.length, (byte) 0x7F);
            Files.write(file, bytes);
        }
        assertThatThrownBy(() -> StateReader.open(savepoint.toString())
                        .operator("interval")
                        .summary(0))
                .isInstanceOf(UnreadableStateException.class)
                .hasMessageStartingWith("cannot read the state of \"interval\"");
        Files.write(files.get(0), new byte[1]);
        assertThatThrownBy(() -> StateReader.open(savepoint.toString()))
                .hasMessageContainingAll("is incomplete", "has 1 of its");
        Files.delete(files.get(0));
        assertThatThrownBy(() -> StateReader.open(savepoint.toString()))
                .hasMessageContainingAll("is incomplete", files.get(0) + " is missing");
    }

    private static List<Event> ofKey(List<Event> events, String key) {
        return events.stream().filter(event -> event.key().equals(key)).toList();
    }

    private static Map<String, Event> table() {
        Map<String, Event> rows = new HashMap<>();
        KnownJob.RIGHT.forEach(event -> rows.compute(event.key(), (key, old) -> event.deletes() ? null : event));
        return rows;
    }

    private Map<Path, Integer> contents() throws IOException {
        Map<Path, Integer> sums = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                sums.put(file, Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return sums;
    }
}
