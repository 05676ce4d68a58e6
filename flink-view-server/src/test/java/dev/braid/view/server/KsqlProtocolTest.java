package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalTime;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What ksqlDB's clients send, and the bytes that they must get. */
@Timeout(120)
class KsqlProtocolTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String V1 = "application/vnd.ksql.v1+json";
    private static final long JANUARY_31 = Instant.parse("2024-01-31T00:00:00Z").toEpochMilli();
    private static final long HOUR = 3_600_000;

    private static Fed<Hits> shared;

    public record Hits(String page, long start, long hits) {}

    private static Fed<Hits> fed(ViewServer.Builder server) throws IOException {
        Columns<Hits> columns = Columns.<Hits>of(row -> List.of(
                        row.page(),
                        row.start(),
                        row.hits(),
                        Map.of(
                                "at", Instant.ofEpochMilli(row.start()),
                                "by", Map.of("x", LocalTime.NOON),
                                "cost", new BigDecimal("1.50"))))
                .column("page", "VARCHAR")
                .column("WINDOWSTART", "BIGINT")
                .column("hits", "BIGINT")
                .column("last one", "STRUCT<at TIMESTAMP, by MAP<STRING, TIME>, cost DECIMAL(4, 2)>")
                .key("page", "WINDOWSTART");
        return new Fed<>(server, Fed.QUICK, TypeInformation.of(Hits.class), columns)
                .add(1, new Hits("o'clock", JANUARY_31, 1))
                .add(1, new Hits("o'clock", JANUARY_31 + HOUR, 2))
                .close(1);
    }

    @BeforeAll
    static void start() throws IOException {
        shared = fed(ViewServer.builder());
    }

    @AfterAll
    static void stop() {
        shared.close();
    }

    private static Client.Result post(String path, String body) {
        return shared.client.send(shared.client.post(path, body));
    }

    private static String ksql(String sql) {
        return JsonRecord.of(Map.of("ksql", sql)).toString();
    }

    @Test
    void aPullQueryIsAnArrayWithAValueOnEachLine() {
        String sql = "SELECT page, hits AS n, hits AS `m` FROM v LIMIT 5;";
        String expected = """
                [{"header":{"queryId":"ID","schema":"`PAGE` STRING KEY, `N` BIGINT, `m` BIGINT","step":1}},
                {"row":{"columns":["o'clock",1,1]}},
                {"row":{"columns":["o'clock",2,2]}}]""";

        for (var request : List.of(
                shared.client.post("/query", ksql(sql)),
                shared.client.post("/query", ksql(sql)).header("Accept", "application/json"),
                shared.client.post("/query-stream", Client.body(sql, Map.of())).header("Accept", V1))) {
            assertThat(shared.client.send(request).body().replaceFirst("query_\\d+", "ID"))
                    .isEqualTo(expected);
        }
    }

    @Test
    void namesAndValuesAreAsWrittenUnlessKsqlDbsAreAskedFor() {
        String sql = "SELECT hits, `last one` FROM v LIMIT 1";

        Client.Result written = shared.client.ask(sql);
        assertThat(written.first().text("columnNames")).isEqualTo("[\"hits\",\"last one\"]");
        assertThat(written.body()).contains("STRUCT<`at` TIMESTAMP", "\"at\":\"2024-01-31T00:00:00Z\"", "12:00:00");
        assertThat(shared.client.ask(sql, Map.of("braid.answers", "ksqldb")).body())
                .isEqualTo("""
                {"queryId":null,"columnNames":["HITS","last one"],"columnTypes":["BIGINT",\
                "STRUCT<`AT` TIMESTAMP, `BY` MAP<STRING, TIME>, `COST` DECIMAL(4, 2)>"],"step":1}
                [1,{"AT":"2024-01-31T00:00:00.000","BY":{"x":"12:00"},"COST":1.50}]
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            WINDOWSTART = '2024-01-31T01:00:00.000'               | [2]
            windowstart = '2024-01-31T03:00+0200'                 | [2]
            '2024-01-31T00:00:00.0005' > WINDOWSTART              | [1]
            WINDOWSTART BETWEEN '2024' AND '2024-02'              | [1] [2]
            WINDOWSTART >= '2025'                                 | ~~
            WINDOWSTART IN ('2024-01-31', 5, '1706662800000')     | [1] [2]
            """)
    void aWindowsBoundTakesAQuotedTime(String condition, String hits) {
        assertThat(String.join(
                        " ",
                        shared.client
                                .ask("SELECT hits FROM v WHERE page = 'o''clock' AND " + condition)
                                .rows()))
                .isEqualTo(hits);
    }

    @Test
    void aPushQueryMarksItsTombstonesAndItsEnd() throws Exception {
        try (var fed = fed(ViewServer.builder().ksqlDbAnswers());
                var bare = fed.client.subscribe("SELECT hits FROM v EMIT CHANGES LIMIT 3", Map.of());
                var body = HttpClient.newHttpClient()
                        .send(
                                fed.client
                                        .post("/query", ksql("SELECT page, hits FROM v EMIT CHANGES LIMIT 4;"))
                                        .build(),
                                HttpResponse.BodyHandlers.ofInputStream())
                        .body()) {
            Iterator<String> lines = new BufferedReader(new InputStreamReader(body, StandardCharsets.UTF_8))
                    .lines()
                    .filter(line -> !line.isEmpty())
                    .iterator();
            assertThat(lines.next()).endsWith("\"schema\":\"`PAGE` STRING, `HITS` BIGINT\",\"step\":1}},");
            assertThat(List.of(lines.next(), lines.next())).allMatch(line -> line.endsWith("]}},"));

            fed.remove(2, new Hits("o'clock", JANUARY_31, 1)).close(2);
            fed.remove(3, new Hits("o'clock", JANUARY_31 + HOUR, 2))
                    .add(3, new Hits("o'clock", JANUARY_31 + HOUR, 3))
                    .close(3);

            assertThat(lines)
                    .toIterable()
                    .containsExactly(
                            "{\"row\":{\"columns\":[\"o'clock\",null],\"tombstone\":true}},",
                            "{\"row\":{\"columns\":[\"o'clock\",3]}},",
                            "{\"finalMessage\":\"Limit Reached\"}]");
            assertThat(bare.header.text("columnNames")).isEqualTo("[\"HITS\"]");
            assertThat(bare.rest()).containsExactly("[1]", "[2]", "[3]");
        }
    }

    @Test
    void anErrorEndsATaggedAnswerAsValidJson() throws Exception {
        try (var fed = fed(ViewServer.builder())) {
            var body = HttpClient.newHttpClient()
                    .send(
                            fed.client
                                    .post("/query", ksql("SELECT * FROM v EMIT CHANGES;"))
                                    .build(),
                            HttpResponse.BodyHandlers.ofInputStream())
                    .body();
            fed.server.close();

            String text = new String(body.readAllBytes(), StandardCharsets.UTF_8);
            assertThat((List<?>) JsonRecord.parse("{\"all\":" + text + "}").get("all"))
                    .last()
                    .asString()
                    .startsWith("{\"errorMessage\":{\"@type\":\"generic_error\",\"error_code\":50303");
        }
    }

    @Test
    void viewsAreListedAndDescribed() {
        assertThat(post("/ksql", ksql("list streams; SHOW TABLES;show queries")).body())
                .isEqualTo("""
                [{"@type":"streams","statementText":"list streams;","streams":[],"warnings":[]},\
                {"@type":"tables","statementText":"SHOW TABLES;","tables":[{"type":"TABLE","name":"V","topic":"",\
                "keyFormat":"JSON","valueFormat":"JSON","isWindowed":true}],"warnings":[]},\
                {"@type":"queries","statementText":"show queries","queries":[],"warnings":[]}]""");
        for (String sql : List.of("DESCRIBE v EXTENDED;", "DESCRIBE EXTENDED v;", "SHOW TABLES EXTENDED;")) {
            assertThat(post("/ksql", ksql(sql)).body())
                    .contains(
                            "\"extended\":true,\"statistics\":\"step: 1\"",
                            """
                            {"name":"PAGE","schema":{"type":"STRING","fields":null,"memberSchema":null},"type":"KEY"}\
                            """,
                            """
                            {"name":"BY","schema":{"type":"MAP","fields":null,"memberSchema":{"type":"TIME",\
                            """,
                            "\"parameters\":{\"precision\":4,\"scale\":2}");
        }
        assertThat(shared.client
                        .send(shared.client.request("/info").header("Accept", V1))
                        .first()
                        .text("KsqlServerInfo.serverStatus"))
                .isEqualTo("RUNNING");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SHOW TABLES; create stream s (a INT); | 40001 line 1, column 14: CREATE STREAM is not served
            SHOW TOPICS;                          | 40001 line 1, column 1: SHOW TOPICS is not served
            DESCRIBE FUNCTION abs;                | 40001 line 1, column 1: DESCRIBE FUNCTION is not served
            DESCRIBE w;                           | 40001 there is no view named "w"
            TERMINATE ALL;                        | 40001 line 1, column 1: TERMINATE is not served; end a push query
            SELECT * FROM v;                      | 40002 send SELECT to /query
            ~ ~                                   | 40001 line 1, column 2: expected a statement
            """)
    void otherStatementsAreRefusedByName(String sql, String error) {
        Client.Result result = post("/ksql", ksql(sql));

        assertThat(result.error()).startsWith("400 " + error);
        assertThat(result.first().text("@type")).isEqualTo("statement_error");
        assertThat(result.first().text("statementText")).isEqualTo(sql);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            "properties": {"commit.interval.ms": 100}                     | there is no property "commit.interval.ms"
            "requestProperties": {"request.ksql.debug.request": true}     | there is no property
            "properties": {"processing.guarantee": "maybe"}               | must be at_least_once or exactly_once
            "properties": {"ksql.query.pull.table.scan.enabled": false}   | reads all of v
            "propertes": {}                                               | a request has no field "propertes"
            "commandSequenceNumber": 3                                    | runs no commands
            "sessionVariables": {"n": "1 OR hits = 2"}                    | ${n} must hold one name or one value
            "sessionVariables": {"m": 1}                                  | gives no value for ${n}
            """)
    void nothingInARequestIsIgnored(String field, String error) {
        String value = field.contains("sessionVariables") ? "${n}" : "1";

        assertThat(post("/query", "{\"ksql\": \"SELECT * FROM v WHERE hits = " + value + ";\", " + field + "}")
                        .error())
                .startsWith("400")
                .contains(error);
    }

    @Test
    void insertsAreRefusedAndPropertiesAreCheckedAheadOfUse() {
        assertThat(post("/inserts-stream", "{\"target\": \"v\"}\n{}").error())
                .startsWith("400 40000 /inserts-stream is not served");
        Client client = shared.client;
        assertThat(client.send(client.request("/is_valid_property/auto.offset.reset"))
                        .body())
                .isEqualTo("true\n");
        assertThat(client.send(client.request("/is_valid_property/x")).error()).contains("there is no property");
    }

    @Test
    void aVariableIsOnlyEverAValue() {
        String request = """
                {"sql": "SELECT ${column} /* ${no} */ FROM v WHERE page IN ('${PAGE}', '${no}') AND page = ${text};",
                 "sessionVariables": {"column": "`hits`", "page": "o'clock", "text": "'o'clock'"},
                 "properties": {"ksql.streams.cache.max.bytes.buffering": 0}, "commandSequenceNumber": -1}""";

        assertThat(post("/query-stream", request).rows()).containsExactly("[1]", "[2]");
    }

    @Test
    void everyEndpointChecksItsTokenAndTheRequestsSize() throws Exception {
        try (ViewServer server = ViewServer.builder().port(0).token(TOKEN).start()) {
            Client client = new Client(server);
            for (String path : List.of("/query", "/ksql", "/info", "/inserts-stream", "/is_valid_property/x")) {
                assertThat(client.send(client.request(path)).status()).as(path).isEqualTo(401);
            }
            assertThat(client.send(client.request("/healthcheck")).first().text("isHealthy"))
                    .isEqualTo("false");
        }
        for (String path : List.of("/query", "/ksql")) {
            assertThat(post(path, ksql(" ".repeat(1 << 20))).status()).isEqualTo(413);
        }
        assertThat(post("/ksql", ksql("SHOW TABLES;".repeat(101))).error()).contains("may have 100 statements");
    }
}
