package dev.braid.e2e.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A view server's answer to one query. */
public record Pull(int status, String body) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    public static Pull of(URI server, String sql) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(server.resolve("/query-stream"))
                .timeout(Duration.ofMinutes(2))
                .POST(HttpRequest.BodyPublishers.ofString(
                        JsonRecord.of(Map.of("sql", sql)).toString()))
                .build();
        HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        return new Pull(response.statusCode(), response.body());
    }

    /** Any refusal but "not ready" fails the test. */
    public boolean isReady() {
        assertThat(status == 200 || body.contains("\"error_code\":50302"))
                .as(body)
                .isTrue();
        return status == 200;
    }

    public long step() {
        return Long.parseLong(
                JsonRecord.parse(body.lines().findFirst().orElseThrow()).text("step"));
    }

    public List<String> rows() {
        return body.lines().skip(1).toList();
    }
}
