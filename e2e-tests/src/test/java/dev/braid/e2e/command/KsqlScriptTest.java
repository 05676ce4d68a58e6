package dev.braid.e2e.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import dev.braid.e2e.view.Pull;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script written for ksqlDB, run by {@code braid sql} as it is. */
class KsqlScriptTest {
    private static final String SCRIPT = """
            CREATE STREAM pageviews (user_id VARCHAR, page VARCHAR)
              WITH (KAFKA_TOPIC='pageviews', VALUE_FORMAT='JSON', PARTITIONS=3);
            CREATE TABLE users (user_id VARCHAR PRIMARY KEY, region VARCHAR)
              WITH (KAFKA_TOPIC='users', VALUE_FORMAT='JSON');
            CREATE TABLE pv_count_by_user AS
              SELECT user_id, COUNT(*) AS view_cnt FROM pageviews GROUP BY user_id EMIT CHANGES;
            CREATE STREAM enriched_pageviews AS
              SELECT p.user_id, p.page, u.region
              FROM pageviews p LEFT JOIN users u ON p.user_id = u.user_id EMIT CHANGES;
            CREATE STREAM codes (id INT KEY, label VARCHAR, price DECIMAL(5, 2))
              WITH (KAFKA_TOPIC='codes', VALUE_FORMAT='DELIMITED', PARTITIONS=1);
            CREATE STREAM doubled WITH (KAFKA_TOPIC='doubled', VALUE_FORMAT='DELIMITED') AS
              SELECT id, label, price * 2 AS price FROM codes PARTITION BY id;
            """;

    private final Broker broker = Broker.shared();

    @Test
    @Tag("long")
    void aServerThatJoinsAtARestoreGetsTheViewsRows(@TempDir Path folder) throws Exception {
        String topic = broker.name("visits");
        Files.writeString(folder.resolve("visits.sql"), """
                CREATE STREAM visits (who VARCHAR) WITH (KAFKA_TOPIC='%1$s', VALUE_FORMAT='JSON', PARTITIONS=1);
                CREATE TABLE counts WITH (KAFKA_TOPIC='%1$s-counts') AS SELECT who, COUNT(*) FROM visits GROUP BY who;
                """.formatted(topic));
        String line = "sql visits.sql --checkpoints kept --checkpoint-every 200ms --kafka " + broker.address();
        try (Programs programs = new Programs(folder)) {
            Command.await(Command.start(programs, line), "Writing (counts)");
            broker.send(topic, null, "{\"who\":\"a\"}");
            Await.until(
                    "the view's topic",
                    () -> broker.fold(topic + "-counts").toString().contains("who"));
        }
        try (Programs programs = new Programs(folder)) {
            URI server =
                    URI.create(Command.await(Command.start(programs, line + " --serve 0"), "Serving .* at (\\S+)\n"));
            Await.until(
                    "the view",
                    () -> Pull.of(server, "SELECT * FROM counts").rows().equals(List.of("[\"a\",1]")));
        }
    }

    @Test
    void viewsAnswerQueriesAndFillTheirTopics(@TempDir Path folder) throws Exception {
        broker.create("users", 5, Map.of("cleanup.policy", "compact"));
        broker.send("users", "u-123", "{\"region\":\"north\"}");
        broker.send("users", "u-9", "{\"region\":\"gone\"}");
        broker.send("users", "u-9", null);
        Files.writeString(folder.resolve("pages.sql"), SCRIPT);
        try (Programs programs = new Programs(folder)) {
            Programs.Program braid =
                    Command.start(programs, "sql pages.sql --serve 0 --parallelism 2 --kafka " + broker.address());
            URI server = URI.create(Command.await(braid, "Serving .* at (\\S+)\n"));
            for (String user : List.of("u-123", "u-9", "u-123")) {
                broker.send("pageviews", null, "{\"USER_ID\":\"" + user + "\",\"page\":\"/\"}");
            }
            String query = "SELECT view_cnt FROM pv_count_by_user WHERE user_id='u-123'";
            Await.until("the count", () -> Pull.of(server, query).rows().equals(List.of("[2]")));

            HttpRequest push = HttpRequest.newBuilder(server.resolve("/query-stream"))
                    .POST(HttpRequest.BodyPublishers.ofString(
                            "{\"sql\": \"SELECT * FROM pv_count_by_user WHERE user_id='u-123' EMIT"
                                    + " CHANGES LIMIT 2;\"}"))
                    .build();
            Stream<String> pushed = HttpClient.newHttpClient()
                    .send(push, HttpResponse.BodyHandlers.ofLines())
                    .body();
            broker.send("pageviews", null, "{\"user_id\":\"u-123\",\"page\":\"/cart\"}");
            assertThat(pushed.skip(1).map(String::strip)).containsExactly("[\"u-123\",2]", "[\"u-123\",3]");

            Await.until(
                    "the stream's topic",
                    () -> broker.values("ENRICHED_PAGEVIEWS").size() >= 4);
            assertThat(broker.committed("ENRICHED_PAGEVIEWS"))
                    .map(row -> new String(row.key(), UTF_8) + " " + new String(row.value(), UTF_8).replace('"', '\''))
                    .containsExactlyInAnyOrder(
                            "u-123 {'page':'/','region':'north'}",
                            "u-123 {'page':'/','region':'north'}",
                            "u-9 {'page':'/','region':null}",
                            "u-123 {'page':'/cart','region':'north'}");
            Await.until(
                    "the view's topic",
                    () -> broker.fold("PV_COUNT_BY_USER").containsValue("{\"user_id\":\"u-123\",\"view_cnt\":3}"));

            Programs.Program apart =
                    Command.start(programs, "serve --port 0 kafka://" + broker.address() + "/PV_COUNT_BY_USER");
            URI replica = URI.create(Command.await(apart, "Serving at (\\S+)/query-stream"));
            Await.until("the replica", () -> Pull.of(replica, query).rows().equals(List.of("[3]")));

            byte[] key = {0, 0, 1, 2};
            broker.send(new ProducerRecord<>("codes", key, "\"a,b\",1.25".getBytes(UTF_8)));
            Await.until("the delimited topic", () -> broker.values("doubled").equals(List.of("\"a,b\",2.50")));
            assertThat(broker.committed("doubled").get(0).key()).isEqualTo(key);
        }
    }
}
