package dev.braid.e2e.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.connect.JsonRecord;
import dev.braid.e2e.Await;
import dev.braid.e2e.Broker;
import dev.braid.e2e.Programs;
import dev.braid.e2e.view.KsqlDbClient;
import dev.braid.e2e.view.NeedsKsqlDbClient;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts in {@code examples-jobs/scripts}, run by the command on endless topics and asked by ksqlDB's client. */
@NeedsKsqlDbClient
class ExampleScriptsTest {
    private static final long START = Instant.parse("2026-03-02T09:00:00Z").toEpochMilli();

    private final Broker broker = Broker.shared();

    @TempDir
    Path folder;

    @Test
    void aCacheAnswersPullAndPushQueries() throws Exception {
        try (Programs programs = new Programs(folder);
                KsqlDbClient client = serve(programs, "bikes", "")) {
            await(client, "SELECT dock, rides FROM bikes WHERE bike = 'b1';", "{'DOCK':'Park','RIDES':1}");
            KsqlDbClient.Push pushed =
                    client.stream("SELECT bike, dock FROM bikes WHERE bike = 'b2' EMIT CHANGES;", Map.of());

            ride("b1", "Park", 59.93, "Hill", 59.99, 31, "[]");
            ride("b1", "Park", 59.93, "Quay", 59.90, 9, "null");
            ride("b2", "Hill", 59.99, "Quay", 59.90, 40, "['BRAKES','bell']");

            assertThat(spelled(pushed.next(1))).containsExactly("{'BIKE':'b2','DOCK':'Quay'}");
            await(
                    client,
                    "SELECT * FROM bikes WHERE bike = 'b1';",
                    "{'BIKE':'b1','DOCK':'Quay','RIDES':3,'KM':13,'LONGEST':[31,14],'STARTS':{'Park':2,'Quay':1}}");
            await(
                    client,
                    "SELECT * FROM repairs;",
                    "{'FAULT':'bell','BIKES':['b2']}",
                    "{'FAULT':'brakes','BIKES':['b1','b2']}");
        }
    }

    /** The customers' backlog is long each time, so an order that did not wait for it would find nobody. */
    @Test
    void changeEventsEnrichOrdersThroughARestart() throws Exception {
        broker.create("nursery.public.prices", 1, Map.of());
        broker.create("nursery.public.customers", 1, Map.of());
        broker.create("nursery-orders", 1, Map.of());
        broker.create("nursery-parcels", 1, Map.of());
        price(1, 0, 500);
        price(2, 60_000, 700);
        price(3, 600_000, 900);
        customers(0, "Hamar");
        order(1, 30_000, 19_999, 2);
        order(2, 90_000, 19_998, 1);
        String sales = "SELECT * FROM sales;";
        String hamar = "{'TOWN':'Hamar','CENTS':1700,'CUSTOMERS':2}";
        String flags = " --checkpoints kept --checkpoint-every 200ms";
        try (Programs programs = new Programs(folder);
                KsqlDbClient client = serve(programs, "nursery", flags)) {
            await(client, sales, hamar);
            Await.until("the topic", () -> broker.values("nursery-sent").size() == 2);
        }

        customers(20_000, "Moss");
        order(3, 120_000, 39_999, 3);
        try (Programs programs = new Programs(folder);
                KsqlDbClient client = serve(programs, "nursery", flags)) {
            await(client, sales, hamar, "{'TOWN':'Moss','CENTS':2100,'CUSTOMERS':1}");
            Await.until("the topic", () -> broker.values("nursery-sent").size() >= 3);
        }
        assertThat(broker.committed("nursery-sent"))
                .map(sent -> ByteBuffer.wrap(sent.key()).getInt() + " " + (sent.timestamp() - START) + " "
                        + new String(sent.value(), UTF_8).replace('"', '\''))
                .containsExactlyInAnyOrder(
                        "1 31000 {'name':'c19999','town':'Hamar','cents':1000,'carrier':'van'}",
                        "2 91000 {'name':'c19998','town':'Hamar','cents':700,'carrier':'van'}",
                        "3 121000 {'name':'c39999','town':'Moss','cents':2100,'carrier':'van'}");
    }

