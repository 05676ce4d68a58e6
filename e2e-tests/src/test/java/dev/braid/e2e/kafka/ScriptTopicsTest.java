package dev.braid.e2e.kafka;

import static dev.braid.e2e.kafka.Topics.BROKER;
import static dev.braid.e2e.kafka.Topics.KAFKA;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.registry.testing.StandInRegistry;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.sql.SqlJob;
import dev.braid.view.sql.SqlScript;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a script reads from topics and writes to them. In each script, {@code #} is a prefix for its topics' names. */
@Tag("long")
class ScriptTopicsTest {
    private final String prefix = BROKER.name("script") + "-";

    @AutoClose
    private final StandInRegistry registry = StandInRegistry.start();

    @TempDir
    Path folder;

    private SqlJob add(String script, StreamExecutionEnvironment env) {
        String settings = "SET 'schema.registry.url' = '" + registry.url() + "';";
        return SqlScript.parse(settings + script.replace("#", prefix)).in(env).kafka(KAFKA);
    }

    private Map<String, Integer> runBounded(String script) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        SqlJob job = add(script, env).bounded();
        if (!job.writeTopics().isEmpty()) {
            Job.run(env);
        }
        return job.inserted();
    }

    private List<String> records(String topic) throws Exception {
        return BROKER.committed(prefix + topic).stream()
                .map(record -> text(record.key()) + " " + text(record.value()) + " " + record.timestamp())
                .toList();
    }

    private static String text(byte @Nullable [] bytes) {
        return bytes == null ? "-" : new String(bytes, UTF_8).replace('"', '\'');
    }

    private String retention(String topic) throws Exception {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, prefix + topic);
        return Objects.requireNonNull(BROKER.admin()
                        .describeConfigs(List.of(resource))
                        .all()
                        .get()
                        .get(resource))
                .get("retention.ms")
                .value();
    }

    @Test
    void aResultHasItsSourcesFormatsTimesAndRetention() throws Exception {
        BROKER.create(prefix + "in", 2, Map.of("retention.ms", "-1"));
        BROKER.send(Broker.record(prefix + "in", 1, 1_000L, "a", "x|7000"));
        ProducerRecord<byte[], byte[]> second = Broker.record(prefix + "in", 1, 2_000L, "b", "y|8000");
        second.headers().add("trace", "hi".getBytes(UTF_8));
        BROKER.send(second);

        runBounded("""
                CREATE STREAM c (k VARCHAR KEY, v VARCHAR, n BIGINT, trace BYTES HEADER('trace'))
                  WITH (KAFKA_TOPIC='#in', VALUE_FORMAT='DELIMITED', VALUE_DELIMITER='|');
                CREATE STREAM same WITH (KAFKA_TOPIC='#same', PARTITIONS=1) AS
                  SELECT k, v, trace, ROWPARTITION AS p, ROWOFFSET AS o FROM c PARTITION BY k;
                CREATE STREAM bare WITH (KAFKA_TOPIC='#bare', PARTITIONS=1, FORMAT='JSON', WRAP_SINGLE_VALUE=false,
                  TIMESTAMP='n', RETENTION_MS=9000000000000) AS SELECT k, n FROM c PARTITION BY k;
                CREATE TABLE counts WITH (KAFKA_TOPIC='#counts', VALUE_FORMAT='DELIMITED') AS
                  SELECT v, COUNT(*) AS n FROM c GROUP BY v;
                """);

        assertThat(records("same")).containsExactly("a x||1|0 1000", "b y|aGk=|1|1 2000");
        assertThat(records("bare")).containsExactly("'a' 7000 7000", "'b' 8000 8000");
        assertThat(BROKER.fold(prefix + "counts")).isEqualTo(Map.of("x", "1", "y", "1"));
        assertThat(retention("same")).isEqualTo("-1");
        assertThat(retention("bare")).isEqualTo("9000000000000");
        assertThatThrownBy(() -> runBounded("""
                        CREATE STREAM c (v VARCHAR) WITH (KAFKA_TOPIC='#in', FORMAT='KAFKA', PARTITIONS=3);
                        CREATE STREAM d WITH (KAFKA_TOPIC='#d') AS SELECT * FROM c;
                        """)).hasMessageContaining("exists, with PARTITIONS=2");
    }

    @Test
    void valuesAreInsertedOnceHoweverOftenTheScriptRuns() throws Exception {
        String script = """
                CREATE STREAM s (k VARCHAR KEY, n INT) WITH (KAFKA_TOPIC='#s', VALUE_FORMAT='JSON', PARTITIONS=1);
                INSERT INTO s (ROWTIME, k, n) VALUES (1, 'a', 1), (1, 'a', 1);
                """;
        String longer = script + "INSERT INTO s (n, ROWTIME) VALUES (2, 2);";

        assertThat(runBounded(script)).isEqualTo(Map.of("s", 2));
        assertThat(runBounded(script)).isEqualTo(Map.of("s", 0));
        assertThat(runBounded(longer + """
                        CREATE STREAM t (k VARCHAR KEY, n BIGINT)
                          WITH (KAFKA_TOPIC='#t', FORMAT='DELIMITED', PARTITIONS=1);
                        INSERT INTO t SELECT * FROM s;
                        """)).isEqualTo(Map.of("s", 1));

        assertThat(records("s")).containsExactly("a {'n':1} 1", "a {'n':1} 1", "- {'n':2} 2");
        assertThat(records("t")).containsExactly("a 1 1", "a 1 1", "- 2 2");
        assertThat(retention("s")).isEqualTo("-1");
    }

    @Test
    void aRestoreNeitherInsertsAgainNorLosesItsOffsetsToAQueryOfThem() throws Exception {
        BROKER.create(prefix + "s", 1, Map.of());
        BROKER.send(prefix + "s", null, "{\"n\":0}");
        String script = """
                SET 'auto.offset.reset' = 'latest';
                CREATE STREAM s (n INT) WITH (KAFKA_TOPIC='#s', VALUE_FORMAT='JSON');
                CREATE STREAM t WITH (KAFKA_TOPIC='#t', PARTITIONS=1) AS SELECT * FROM s;
                INSERT INTO s VALUES (1);
                """;
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        add(script, env).writeTopics();
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the row", () -> !BROKER.values(prefix + "t").isEmpty());
            savepoint = job.stop(folder);
        }
        BROKER.send(prefix + "s", null, "{\"n\":2}");

        env = LocalFlink.environment(2);
        add(script + "CREATE STREAM u WITH (KAFKA_TOPIC='#u') AS SELECT n, ROWPARTITION AS p FROM s;", env)
                .writeTopics();
        try (Job job = Job.resume(env, savepoint)) {
            job.await(
                    "the rows",
                    () -> BROKER.values(prefix + "t").size() > 1
                            && !BROKER.values(prefix + "u").isEmpty());
        }
        assertThat(BROKER.values(prefix + "t")).containsExactly("{\"n\":1}", "{\"n\":2}");
        assertThat(BROKER.values(prefix + "u")).containsExactly("{\"n\":2,\"p\":0}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AVRO", "PROTOBUF", "JSON_SR"})
    void nestedColumnsComeBackFromARegistrysSchema(String format) throws Exception {
        runBounded("""
                CREATE STREAM s (k STRUCT<a INT, b VARCHAR> KEY, lines ARRAY<STRUCT<sku VARCHAR, day_of DATE>>,
                  prices ARRAY<DECIMAL(5, 2)>, places MAP<VARCHAR, STRUCT<x DOUBLE>>)
                  WITH (KAFKA_TOPIC='#s', FORMAT='%s', PARTITIONS=1);
                INSERT INTO s (ROWTIME, k, lines, prices, places) VALUES (5, STRUCT(a := 1, b := 'z'),
                  ARRAY[STRUCT(sku := 'p', day_of := '2024-02-29')], ARRAY[1.5], MAP('home' := STRUCT(x := 2.5)));
                """.formatted(format));
        runBounded("""
                CREATE STREAM s (k STRUCT<a INT, b VARCHAR> KEY) WITH (KAFKA_TOPIC='#s', FORMAT='%s');
                CREATE STREAM t WITH (KAFKA_TOPIC='#t', FORMAT='JSON') AS
                  SELECT k, lines[1]->day_of AS d, prices, places FROM s PARTITION BY k;
                """.formatted(format));

        assertThat(records("t"))
                .containsExactly("{'a':1,'b':'z'} {'d':'2024-02-29','prices':[1.50],'places':{'home':{'x':2.5}}} 5");
    }

    @Test
    void stateWithTextInANestedColumnIsRestoredAsText() throws Exception {
        String script = """
                CREATE STREAM s (k INT KEY%s) WITH (KAFKA_TOPIC='#s', VALUE_FORMAT='AVRO', PARTITIONS=1);
                CREATE TABLE u (k INT PRIMARY KEY%<s) WITH (KAFKA_TOPIC='#u', VALUE_FORMAT='AVRO', PARTITIONS=1);
                """;
        String nested = script.formatted(", tags ARRAY<INT>") + "INSERT INTO u VALUES (1, ARRAY[7]);";
        String query = """
                CREATE STREAM t WITH (KAFKA_TOPIC='#t', VALUE_FORMAT='JSON') AS
                  SELECT s.tags AS a, u.tags AS b FROM s JOIN u ON s.k = u.k;
                """;
        runBounded(nested + "INSERT INTO s VALUES (1, ARRAY[1]);");
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        add(script.formatted(", tags VARCHAR") + query, env).writeTopics();
        String savepoint;
        try (Job job = Job.start(env)) {
            job.await("the row", () -> !BROKER.values(prefix + "t").isEmpty());
            savepoint = job.stop(folder);
        }
        runBounded(nested + "INSERT INTO s VALUES (1, ARRAY[2]);");

        env = LocalFlink.environment(1, new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
        add(script.formatted("") + query, env).writeTopics();
        try (Job job = Job.resume(env, savepoint)) {
            job.await("the row", () -> BROKER.values(prefix + "t").size() > 1);
        }
        assertThat(BROKER.values(prefix + "t"))
                .containsExactly("{\"a\":\"[1]\",\"b\":\"[7]\"}", "{\"a\":\"[2]\",\"b\":\"[7]\"}");
    }

    @Test
    void anUpsertHoldsFromItsColumnAndATombstoneFromItsRecord() throws Exception {
        BROKER.create(prefix + "t", 1, Map.of("retention.ms", "-1"));
        BROKER.send(Broker.record(prefix + "t", 0, 900L, "a", "100"));
        BROKER.send(Broker.record(prefix + "t", 0, 200L, "a", null));

        runBounded("""
                CREATE TABLE t (k VARCHAR PRIMARY KEY, since BIGINT)
                  WITH (KAFKA_TOPIC='#t', VALUE_FORMAT='DELIMITED', TIMESTAMP='since');
                CREATE STREAM s (k VARCHAR);
                INSERT INTO s (ROWTIME, k) VALUES (50, 'a'), (150, 'a'), (250, 'a');
                CREATE STREAM o WITH (KAFKA_TOPIC='#o') AS
                  SELECT t.since FROM s JOIN t FOR SYSTEM_TIME AS OF s.ROWTIME ON s.k = t.k PARTITION BY NULL;
                """);

        assertThat(records("o")).containsExactly("- {'since':100} 150");
    }

    @Test
    void aStampThatTheTopicWouldRefuseStopsTheJob() throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        BROKER.create(prefix + "t", 1, Map.of("message.timestamp.after.max.ms", "1000"));
        add("""
                CREATE STREAM s (n INT);
                INSERT INTO s (ROWTIME, n) VALUES (99999999999999, 1);
                CREATE STREAM t WITH (KAFKA_TOPIC='#t') AS SELECT * FROM s;
                """, env).writeTopics();

        assertThat(Topics.stopOf(Job.start(env))).contains("message.timestamp.after.max.ms");
    }
}
