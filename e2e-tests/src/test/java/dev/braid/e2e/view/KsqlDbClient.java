package dev.braid.e2e.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * npm's ksqldb-client, in a Node process with one connection to a server. A row is an object of its columns by name, as
 * that client gives it. Tests that use it are marked {@link NeedsKsqlDbClient}.
 */
public final class KsqlDbClient implements AutoCloseable {
    /** Names the folder that holds {@code node_modules}. */
    static final String FOLDER = "BRAID_KSQLDB_CLIENT";

    private static final int PATIENCE_SECONDS = 120;

    private final Process node;
    private final Writer calls;
    private final Thread reader = new Thread(this::readEvents, "ksqldb-client");
    private final Map<String, BlockingQueue<JsonRecord>> events = new ConcurrentHashMap<>();
    private final StringBuffer complaints = new StringBuffer();

    public KsqlDbClient(URI server) throws IOException, URISyntaxException {
        Path script =
                Path.of(KsqlDbClient.class.getResource("/ksqldb-client.js").toURI());
        ProcessBuilder command = new ProcessBuilder("node", script.toString(), server.getHost(), "" + server.getPort());
        command.environment()
                .put("NODE_PATH", Path.of(System.getenv(FOLDER), "node_modules").toString());
        node = command.redirectErrorStream(true).start();
        calls = node.outputWriter(UTF_8);
        reader.start();
    }

    /** The rows of a pull query, or of a push query with a LIMIT. Any refusal fails the test. */
    public List<JsonRecord> query(String sql) throws Exception {
        return queryIfReady(sql).orElseThrow(() -> new AssertionError("the view is not ready for " + sql));
    }

    /** Empty while the view is not ready. Any other refusal fails the test. */
    public Optional<List<JsonRecord>> queryIfReady(String sql) throws Exception {
        JsonRecord answer = (JsonRecord) call("query", sql);
        if ("50302".equals(answer.text("error.error_code"))) {
            return Optional.empty();
        }
        assertThat(answer.get("error")).as(sql).isNull();
        return Optional.of(records(answer.get("data.rows")));
    }

    /** Starts a query through the client's {@code streamQuery}, and returns once the server has begun to answer. */
    public Push stream(String sql, Map<String, ?> properties) throws Exception {
        return new Push(start("streamQuery", sql, JsonRecord.of(Map.of("properties", JsonRecord.of(properties)))));
    }

    /** What one of the client's methods, such as {@code listTables}, returns for these JSON values. */
    public Object call(String method, Object... arguments) throws Exception {
        return next(start(method, arguments), "result");
    }

    public static List<JsonRecord> records(Object list) {
        return ((List<?>) list).stream().map(JsonRecord.class::cast).toList();
    }

    /** A query whose rows come one at a time. */
    public final class Push {
        public final JsonRecord metadata;
        private final BlockingQueue<JsonRecord> queue;

        private Push(BlockingQueue<JsonRecord> queue) throws InterruptedException {
            this.queue = queue;
            metadata = (JsonRecord) KsqlDbClient.this.next(queue, "metadata");
        }

        public List<JsonRecord> next(int count) throws InterruptedException {
            List<JsonRecord> rows = new ArrayList<>();
            while (rows.size() < count) {
                rows.add((JsonRecord) KsqlDbClient.this.next(queue, "row"));
            }
            return rows;
        }

        /** Fails unless the answer ends here. */
        public void awaitEnd() throws InterruptedException {
            assertThat(((JsonRecord) KsqlDbClient.this.next(queue, "result")).text("status"))
                    .isEqualTo("200");
        }
    }

    private BlockingQueue<JsonRecord> start(String method, Object... arguments) throws IOException {
        String id = "call-" + events.size();
        BlockingQueue<JsonRecord> queue = new LinkedBlockingQueue<>();
        events.put(id, queue);
        calls.write(JsonRecord.of(Map.of("id", id, "method", method, "args", List.of(arguments))) + "\n");
        calls.flush();
        return queue;
    }

    private Object next(BlockingQueue<JsonRecord> queue, String kind) throws InterruptedException {
        JsonRecord event = null;
        for (int waited = 0; event == null && waited < PATIENCE_SECONDS; waited++) {
            if (!reader.isAlive() && queue.isEmpty()) {
                break;
            }
            event = queue.poll(1, TimeUnit.SECONDS);
        }
        // The client first tells of a refusal with an event that holds nothing.
        if (event != null && event.fields().size() == 1) {
            return next(queue, kind);
        }
        if (event == null || !event.has(kind)) {
            throw new AssertionError("expected a " + kind + " from the client, and got " + event + "\n" + complaints);
        }
        return event.get(kind);
    }

    private void readEvents() {
        try (BufferedReader lines = node.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith("{\"id\":")) {
                    JsonRecord event = JsonRecord.parse(line);
                    events.get(event.text("id")).add(event);
                } else {
                    complaints.append(line).append('\n');
                }
            }
        } catch (IOException e) {
            complaints.append(e);
        }
    }

    @Override
    public void close() throws InterruptedException {
        node.destroy();
        node.waitFor();
        reader.join();
    }
}