    @Test
    void windowsCloseExpireAndSetLateRowsAside() throws Exception {
        try (Programs programs = new Programs(folder);
                KsqlDbClient client = serve(programs, "doors", " --rejects rejects.jsonl")) {
            swipe("x", "lab", false, "02T09:00:35");
            swipe("x", "store", false, "02T09:01:10");
            swipe("y", "gate", true, "02T09:01:11");
            swipe("x", "vault", false, "02T09:01:08");
            await(client, "SELECT swipes, seconds FROM visits WHERE badge = 'x';", "{'SWIPES':3,'SECONDS':35}");
            assertThat(client.query("SELECT * FROM suspects;")).isEmpty();

            swipe("y", "gate", true, "02T09:20:00");
            await(
                    client,
                    "SELECT doors, since FROM suspects WHERE badge = 'x' AND WINDOWSTART >= '2026-03-02T09:00:00';",
                    "{'DOORS':['lab','store','vault'],'SINCE':'09:00:30'}");

            swipe("x", "roof", false, "02T09:00:40");
            Path rejects = folder.resolve("rejects.jsonl");
            Await.until(
                    "the late row",
                    () -> Files.exists(rejects) && Files.readString(rejects).contains("roof"));

            swipe("z", "gate", true, "04T09:00:00");
            await(client, "SELECT swipes FROM visits WHERE badge = 'z';", "{'SWIPES':1}");
            swipe("z", "gate", true, "04T09:10:00");
            await(client, "SELECT badge, swipes FROM visits;", "{'BADGE':'z','SWIPES':2}");
            assertThat(client.query("SELECT * FROM suspects;")).hasSize(1);
        }
    }

    private KsqlDbClient serve(Programs programs, String script, String flags) throws Exception {
        Files.writeString(
                folder.resolve("script.sql"), Files.readString(Path.of("../examples-jobs/scripts", script + ".sql")));
        Programs.Program braid = Command.start(
                programs, "sql script.sql --serve 0 --ksqldb-answers --kafka " + broker.address() + flags);
        return new KsqlDbClient(URI.create(Command.await(braid, "Serving .* at (\\S+)\n")));
    }

    private static void await(KsqlDbClient client, String query, String... rows) throws Exception {
        List<String> seen = new ArrayList<>();
        try {
            Await.until(query, () -> {
                seen.clear();
                client.queryIfReady(query).ifPresent(answer -> seen.addAll(spelled(answer)));
                return seen.equals(List.of(rows));
            });
        } finally {
            assertThat(seen).as(query).containsExactly(rows);
        }
    }

    private static List<String> spelled(List<JsonRecord> rows) {
        return rows.stream()
                .map(row -> row.toString().replace('"', '\''))
                .sorted()
                .toList();
    }

    private void ride(String bike, String from, double fromLat, String to, double toLat, int minutes, String faults)
            throws Exception {
        String dock = "{'name':'%s','lat':%s,'lon':10.75}";
        broker.send(
                "rides",
                bike,
                json(
                        "{'origin':" + dock + ",'destination':" + dock + ",'minutes':%d,'faults':%s}",
                        from,
                        fromLat,
                        to,
                        toLat,
                        minutes,
                        faults));
    }

    private void price(int position, long after, int cents) throws Exception {
        String change = json(
                "{'before':null,'after':{'plant':'fern','cents':%d},'op':'%s','ts_ms':%3$d,"
                        + "'source':{'connector':'postgresql',"
                        + "'name':'nursery','ts_ms':%3$d,'snapshot':'false','schema':'public',"
                        + "'table':'prices','lsn':%4$d}}",
                cents, position == 1 ? "c" : "u", START + after, position);
        broker.send(Broker.record("nursery.public.prices", 0, START + after, json("{'plant':'fern'}"), change));
    }

    private void customers(int first, String town) throws Exception {
        broker.send(IntStream.range(first, first + 20_000)
                .mapToObj(id -> Broker.record(
                        "nursery.public.customers",
                        0,
                        START,
                        null,
                        json("{'op':'c','after':{'id':%d,'name':'c%1$d','town':'%2$s'}}", id, town)))
                .toList());
    }

    private void order(int id, long after, int customer, int pots) throws Exception {
        broker.send(Broker.record(
                "nursery-orders",
                0,
                START + after,
                null,
                json("{'id':%d,'customer':%d,'plant':'fern','pots':%d}", id, customer, pots)));
        broker.send(Broker.record("nursery-parcels", 0, START + after + 1_000, null, id + ",van"));
    }

    private void swipe(String badge, String door, boolean opened, String time) throws Exception {
        broker.send("swipes", badge, json("{'door':'%s','opened':%s,'swiped':'2026-03-%s'}", door, opened, time));
    }

    private static String json(String form, Object... values) {
        return form.formatted(values).replace('\'', '"');
    }
}
