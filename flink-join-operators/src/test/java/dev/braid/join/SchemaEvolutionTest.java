package dev.braid.join;

import static dev.braid.join.Words.UID;
import static dev.braid.join.Words.ms;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.join.testing.DriverOptions;
import dev.braid.join.testing.Emitted;
import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.Outlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.join.testing.Wiring;
import dev.braid.table.ChangelogTable;
import dev.braid.table.OnExpiry;
import dev.braid.ttl.BraidOptions;
import dev.braid.ttl.Retention;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The class of the stored rows changes across savepoints. Each version is compiled here, and has its own loader. */
class SchemaEvolutionTest {
    private static final Map<String, List<String>> FIELDS = Map.of(
            "first", List.of("String id", "String item"),
            "withNote", List.of("String id", "String item", "String note"),
            "withAmount", List.of("String id", "String item", "Long amount", "String note"),
            "numericItem", List.of("String id", "Long item"));
    private static final Map<String, URLClassLoader> LOADERS = new HashMap<>();
    private static final Inlet<String> RIGHT = new Inlet<>("right", Types.STRING);
    private static final Outlet<String> OUT = new Outlet<>("out");

    private final ClassLoader ownLoader = Thread.currentThread().getContextClassLoader();
    private Class<Object> rowClass;

    @BeforeAll
    static void compileVersions(@TempDir Path directory) throws IOException {
        for (var version : FIELDS.entrySet()) {
            Path classes = Files.createDirectory(directory.resolve(version.getKey()));
            List<String> fields = version.getValue();
            String shown = fields.stream().map(field -> field.split(" ")[1]).collect(Collectors.joining(" + \":\" + "));
            String toString = "public String toString() { return " + shown + "; }";
            Path asRecord = Files.writeString(classes.resolve("AsRecord.java"), """
                    public record AsRecord(%s) {
                        public static AsRecord of(String id) { return new AsRecord(id, %s); }
                        %s
                    }""".formatted(
                            String.join(", ", fields), itemOf(fields) + ", null".repeat(fields.size() - 2), toString));
            Path asPojo = Files.writeString(classes.resolve("AsPojo.java"), """
                    public class AsPojo {
                        public %s;
                        public static AsPojo of(String id) {
                            var row = new AsPojo();
                            row.id = id;
                            row.item = %s;
                            return row;
                        }
                        %s
                    }""".formatted(
                            String.join("; public ", fields), itemOf(fields), toString));
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(
                                    null,
                                    null,
                                    null,
                                    "-proc:none",
                                    "-cp",
                                    classes.toString(),
                                    asRecord.toString(),
                                    asPojo.toString()))
                    .isZero();
            LOADERS.put(
                    version.getKey(),
                    new URLClassLoader(new URL[] {classes.toUri().toURL()}, Words.class.getClassLoader()));
        }
    }

    private static String itemOf(List<String> fields) {
        return fields.contains("String item") ? "\"tea\"" : "7L";
    }

    @AfterEach
    void resetLoader() {
        Thread.currentThread().setContextClassLoader(ownLoader);
    }

    @AfterAll
    static void closeLoaders() throws Exception {
        IOUtils.closeAll(LOADERS.values());
    }

    @ParameterizedTest
    @CsvSource({"AsRecord, hashmap", "AsRecord, rocksdb", "AsPojo, hashmap", "AsPojo, rocksdb"})
    void anAddedFieldIsNullAndMatchesAreRemembered(String className, String backend) throws Exception {
        try (PipelineDriver job = PipelineDriver.start(Words.on(backend), version("first", className))) {
            job.send(left(), row("matched"), 100)
                    .send(left(), row("alone"), 100)
                    .send(RIGHT, "matched:x", 100);
            assertThat(values(job)).containsExactly("(matched:tea,matched:x)");

            job.upgrade(version("withNote", className)).watermark(left(), 200).watermark(RIGHT, 200);

            assertThat(values(job)).containsExactly("(alone:tea:null,-)");
            assertThat(job.stateEntries()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"AsRecord, hashmap", "AsRecord, rocksdb", "AsPojo, hashmap", "AsPojo, rocksdb"})
    void rowsThatNothingTouchesSurviveTwoUpgrades(String className, String backend) throws Exception {
        DriverOptions paging = Words.on(backend)
                .set(BraidOptions.PAGE_SIZE, MemorySize.parse("64b"))
                .set(BraidOptions.CACHE_SIZE, MemorySize.parse("2kb"));
        List<String> expected = new ArrayList<>();
        try (PipelineDriver job = PipelineDriver.start(paging, version("first", className))) {
            for (int row = 0; row < 200; row++) {
                String key = row % 2 == 0 ? "heavy" : "sparse" + row;
                job.send(left(), row(key), 100 + row % 9);
                expected.add("(" + key + ":tea:null:null,-)");
            }
            job.upgrade(version("withNote", className))
                    .send(left(), row("between"), 100)
                    .restore();
            job.upgrade(version("withAmount", className)).restore(options -> options.parallelism(2));
            job.send(RIGHT, "between:x", 105).watermark(left(), 200).watermark(RIGHT, 200);

            expected.add("(between:tea:null:null,between:x)");
            assertThat(values(job)).containsExactlyInAnyOrderElementsOf(expected);
            assertThat(job.stateEntries()).isEmpty();
            assertThat(job.metric(UID, "braid.left.rowsHeld")).containsOnly(0L);
            assertThat(job.metric(UID, "braid.left.bytesHeld")).containsOnly(0L);
        }
    }

    /** Both tables' rows share pages there, and a broadcast table keeps whole edits. */
    @ParameterizedTest
    @CsvSource({"AsRecord, hashmap", "AsRecord, rocksdb", "AsPojo, hashmap", "AsPojo, rocksdb"})
    void theRowsOfTablesSurviveTwoUpgrades(String className, String backend) throws Exception {
        try (PipelineDriver job = PipelineDriver.start(Words.on(backend), tablesOf("first", className))) {
            job.send(left(), row("a"), 100).send(left(), row("b"), 100).watermark(left(), 100);
            assertThat(values(job)).containsExactly("a=(a:tea,a:tea)", "b=(b:tea,b:tea)");

            job.upgrade(tablesOf("withNote", className)).restore();
            job.upgrade(tablesOf("withAmount", className)).send(RIGHT, "b:x", 101);
            assertThat(values(job)).containsExactly("(b:x,b:tea:null:null)");
            job.send(left(), row("a"), 102);
            assertThat(values(job)).isEmpty();

            job.watermark(left(), 10_000);
            assertThat(values(job)).containsExactlyInAnyOrder("a=null", "b=null");
            assertThat(job.metric(UID, "braid.left.bytesHeld")).containsOnly(0L);
            assertThat(job.metric(UID, "braid.right.bytesHeld")).containsOnly(0L);
        }
    }

    /** Flink 2.2's own serializer can fail on a record that loses any but its alphabetically last components. */
    @ParameterizedTest
    @CsvSource({
        "AsRecord, withNote, hashmap",
        "AsRecord, withNote, rocksdb",
        "AsPojo, withAmount, hashmap",
        "AsPojo, withAmount, rocksdb"
    })
    void aRemovedFieldIsDropped(String className, String before, String backend) throws Exception {
        try (PipelineDriver job = PipelineDriver.start(Words.on(backend), version(before, className))) {
            job.send(left(), row("alone"), 100)
                    .upgrade(version("first", className))
                    .restore();
            assertThat(values(job.end(left()).end(RIGHT))).containsExactly("(alone:tea,-)");
        }
    }

    @ParameterizedTest
    @CsvSource({"AsRecord, hashmap", "AsRecord, rocksdb", "AsPojo, hashmap", "AsPojo, rocksdb"})
    void anIncompatibleTypeStopsTheJobAndNamesTheStateAndTheOperator(String className, String backend)
            throws Exception {
        try (PipelineDriver job = PipelineDriver.start(Words.on(backend), version("first", className))) {
            job.send(left(), row("alone"), 100);
            Consumer<Wiring> incompatible = version("numericItem", className);
            assertThatThrownBy(() -> job.upgrade(incompatible))
                    .hasStackTraceContaining("JobStoppedException: Cannot restore braid.")
                    .satisfies(failure ->
                            assertThat(Words.messagesOf(failure)).containsPattern("braid\\.[a-z.]+ of \"\\w+\""));
        }
    }

    /** Makes the version the current one, and returns its job. */
    private Consumer<Wiring> version(String version, String className) throws ClassNotFoundException {
        Inlet<Object> left = switchTo(version, className);
        return wiring -> wiring.output(
                OUT,
                IntervalJoin.of(wiring.input(left), wiring.input(RIGHT))
                        .on(row -> Words.key(row.toString()), Words::key)
                        .between(ms(0), ms(10))
                        .uid(UID)
                        .left((row, partner) -> Words.pair(row.toString(), partner))
                        .output());
    }

    private Consumer<Wiring> tablesOf(String version, String className) throws ClassNotFoundException {
        Inlet<Object> left = switchTo(version, className);
        return wiring -> {
            ChangelogTable<String, Object> rows = ChangelogTable.fromUpserts(
                            wiring.input(left), row -> Words.key(row.toString()))
                    .retain(Retention.eventTime(ms(1_000)), OnExpiry.DELETE)
                    .uid("rows");
            DataStream<String> joined = TableJoin.of(rows, rows)
                    .onForeignKey(row -> Words.key(row.toString()))
                    .inner((row, partner) -> Words.pair(row.toString(), partner.toString()))
                    .returns(Types.STRING)
                    .uid(UID)
                    .changes()
                    .map(change -> change.key() + "=" + (change.isUpsert() ? change.value() : null), Types.STRING);
            DataStream<String> lookedUp = LookupJoin.of(wiring.input(RIGHT), rows)
                    .on(Words::key)
                    .broadcast(10)
                    .uid("lookup")
                    .inner((fact, row) -> Words.pair(fact, row.toString()))
                    .output();
            wiring.output(OUT, joined.union(lookedUp));
        };
    }

    @SuppressWarnings("unchecked") // The class is not known here, so its rows are handled as objects.
    private Inlet<Object> switchTo(String version, String className) throws ClassNotFoundException {
        Thread.currentThread().setContextClassLoader(LOADERS.get(version));
        rowClass = (Class<Object>) LOADERS.get(version).loadClass(className);
        return left();
    }

    private Inlet<Object> left() {
        return new Inlet<>("left", TypeInformation.of(rowClass));
    }

    private Object row(String id) throws ReflectiveOperationException {
        return rowClass.getMethod("of", String.class).invoke(null, id);
    }

    private static List<String> values(PipelineDriver job) {
        return job.take(OUT).stream().map(Emitted::value).toList();
    }
}
