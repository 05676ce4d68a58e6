package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class Http2Test {
    private static final String HOST = "localhost";
    private static final String PUSH =
            Client.body("SELECT * FROM v EMIT CHANGES", Map.of("auto.offset.reset", "latest"));

    public record Note(int id, String text) {}

    private static Fed<Note> fed(int subscribers, int rows, String text) throws IOException {
        Fed<Note> fed = new Fed<>(
                ViewServer.builder().maxSubscribers(subscribers),
                Fed.QUICK,
                TypeInformation.of(Note.class),
                Columns.ofRecord(Note.class).key("id"));
        IntStream.range(0, rows).forEach(id -> fed.add(1, new Note(id, text)));
        return fed.close(1);
    }

    @Test
    void eachLineIsOneFrameThoughTheWindowRunsOut() throws Exception {
        String text = "x".repeat(999);
        try (var fed = fed(1, 200, text);
                Frames frames = new Frames(fed.server)) {
            int stream = frames.post(HOST, "/query-stream", Client.body("SELECT * FROM v", Map.of()));
            List<String> lines = new ArrayList<>();
            int unacknowledged = 0;
            for (boolean last = false; !last; ) {
                Frames.Data data = frames.next();
                last = data.last();
                lines.add(data.text());
                unacknowledged += data.text().length();
                if (unacknowledged >= 32_767) {
                    // Time in which a server that did not wait would run into the window's end.
                    fed.rows("WHERE id = 0");
                    frames.allow(stream, unacknowledged);
                    unacknowledged = 0;
                }
            }

            assertThat(lines.subList(1, lines.size()))
                    .isEqualTo(IntStream.range(0, 200)
                            .mapToObj(id -> "[" + id + ",\"" + text + "\"]\n")
                            .toList());
        }
    }

    @Test
    void theFramesThatFillHalfAWindowFitInOneRead() throws Exception {
        try (var fed = fed(1, 7_000, "");
                Frames frames = new Frames(fed.server)) {
            frames.post(HOST, "/query-stream", Client.body("SELECT id FROM v", Map.of()));
            int payload = frames.next().text().length();
            int rows = 0;
            for (; payload < 32_768; rows++) {
                String line = frames.next().text();
                assertThat(line.strip()).isEqualTo("[" + rows + "]");
                payload += line.length();
            }

            assertThat(payload + 9 * rows).isLessThan(65_536);
        }
    }

    @Test
    void streamsCountAgainstTheLimitAndACancelledOneGivesUpItsPlace() throws Exception {
        try (var fed = fed(1, 1, "");
                Frames frames = new Frames(fed.server)) {
            int first = frames.post(HOST, "/query-stream", PUSH);
            assertThat(frames.next().text()).contains("columnNames");
            frames.post(HOST, "/query", PUSH);
            assertThat(frames.next().text()).contains("40003");

            frames.cancel(first);

            String answer;
            do {
                frames.post(HOST, "/query-stream", PUSH);
                answer = frames.next().text();
                frames.allow(first, answer.length());
                Thread.sleep(20);
            } while (answer.contains("40003"));
            assertThat(answer).contains("columnNames");
        }
    }

    /** More reads by key go unread than the server has threads. */
    @Test
    void unreadStreamsHoldNoThread() throws Exception {
        String byKey = Client.body("SELECT * FROM v WHERE id = 0", Map.of());
        try (var fed = fed(0, 1, "x".repeat(40_000));
                Frames one = new Frames(fed.server);
                Frames other = new Frames(fed.server)) {
            for (int i = 0; i < 120; i++) {
                one.post(HOST, "/query-stream", byKey);
                other.post(HOST, "/query", byKey);
            }
            one.next();
            other.next();

            assertThat(fed.rows("WHERE id = 0")).hasSize(1);
        }
    }

    @Test
    void eachStreamIsCheckedForItsHost() throws Exception {
        try (var fed = fed(1, 1, "");
                Frames frames = new Frames(fed.server)) {
            String show = "{\"ksql\": \"SHOW TABLES;\"}";
            frames.post(HOST, "/ksql", show);
            assertThat(frames.next().text()).contains("\"name\":\"V\"");

            frames.post("elsewhere.invalid", "/ksql", show);
            assertThat(frames.next().text()).contains("40300");
        }
    }
}
