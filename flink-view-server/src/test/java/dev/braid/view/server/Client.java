package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

/** Asks a server, as a user's program would. */
final class Client {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final URI server;

    Client(ViewServer server) {
        this.server = server.uri();
    }

    record Result(int status, String body) {
        JsonRecord first() {
            return JsonRecord.parse(body.lines().findFirst().orElseThrow());
        }

        long step() {
            assertThat(status).as(body).isEqualTo(200);
            return Long.parseLong(first().text("step"));
        }

        List<String> rows() {
            assertThat(status).as(body).isEqualTo(200);
            return body.lines().skip(1).toList();
        }

        /** The status, the code and the message. */
        String error() {
            return status + " " + first().text("error_code") + " " + first().text("message");
        }
    }

    static final class Push implements AutoCloseable {
        final JsonRecord header;
        private final InputStream body;
        private final BufferedReader lines;

        Push(HttpResponse<InputStream> response) throws IOException {
            body = response.body();
            lines = new BufferedReader(new InputStreamReader(body, StandardCharsets.UTF_8));
            header = JsonRecord.parse(lines.readLine());
            assertThat(response.statusCode()).as(header.toString()).isEqualTo(200);
        }

        List<String> next(int count) {
            return lines.lines().limit(count).map(String::strip).toList();
        }

        List<String> rest() {
            return lines.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList();
        }

        @Override
        public void close() throws IOException {
            body.close();
        }
    }

    static String body(String sql, Map<String, ?> properties) {
        return JsonRecord.of(Map.of("sql", sql, "properties", JsonRecord.of(properties)))
                .toString();
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(server.resolve(path));
    }

    HttpRequest.Builder post(String path, String body) {
        return request(path).POST(HttpRequest.BodyPublishers.ofString(body));
    }

    Result send(HttpRequest.Builder request) {
        HttpResponse<String> response = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Result(response.statusCode(), response.body());
    }

    Result ask(String sql) {
        return ask(sql, Map.of());
    }

    Result ask(String sql, Map<String, ?> properties) {
        return send(post("/query-stream", body(sql, properties)));
    }

    Push subscribe(String sql, Map<String, ?> properties) throws Exception {
        return new Push(HTTP.send(
                post("/query-stream", body(sql, properties)).build(), HttpResponse.BodyHandlers.ofInputStream()));
    }
}
