package dev.braid.view.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.join.testing.Inlet;
import dev.braid.join.testing.PipelineDriver;
import dev.braid.view.server.StepsTest.Balance;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class PushQueryTest {
    private static final String ALL = "SELECT * FROM v EMIT CHANGES";

    private static Fed<Balance> fed(ViewServer.Builder server) throws IOException {
        return new Fed<>(
                        server,
                        Fed.QUICK,
                        TypeInformation.of(Balance.class),
                        Columns.ofRecord(Balance.class).key("account"))
                .add(1, new Balance("a", 5))
                .add(1, new Balance("b", 5))
                .close(1);
    }

    private static void transferThenCloseB(Fed<Balance> fed) {
        fed.remove(3, new Balance("b", 7));
        fed.remove(2, new Balance("a", 5)).add(2, new Balance("a", 3));
        fed.add(2, new Balance("b", 7)).remove(2, new Balance("b", 5)).close(3);
    }

    @Test
    void theRowsComeFirstAndThenEachChange() throws Exception {
        try (var fed = fed(ViewServer.builder());
                var all = fed.client.subscribe(ALL + " LIMIT 5", Map.of());
                var rich = fed.client.subscribe(
                        "SELECT * FROM v WHERE total >= 5 EMIT CHANGES", Map.of("auto.offset.reset", "latest"))) {
            transferThenCloseB(fed);
            assertThat(all.header.text("step")).isEqualTo("1");
            assertThat(all.rest()).containsExactly("[\"a\",5]", "[\"b\",5]", "[\"a\",3]", "[\"b\",7]", "[\"b\",null]");
            assertThat(rich.next(3)).containsExactly("[\"a\",null]", "[\"b\",7]", "[\"b\",null]");
        }
    }

    @Test
    void withWeightsEachChangeNamesItsStep() throws Exception {
        try (var fed = fed(ViewServer.builder());
                var push = fed.client.subscribe(
                        "SELECT total FROM v WHERE account = 'b' EMIT CHANGES", Map.of("braid.weights", true))) {
            transferThenCloseB(fed);
            assertThat(String.join("\n", push.next(7))).isEqualTo("""
                    {"step":1,"weight":1,"row":[5]}
                    {"step":1,"closed":true}
                    {"step":2,"weight":-1,"row":[5]}
                    {"step":2,"weight":1,"row":[7]}
                    {"step":2,"closed":true}
                    {"step":3,"weight":-1,"row":[7]}
                    {"step":3,"closed":true}""");
        }
    }

    @Test
    void rowsWithoutTheirKeyEndInAWeight() throws Exception {
        try (var fed = fed(ViewServer.builder());
                var push = fed.client.subscribe("SELECT total FROM v WHERE account = 'a' EMIT CHANGES", Map.of())) {
            transferThenCloseB(fed);
            assertThat(push.header.text("columnNames")).isEqualTo("[\"total\",\"ROWWEIGHT\"]");
            assertThat(push.next(3)).containsExactly("[5,1]", "[5,-1]", "[3,1]");
        }
    }

    @Test
    void aStreamIsPushedAndNeverPulled() throws Exception {
        Inlet<Balance> rows = new Inlet<>("rows", TypeInformation.of(Balance.class));
        try (ViewServer server = ViewServer.builder().port(0).start();
                var job = PipelineDriver.start(
                        Fed.QUICK,
                        wiring ->
                                server.serve(Served.stream("v", wiring.input(rows), Columns.ofRecord(Balance.class))));
                var push = new Client(server).subscribe(ALL, Map.of())) {
            job.send(rows, new Balance("a", 1), 9)
                    .send(rows, new Balance("a", 1), 3)
                    .processingTime(100);
            assertThat(push.next(2)).containsExactly("[\"a\",1]", "[\"a\",1]");
            assertThat(new Client(server).ask("SELECT * FROM v").error()).contains("is a stream, and keeps no rows");
        }
    }

    @Test
    void aClosedQueryGivesItsPlaceToTheNext() throws Exception {
        try (var fed = fed(ViewServer.builder().maxSubscribers(1));
                var first = fed.client.subscribe(ALL, Map.of())) {
            assertThat(fed.client.ask(ALL).error()).startsWith("400 40003 this server has its limit of 1 push queries");
            String id = "{\"queryId\":\"" + first.header.text("queryId") + "\"}";
            assertThat(fed.client.send(fed.client.post("/close-query", id)).status())
                    .isEqualTo(200);
            assertThat(first.rest()).hasSize(2);
            assertThat(fed.client.ask(ALL + " LIMIT 1").rows()).hasSize(1);
        }
    }

    @Test
    void aClientThatHangsUpGivesItsPlaceToTheNext() throws Exception {
        try (var fed = fed(ViewServer.builder().maxSubscribers(1))) {
            fed.client.subscribe(ALL, Map.of()).close();
            for (long step = 2; fed.client.ask(ALL + " LIMIT 1").status() != 200; step++) {
                fed.add(step, new Balance("k" + step, 0)).close(step);
            }
            assertThat(fed.client.ask(ALL + " LIMIT 1").rows()).containsExactly("[\"a\",5]");
        }
    }

    @Test
    void aSlowSubscriberIsCutOffAndHoldsNobodyUp() throws Exception {
        String padding = "x".repeat(100_000);
        try (var fed = fed(ViewServer.builder().maxBacklogBytes(1 << 20));
                var slow = fed.client.subscribe(ALL, Map.of());
                var quick = fed.client.subscribe(
                        "SELECT total FROM v EMIT CHANGES", Map.of("auto.offset.reset", "latest"))) {
            for (long step = 2; step < 200; step++) {
                fed.add(step, new Balance(step + padding, step)).close(step);
                assertThat(quick.next(1)).containsExactly("[" + step + ",1]");
            }
            List<String> received = slow.rest();
            assertThat(received.size()).isLessThan(200);
            assertThat(received.get(received.size() - 1))
                    .contains("42901", "fell more than 1048576 bytes of changes behind");
        }
    }

    @Test
    void aServerThatStopsSaysSo() throws Exception {
        try (var fed = fed(ViewServer.builder());
                var push = fed.client.subscribe(ALL, Map.of())) {
            fed.server.close();
            assertThat(push.rest()).last().asString().contains("the view server is shutting down");
        }
    }
}
