package dev.braid.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.connect.registry.testing.StandInRegistry;
import dev.braid.view.sql.SqlException;
import dev.braid.view.sql.SqlScript;
import dev.braid.view.sql.internal.plan.Script;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SQL's declarations against a stand-in registry. This is the first module that has both SQL and the formats. */
class SubjectColumnsTest {
    private static final String ORDER = "{'type':'record','name':'Order','fields':[{'name':'id','type':'long'},"
            + "{'name':'total','type':['null',{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}]},"
            + "{'name':'at','type':{'type':'long','logicalType':'timestamp-micros'}},"
            + "{'name':'tags','type':{'type':'array','items':'string'}}]}";

    @AutoClose
    private final StandInRegistry registry = StandInRegistry.start();

    private final int order = avro("orders-value", ORDER);

    private int avro(String subject, String schema) {
        return registry.register(subject, "AVRO", schema.replace('\'', '"'));
    }

    private String script(String statements) {
        return "SET 'bootstrap.servers'='127.0.0.1:9'; SET 'ksql.schema.registry.url'='" + registry.url() + "';"
                + statements;
    }

    private String columns(String statement) {
        return Script.plan(script(statement)).get("o").columns().stream()
                .map(Object::toString)
                .collect(Collectors.joining(", "));
    }

    @Test
    void columnsThatAreLeftOutComeFromTheSubjects() {
        String values = "id BIGINT, total DECIMAL(9, 2), at TIMESTAMP, tags ARRAY<VARCHAR>";
        assertThat(columns("CREATE STREAM o WITH (KAFKA_TOPIC='orders', FORMAT='AVRO');"))
                .isEqualTo(values);
        assertThat(columns("CREATE TABLE o (k INT PRIMARY KEY) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='avro');"))
                .isEqualTo("k INTEGER, " + values);
        avro("orders-key", "'string'");
        assertThat(columns("CREATE TABLE o WITH (KAFKA_TOPIC='orders', FORMAT='AVRO');"))
                .isEqualTo("ROWKEY VARCHAR, " + values);
    }

    @Test
    void whatNoTypeHoldsStaysText() {
        avro(
                "trees-value",
                "{'type':'record','name':'Tree','fields':[{'name':'kids','type':{'type':'array','items':'Tree'}},"
                        + "{'name':'either','type':{'type':'map','values':['int','string']}}]}");
        registry.register(
                "nodes-value",
                "PROTOBUF",
                "syntax = \"proto3\"; message Row { Node root = 1; } message Node { map<int32, Node> next = 1; }");

        assertThat(columns("CREATE STREAM o WITH (KAFKA_TOPIC='trees', VALUE_FORMAT='AVRO');"))
                .isEqualTo("kids ARRAY<VARCHAR>, either MAP<VARCHAR, VARCHAR>");
        assertThat(columns("CREATE STREAM o WITH (KAFKA_TOPIC='nodes', VALUE_FORMAT='PROTOBUF');"))
                .isEqualTo("root STRUCT<`next` MAP<INTEGER, VARCHAR>>");
    }

    @Test
    void declaredColumnsNeedNoRegistryToBePlanned() {
        assertThat(columns("CREATE STREAM o (id INT) WITH (KAFKA_TOPIC='orders', FORMAT='PROTOBUF');"))
                .isEqualTo("id INTEGER");
        assertThat(registry.requests()).isEmpty();
    }

    @Test
    void anIdHoldsTheColumnsWhileTheSubjectMovesOn() {
        String text = script("CREATE STREAM o WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='AVRO');");
        SqlScript first = SqlScript.parse(text);
        avro("orders-value", "{'type':'record','name':'Order','fields':[{'name':'id','type':'long'}]}");

        assertThat(first.schemaIds()).containsExactly(Map.entry("orders-value", order));
        assertThat(SqlScript.parse(text).relation("o").columnNames()).containsExactly("id");
        assertThat(SqlScript.parse(text, new Properties(), first.schemaIds())
                        .relation("o")
                        .columnNames())
                .containsExactly("id", "total", "at", "tags");
        assertThat(columns("CREATE STREAM o WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='AVRO', VALUE_SCHEMA_ID=" + order
                        + ");"))
                .endsWith("tags ARRAY<VARCHAR>");
    }

    @Test
    void aColumnThatNoVersionHasIsRefusedBeforeTheJobStarts() {
        avro("orders-value", "{'type':'record','name':'Order','fields':[{'name':'id','type':'long'}]}");
        String declaration = "CREATE STREAM o (ID BIGINT, %s DOUBLE) WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='AVRO');";
        Function<String, Object> build =
                column -> SqlScript.parse(script(declaration.formatted(column)))
                        .in(StreamExecutionEnvironment.getExecutionEnvironment())
                        .stream("o");

        assertThat(build.apply("total")).isNotNull();
        assertThatThrownBy(() -> build.apply("totl")).hasMessageContainingAll("orders-value", "totl", "total");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            CREATE STREAM o WITH (KAFKA_TOPIC='odrers', FORMAT='AVRO') | has no subject odrers-value
            CREATE STREAM o WITH (KAFKA_TOPIC='orders', FORMAT='JSON_SR') | is AVRO, not JSON_SR
            CREATE TABLE o WITH (KAFKA_TOPIC='orders', FORMAT='AVRO') | declare the PRIMARY KEY
            CREATE TABLE o WITH (KAFKA_TOPIC='orders', VALUE_FORMAT='AVRO') | needs a PRIMARY KEY
            CREATE STREAM o WITH (KAFKA_TOPIC='orders', FORMAT='AVRO', VALUE_SCHEMA_ID=9) | no schema with the id 9
            CREATE STREAM o (a INT) WITH (KAFKA_TOPIC='o', FORMAT='AVRO', VALUE_SCHEMA_ID=1) | leave it out
            CREATE STREAM o (a INT) WITH (PATH='o.avro', FORMAT='AVRO') | need a KAFKA_TOPIC, and no PATH
            CREATE TABLE o WITH (KEY_SCHEMA_ID=1) AS SELECT 1 AS a | needs the KEY_FORMAT AVRO
            SET 'schema.registry.url'='localhost:8081' | address is like https://
            """)
    void mistakesAreNamed(String statement, String message) {
        assertThatThrownBy(() -> SqlScript.parse(script(statement + ";")))
                .isInstanceOf(SqlException.class)
                .hasMessageContaining(message);
    }

    @Test
    void withoutARegistryTheRemedyIsNamed() {
        assertThatThrownBy(() -> SqlScript.parse("CREATE STREAM o WITH (KAFKA_TOPIC='orders', FORMAT='AVRO');"))
                .hasMessageContaining("--schema-registry URL");
    }
}
