package dev.braid.e2e.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.e2e.Await;
import dev.braid.e2e.Programs;
import dev.braid.e2e.view.Pull;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code braid sql --serve} in a heap of 512 MB, beside clients that stall or ask too much. */
class ServedScriptTest {
    private static final int CLIENTS = 320;
    private static final String LONG_KEY = "k".repeat(100_000);
    private static final String BY_KEY = "SELECT note FROM notes WHERE name = 'a' AND n = 1";

    @TempDir
    static Path folder;

    private static Programs programs;
    private static Programs.Program braid;
    private static URI server;

    private final List<Socket> clients = new ArrayList<>();

    @BeforeAll
    static void serve() throws Exception {
        programs = new Programs(folder);
        Files.writeString(
                folder.resolve("notes.csv"),
                "name,n,note\na,1,short\nwide,1," + "w".repeat(200_000) + "\n" + LONG_KEY + ",7,long\n");
        Files.writeString(
                folder.resolve("notes.sql"),
                "CREATE TABLE notes (name VARCHAR PRIMARY KEY, n INT PRIMARY KEY, note VARCHAR)"
                        + " WITH (PATH='notes.csv');");
        ProcessBuilder command = Command.of("sql notes.sql --serve 0");
        command.command().replaceAll(option -> option.startsWith("-Xmx") ? "-Xmx512m" : option);
        command.command().add(1, "-XX:+ExitOnOutOfMemoryError");
        braid = programs.start("braid", command);
        server = URI.create(Command.await(braid, "at (http://\\S+)"));
        Await.until("the view", () -> Pull.of(server, BY_KEY).isReady());
    }

    @AfterAll
    static void stop() {
        programs.close();
    }

    @AfterEach
    void hangUp() throws Exception {
        for (Socket client : clients) {
            client.close();
        }
        assertThat(braid.process().isAlive()).as(Files.readString(braid.log())).isTrue();
        String large = BY_KEY + " ".repeat(1_000_000);
        Await.until("its memory to be free", () -> Pull.of(server, large).status() == 200);
    }

    @Test
    void clientsThatSendOneByteOfTheirBodyHoldUpNobody() throws Exception {
        String body = body(BY_KEY);
        for (int i = 0; i < CLIENTS; i++) {
            send(head(body.length()) + body.charAt(0));
        }
        assertItAnswers();

        // Had the answers above waited for these clients to time out, these would be refused.
        for (Socket client : clients) {
            client.getOutputStream().write(body.substring(1).getBytes(UTF_8));
            assertThat(answer(client)).startsWith("HTTP/1.1 200").contains("[\"short\"]");
        }
    }

    @Test
    void clientsThatStopShortOfALargeBodyCannotFillTheHeap() throws Exception {
        String most = head(1 << 20) + " ".repeat((1 << 20) - 1);
        for (int i = 0; i < 2 * CLIENTS; i++) {
            try {
                send(most);
            } catch (IOException refusedMidway) {
                assertThat(i).as("the clients that were let in").isGreaterThan(32);
            }
        }
        assertItAnswers();
    }

    @Test
    void clientsThatDoNotReadLargeRowsHoldUpNobody() throws Exception {
        String body = body("SELECT " + "note, ".repeat(15) + "note FROM notes WHERE name = 'wide' AND n = 1");
        int refused = 0;
        for (int i = 0; i < CLIENTS; i++) {
            Socket client = send(head(body.length()) + body);
            refused += new String(client.getInputStream().readNBytes(12), UTF_8).endsWith("429") ? 1 : 0;
        }
        assertThat(refused).isLessThan(CLIENTS);
        assertItAnswers();
    }

    @Test
    void aLongKeyWithManyValuesIsAnswered() throws Exception {
        String many = IntStream.range(0, 10_000).mapToObj(String::valueOf).collect(Collectors.joining(","));
        assertThat(Pull.of(server, "SELECT note FROM notes WHERE name = '" + LONG_KEY + "' AND n IN (" + many + ")")
                        .rows())
                .containsExactly("[\"long\"]");
    }

    @Test
    void aQueryPastALimitIsRefusedInJson() throws Exception {
        Map<String, String> limits = Map.of(
                "SELECT * FROM notes WHERE n IN (" + "1,".repeat(400_000) + "1)",
                "250000 words",
                "SELECT " + "*,".repeat(100_000) + "* FROM notes",
                "a column 16 times",
                "SELECT * FROM notes WHERE note LIKE '" + "%w".repeat(50_000) + "x'",
                "1000 characters",
                "SELECT * FROM notes WHERE n = 1e99999999",
                "cannot take this value");
        for (var limit : limits.entrySet()) {
            JsonRecord error = JsonRecord.parse(Pull.of(server, limit.getKey()).body());
            assertThat(error.text("error_code")).isEqualTo("40001");
            assertThat(error.text("message")).contains(limit.getValue());
        }
        assertThat(answer(send("GET /views HTTP/1.1\r\nHost: localhost\r\nLong: " + "h".repeat(9000) + "\r\n\r\n")))
                .startsWith("HTTP/1.1 431")
                .contains("application/json", "\"error_code\":43100");
    }

    @Test
    void manyOfTheLargestQueriesAtOnceAreAnsweredOrToldToWait() throws Exception {
        String many = IntStream.range(0, 120_000).mapToObj(String::valueOf).collect(Collectors.joining(","));
        String body = body("SELECT note FROM notes WHERE name = 'a' AND n IN (" + many + ")");
        for (int i = 0; i < 40; i++) {
            send(head(body.length()) + body.substring(0, body.length() - 1));
        }
        for (Socket client : clients) {
            client.getOutputStream().write('}');
        }
        for (Socket client : clients) {
            assertThat(answer(client)).containsAnyOf("[\"short\"]", "\"error_code\":42900");
        }
    }

    private void assertItAnswers() throws Exception {
        assertThat(Pull.of(server, BY_KEY).rows()).containsExactly("[\"short\"]");
        assertThat(answer(send("GET /healthcheck HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")))
                .contains("{\"isHealthy\":true}");
        clients.remove(clients.size() - 1).close();
    }

    private static String body(String sql) {
        return JsonRecord.of(Map.of("sql", sql)).toString();
    }

    private static String head(int length) {
        return "POST /query-stream HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: " + length
                + "\r\n\r\n";
    }

    private Socket send(String text) throws IOException {
        Socket client = new Socket();
        clients.add(client);
        client.setReceiveBufferSize(4096);
        client.setSoTimeout(120_000);
        client.connect(new InetSocketAddress(server.getHost(), server.getPort()));
        client.getOutputStream().write(text.getBytes(UTF_8));
        return client;
    }

    private static String answer(Socket client) throws IOException {
        return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
}
