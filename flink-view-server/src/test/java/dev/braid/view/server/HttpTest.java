package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.braid.view.server.StepsTest.Balance;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class HttpTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String QUERY = Client.body("SELECT * FROM v", Map.of());

    private static Fed<Balance> fed(ViewServer.Builder server) throws IOException {
        return new Fed<>(
                        server,
                        Fed.QUICK,
                        TypeInformation.of(Balance.class),
                        Columns.ofRecord(Balance.class).key("account"))
                .add(1, new Balance("a", 5))
                .close(1);
    }

    @Test
    void itSpeaksAsKsqlDbDoes() throws Exception {
        try (var fed = fed(ViewServer.builder())) {
            Client client = fed.client;
            String request = """
                    {"sql": "SELECT total FROM v WHERE account = '${who}';", "sessionVariables": {"who": "a"},
                     "streamsProperties": {"ksql.query.pull.table.scan.enabled": true}}""";
            assertThat(fed.server.uri().getHost()).isEqualTo("127.0.0.1");
            assertThat(client.send(client.post("/query-stream", request).header("Accept", "application/json"))
                            .body())
                    .isEqualTo("""
                    [{"queryId":null,"columnNames":["total"],"columnTypes":["BIGINT"],"step":1},[5]]""");

            HttpClient http2 = HttpClient.newHttpClient();
            assertThat(http2.send(client.request("/views").build(), HttpResponse.BodyHandlers.ofString())
                            .body())
                    .startsWith("{\"v\":{\"ready\":true,\"step\":1,\"kind\":\"view\"");
            var answer = http2.send(client.post("/query-stream", QUERY).build(), HttpResponse.BodyHandlers.ofString());
            assertThat(answer.version()).isEqualTo(HttpClient.Version.HTTP_2);
            assertThat(answer.headers().firstValue("Content-Type")).contains("application/vnd.ksqlapi.delimited.v1");
            assertThat(answer.body()).endsWith("[\"a\",5]\n");
        }
    }

    @Test
    void aWrongRequestIsRefusedWithItsCause() throws Exception {
        try (var fed = fed(ViewServer.builder())) {
            Client client = fed.client;
            assertThat(client.send(client.post("/query-stream", "SELECT 1")).error())
                    .startsWith("400 40000 the request must be like");
            assertThat(client.send(client.post("/query-stream", "{}")).error()).contains("needs a field \"sql\"");
            assertThat(client.ask("SELECT * FROM v", Map.of("braid.step", 1)).error())
                    .contains("there is no property");
            assertThat(client.ask("SELECT * FROM v", Map.of("braid.wait.ms", -1))
                            .error())
                    .contains("from 0 to 25000");
            assertThat(client.ask(" ".repeat(1 << 20)).error()).isEqualTo("413 41300 a request may have 1048576 bytes");
            assertThat(client.send(client.request("/query-stream")).error())
                    .isEqualTo("405 40500 /query-stream takes POST");
            assertThat(client.send(client.request("/nothing")).error()).startsWith("404");
            assertThat(client.send(client.post("/query-stream", QUERY).header("Accept", "text/csv"))
                            .error())
                    .startsWith("406");
            assertThat(client.send(client.post("/query-stream", QUERY).header("Origin", "http://localhost"))
                            .error())
                    .startsWith("403");
        }
    }

    @Test
    void aTokenIsAskedOfEveryQuery() throws Exception {
        try (var fed = fed(ViewServer.builder().token(TOKEN))) {
            Client client = fed.client;
            String basic = Base64.getEncoder().encodeToString(("any:" + TOKEN).getBytes(StandardCharsets.UTF_8));
            for (String right : List.of("Bearer " + TOKEN, "Basic " + basic)) {
                assertThat(client.send(client.post("/query-stream", QUERY).header("Authorization", right))
                                .rows())
                        .hasSize(1);
            }
            for (String wrong : List.of("Bearer " + TOKEN + "x", "Bearer", "Basic ?", TOKEN)) {
                assertThat(client.send(client.post("/query-stream", QUERY).header("Authorization", wrong))
                                .status())
                        .isEqualTo(401);
            }
            assertThat(client.ask("SELECT * FROM v").status()).isEqualTo(401);
            assertThat(client.send(client.request("/views")).status()).isEqualTo(401);
        }
    }

    @Test
    void aPortOrFolderThatCannotBeUsedIsNamed(@TempDir Path folder) throws Exception {
        try (ViewServer first = ViewServer.builder().port(0).directory(folder).start()) {
            assertThatThrownBy(() ->
                            ViewServer.builder().port(first.uri().getPort()).start())
                    .hasMessageContaining("choose another port");
            assertThatThrownBy(
                            () -> ViewServer.builder().port(0).directory(folder).start())
                    .hasMessageContaining("if another server is using it");
        }
        Files.delete(folder.resolve("braid-view-store"));
        assertThatThrownBy(() -> ViewServer.builder().port(0).directory(folder).start())
                .hasMessageContaining("holds files, but no view store");
    }
}
