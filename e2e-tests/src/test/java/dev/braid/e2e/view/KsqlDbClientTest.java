package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.e2e.Job;
import dev.braid.e2e.LocalFlink;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.server.ViewServer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A real client of ksqlDB, as it is published, against a server. */
@NeedsKsqlDbClient
class KsqlDbClientTest {
    private static final int ROWS = 20_000;

    private static ViewServer server;
    private static KsqlDbClient client;

    @BeforeAll
    static void serve() throws Exception {
        server =
                ViewServer.builder().port(0).ksqlDbAnswers().maxSubscribers(150).start();
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        List<Integer> ids = IntStream.range(0, ROWS).boxed().toList();
        Columns<Integer> columns = Columns.<Integer>of(id -> List.of(
                        id, "é".repeat(id % 50), Map.of("at", Instant.ofEpochSecond(id), "tags", List.of("t" + id))))
                .column("id", "INT")
                .column("note", "STRING")
                .column("seen", "STRUCT<at TIMESTAMP, tags ARRAY<STRING>>")
                .key("id");
        server.serve(Served.view("items", ZStream.constant(env, "items", ids, Types.INT), columns));
        Job.run(env);
        client = new KsqlDbClient(server.uri());
    }

    @AfterAll
    static void stop() throws Exception {
        client.close();
        server.close();
    }

    @Test
    void itPullsRowsByTheNamesThatItExpects() throws Exception {
        assertThat(client.query("SELECT id, seen, seen->tags[1] AS tag FROM items WHERE id IN (1, 60) LIMIT 1;"))
                .map(JsonRecord::toString)
                .containsExactly("""
                        {"ID":1,"SEEN":{"AT":"1970-01-01T00:00:01.000","TAGS":["t1"]},"TAG":"t1"}""");

        JsonRecord variables = JsonRecord.parse("{\"sessionVariables\": {\"view\": \"items\", \"id\": 2}}");
        assertThat(((JsonRecord) client.call("query", "SELECT note FROM ${view} WHERE id = ${id};", variables))
                        .text("data.rows"))
                .isEqualTo("[{\"NOTE\":\"éé\"}]");
    }

    /** The rows fill the client's window many times over, and none may arrive in pieces. */
    @Test
    void itStreamsEveryRowOfALargeView() throws Exception {
        for (String items : List.of("*", "id")) {
            KsqlDbClient.Push push = client.stream("SELECT " + items + " FROM items EMIT CHANGES;", Map.of());

            assertThat(push.next(ROWS))
                    .map(row -> Integer.parseInt(row.text("ID")))
                    .isEqualTo(IntStream.range(0, ROWS).boxed().toList());
            terminate(push);
        }
    }

    @Test
    void itStreamsAPullQueryToo() throws Exception {
        KsqlDbClient.Push pull = client.stream("SELECT note FROM items WHERE id = 1;", Map.of());

        assertThat(pull.next(1)).map(JsonRecord::toString).containsExactly("{\"NOTE\":\"é\"}");
        pull.awaitEnd();
    }

    @Test
    void oneConnectionHoldsEveryPushQueryThroughAQuietSpell() throws Exception {
        String sql = "SELECT * FROM items EMIT CHANGES;";
        List<KsqlDbClient.Push> pushes = new ArrayList<>();
        while (pushes.size() < 150) {
            pushes.add(client.stream(sql, Map.of("auto.offset.reset", "latest")));
        }
        // This wait outlasts the server's probe of a quiet query.
        JsonRecord never = JsonRecord.parse("{\"properties\": {\"braid.min.step\": 99, \"braid.wait.ms\": 5500}}");
        assertThat(errorOf("query", "SELECT * FROM items;", never)).startsWith("50301");

        assertThat(errorOf("query", sql)).startsWith("40003");
        assertThat(KsqlDbClient.records(client.call("listQueries")))
                .map(query -> query.text("id"))
                .containsExactlyInAnyOrderElementsOf(pushes.stream()
                        .map(push -> push.metadata.text("queryId"))
                        .toList());
        for (KsqlDbClient.Push push : pushes) {
            terminate(push);
        }
    }

    @Test
    void itListsAndDescribes() throws Exception {
        assertThat(KsqlDbClient.records(client.call("listTables")))
                .map(table -> table.text("name"))
                .containsExactly("ITEMS");
        assertThat(KsqlDbClient.records(client.call("listStreams"))).isEmpty();
        assertThat(KsqlDbClient.records(((JsonRecord) client.call("describeSource", "items")).get("fields")))
                .map(field -> field.text("name") + " " + field.text("schema.type") + " " + field.text("type"))
                .containsExactly("ID INTEGER KEY", "NOTE STRING null", "SEEN STRUCT null");
    }

    @Test
    void itIsToldWhatIsNotServed() throws Exception {
        assertThat(errorOf("executeStatement", "DROP TABLE items;")).contains("40001", "DROP TABLE is not served");
        assertThat(errorOf("query", "SELECT * FROM others;")).contains("40001", "there is no view named");
        try (ViewServer locked = ViewServer.builder()
                        .port(0)
                        .token("a-token-for-this-test")
                        .start();
                KsqlDbClient stranger = new KsqlDbClient(locked.uri())) {
            assertThat(((JsonRecord) stranger.call("query", "SELECT * FROM items;")).text("status"))
                    .isEqualTo("401");
        }
    }

    private static void terminate(KsqlDbClient.Push push) throws Exception {
        assertThat(((JsonRecord) client.call("terminatePushQuery", push.metadata.text("queryId"))).text("status"))
                .isEqualTo("200");
        push.awaitEnd();
    }

    private static String errorOf(String method, Object... arguments) throws Exception {
        JsonRecord answer = (JsonRecord) client.call(method, arguments);
        return answer.text("error.error_code") + " " + answer.text("error.message");
    }
}
